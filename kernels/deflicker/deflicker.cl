// The table has a row for each field: the gain of luma, that of chroma, and the level at which the
// frame is clipped. The first knob has the codes of black and white.

typedef struct {
    float gain, offset, chroma_gain, ceiling;
} Local;

INLINE Local look_up(Plane table, const Recolouring *setup, int left, float y, int field)
{
    const float4 row = *(const global float4 *)row_at(table, field);
    const float black = setup->knobs[0].x, ceiling = black + row.z * (setup->knobs[0].y - black);
    const Local here = {row.x, black - black * row.x, row.y, LEAST(ceiling, (float)PIXEL_MAX)};
    return here;
}

INLINE reals scale(reals code, Local here)
{
    return keep_highlight(code * here.gain + here.offset, code, here.ceiling, here.ceiling);
}

INLINE reals scale_chroma(reals code, Local here)
{
    const float zero = 1 << (DEPTH - 1);
    return IS_RGB ? scale(code, here) : code * here.chroma_gain + (zero - zero * here.chroma_gain);
}

INLINE Colour recolour(Colour samples, const Recolouring *setup, Local here, reals share)
{
    const Colour result = {scale(samples.a, here), scale_chroma(samples.b, here),
                           scale_chroma(samples.c, here)};
    return result;
}
