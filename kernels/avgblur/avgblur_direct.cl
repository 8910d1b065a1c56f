// knobs: the window's area, and one over it. The sum is a whole number below 2^24.
INLINE wholes finish(const number *sums, reals centre, float2 knobs)
{
    const reals mean = *sums * knobs.y + MANTISSA_ONE;
    if (DEPTH == 8)
        return as_wholes(mean);
    // With more bits the quotient can round the wrong way; its remainder is exact, and tells.
    const reals remainder = *sums - (mean - MANTISSA_ONE) * knobs.x;
    return as_wholes(remainder * knobs.y + mean);
}
