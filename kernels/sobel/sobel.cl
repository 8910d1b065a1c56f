INLINE wholes finish(const number *sums, reals centre, float2 knobs)
{
    const reals across = signed_real(sums[0]), down = signed_real(sums[1]);
    const reals squared = across * across + down * down;
#if PTX
    float length;
    __asm__("sqrt.approx.ftz.f32 %0, %1;" : "=f"(length) : "f"(squared));
#else
    const reals length = sqrt(squared);
#endif
    return round_pixel(clamp_reals(length * knobs.x + knobs.y));
}
