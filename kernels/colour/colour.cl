// Three samples of a pixel, and matrices on them.

// Those of the first three planes; or red, green and blue.
typedef struct {
    reals a, b, c;
} Colour;

typedef struct {
    float4 to[3], from[3], knobs[4];
} Recolouring;

// A work-item recolours RUN vectors of chroma samples at a time, and the luma that they belong to.
#define RUN (WIDE ? 1 : 8)
#define SPAN (16 << SHIFT_X)

#if WIDE
#define most_real(a, b) MOST(a, b)
#else
#define most_real fmax
#endif

// To the range from 0 to 1, which NVIDIA does as a part of the operation before.
INLINE reals saturate(reals value)
{
#if PTX
    __asm__("cvt.sat.f32.f32 %0, %0;" : "+f"(value));
    return value;
#else
    value = value > 0 ? value : 0;
    return value < 1 ? value : 1;
#endif
}

// The change to a value of 0 to 1 that is to become `after`. A clipped one stands for that or more,
// so it must not turn gray or coloured: it becomes at least `peak`, and those near it steeply less.
INLINE reals change_of(reals before, reals after, reals peak)
{
    reals lowest = before * 6 + (peak - 6);
    return most_real(after, lowest) - before;
}
