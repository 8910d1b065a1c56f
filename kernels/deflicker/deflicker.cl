// The table has a row for each field: the gain of luma, that of chroma, and whether the frame
// goes on above white. The first knob has the codes of black and white.

typedef struct {
    float gain, chroma_gain;
    float span, unit, offset; // codes from black to the ceiling, and from a code to a share of them
} Local;

INLINE Local look_up(Plane table, const Recolouring *setup, int left, float y, int field)
{
    const float4 row = *(const global float4 *)row_at(table, field);
    const float black = setup->knobs[0].x;
    const float span = row.z > 0 ? PIXEL_MAX - black : setup->knobs[0].y - black;
    const Local here = {row.x, row.y, span, 1 / span, -black / span};
    return here;
}

INLINE reals scale(reals code, Local here)
{
    reals before = saturate(code * here.unit + here.offset);
    return code + change_of(before, saturate(before * here.gain), 1) * here.span;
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
