// More arithmetic on `reals`, which not every filter needs.

#define NO_UNROLL _Pragma("nounroll")

#if WIDE
typedef reals UNALIGNED unaligned_reals;
#else
typedef reals unaligned_reals;
#endif
#define REALS_AT(address) (*(const global unaligned_reals *)(address))

INLINE float sum_of_lanes(reals value)
{
#if WIDE
    const float8 eight = value.lo + value.hi;
    const float4 four = eight.lo + eight.hi;
    return four.x + four.y + (four.z + four.w);
#else
    return value;
#endif
}

INLINE reals magnitude(reals value)
{
#if WIDE
    return as_reals(as_wholes(value) & INT_MAX);
#else
    return fabs(value);
#endif
}

// Of a comparison's result.
INLINE bool any_lane(wholes truths)
{
#if WIDE
    return true_bits(TO(char16, truths));
#else
    return truths;
#endif
}

// The pixels from x on, anywhere in or beyond a row.
INLINE reals load_nearest(const global uchar *row, int x, int width)
{
#if WIDE
    if (x >= 0 && x + REALS <= width)
        return TO(reals, TO(wholes, *(const global unaligned_pixels *)(row + x * PIXEL_BYTES)));
    reals values = 0;
    NO_UNROLL
    for (int lane = 0; lane < REALS; lane++)
        values[lane] = ((const global pixel *)row)[CLAMP(x + lane, 0, width - 1)];
    return values;
#else
    return load_reals(row, CLAMP(x, 0, width - 1), PIXEL_BYTES);
#endif
}

// Clamps and rounds to the pixels from x on.
INLINE void store_reals(global uchar *row, int x, reals values)
{
#if WIDE
    store_pixels(row, x, round_pixel(clamp_reals(values)));
#else
    ((global pixel *)row)[x] = round_pixel(clamp_reals(values));
#endif
}

// Two to a power of -126 to 126, within four parts in a million.
INLINE reals power_of_two(reals exponent)
{
#if PTX
    __asm__("ex2.approx.ftz.f32 %0, %0;" : "+f"(exponent));
    return exponent;
#else
    const reals shifted = exponent + 1.5f * MANTISSA_ONE;
    const reals x = exponent - (shifted - 1.5f * MANTISSA_ONE);
    const reals fraction =
        1 + x * (0.69312418f + x * (0.24024099f + x * (0.05590650f + x * 0.00958287f)));
    return as_reals(as_wholes(fraction) + (as_wholes(shifted) << 23));
#endif
}

// For an exponent above 0; a base of 0 or less gives 0. A CPU driver may call its own function for
// each lane. This series for the logarithm is within three millionths.
INLINE reals power(reals base, float exponent)
{
#if PTX
    __asm__("max.f32 %0, %0, 0f00000000; lg2.approx.ftz.f32 %0, %0;" : "+f"(base));
    return power_of_two(base * exponent);
#else
    const wholes octave = (as_wholes(base) - as_int(M_SQRT1_2_F)) >> 23;
    const reals m = as_reals(as_wholes(base) - (octave << 23)) - 1;
    reals series = -0.36771283f + m * (0.32215703f - m * 0.20535054f);
    series = 1.4427159f + m * (-0.72112186f + m * (0.47931785f + m * series));
    const reals logarithm = (TO(reals, octave) + m * series) * exponent;
    return base > 0 && logarithm > -100 ? power_of_two(logarithm) : 0;
#endif
}

INLINE reals quotient(reals dividend, reals divisor)
{
#if PTX
    return native_divide(dividend, divisor);
#else
    return dividend / divisor;
#endif
}
