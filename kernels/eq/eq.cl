// The first three knobs are those of Y, U and V: a gain and an offset, then the gamma's exponent
// and weight. Without an exponent they lead to a code, and with one to a share of the plane's entry
// in the last knob.

typedef int Local;

INLINE Local look_up(Plane table, const Recolouring *setup, int left, float y, int field)
{
    return 0;
}

INLINE reals curve(reals code, float4 knobs, float scale)
{
    reals value = code * knobs.x + knobs.y;
    if (knobs.z > 0) {
        value = saturate(value);
        return value * (scale - scale * knobs.w) + power(value, knobs.z) * (scale * knobs.w);
    }
    return IS_RGB ? saturate(value * (1 / scale)) * scale : value;
}

INLINE Colour curves(Colour yuv, const float4 *knobs)
{
    const Colour result = {curve(yuv.a, knobs[0], knobs[3].x), curve(yuv.b, knobs[1], knobs[3].y),
                           curve(yuv.c, knobs[2], knobs[3].z)};
    return result;
}

// RGB goes by way of the BT.601 that FFmpeg converts it to. Only differences between its channels
// reach chroma, so gray stays exactly gray.
INLINE Colour recolour(Colour samples, const Recolouring *setup, Local here, reals share)
{
    if (!IS_RGB)
        return curves(samples, setup->knobs);
    const float to_luma = 219.0f / PIXEL_MAX, to_blue = 224 / 1.772f / PIXEL_MAX;
    const float to_red = 224 / 1.402f / PIXEL_MAX;
    reals blue = samples.b - samples.a, red = samples.c - samples.a;
    reals above_green = blue * 0.114f + red * 0.299f;
    Colour yuv = {(samples.a + above_green) * to_luma + 16, (blue - above_green) * to_blue,
                  (red - above_green) * to_red};
    yuv = curves(yuv, setup->knobs);
    reals luma = (yuv.a - 16) * (1 / to_luma);
    blue = (yuv.b - 128) * (1 / to_blue);
    red = (yuv.c - 128) * (1 / to_red);
    const Colour result = {luma - (blue * (0.114f / 0.587f) + red * (0.299f / 0.587f)), luma + blue,
                           luma + red};
    return result;
}

#if WIDE
KERNEL(1, 1) make_tables(OUTPUT(tables), Recolouring setup)
{
    for (int code = 0; code < 256; code += REALS) {
        const reals codes = TO(reals, LANE_NUMBERS + code);
        const Colour same = {codes, codes, codes}, result = curves(same, setup.knobs);
        store_reals(row_at(PLANE(tables), 0), code, result.a);
        store_reals(row_at(PLANE(tables), 1), code, result.b);
        store_reals(row_at(PLANE(tables), 2), code, result.c);
    }
}
#endif
