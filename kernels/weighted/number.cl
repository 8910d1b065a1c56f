// Weighted sums over a window. A filter supplies the last step,
//
//     wholes finish(const number *sums, reals centre, float2 knobs)
//
// which gives the pixel in its low bits, and separable.cl or dense.cl supplies the rest.

// WHOLE sums wrap around at 32 bits, so they may be read as signed or as unsigned.
#if WHOLE
typedef naturals number;
typedef uint weight;
#define NOTHING 0u
#else
typedef reals number;
typedef float weight;
#define NOTHING -0.0f // adding a negative zero costs nothing; adding zero would
#endif

INLINE reals signed_real(number sum)
{
#if WHOLE
    return TO(reals, as_wholes(sum));
#else
    return sum;
#endif
}

#if WIDE
INLINE number load_numbers(uintptr_t start, int x)
{
    return TO(number, TO(wholes, *(const unaligned_pixels *)((const pixel *)start + x)));
}
#elif WHOLE
#define word_number(word, index) word_pixel(word, index, 0)
#else
#define word_number(word, index) word_real(word, index)
#endif
