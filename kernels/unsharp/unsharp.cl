// knobs: one over the sum of the weights, which is a power of two; and the amount.
INLINE wholes finish(const number *sums, reals centre, float2 knobs)
{
    // FFmpeg rounds the blur first, halves upwards, and the amount magnifies any other way.
#if WHOLE
    const uint shift = 127 - (as_uint(knobs.x) >> 23);
    const reals blurred = TO(reals, as_wholes((*sums + (1u << (shift - 1))) >> shift));
#else
    const reals blurred = TO(reals, TO(wholes, *sums * knobs.x + 0.5f));
#endif
    return round_pixel(clamp_reals(centre + (centre - blurred) * knobs.y));
}
