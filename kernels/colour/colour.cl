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
#define least_real(a, b) LEAST(a, b)
#define most_real(a, b) MOST(a, b)
#else
#define least_real fmin
#define most_real fmax
#endif

// The first value comes last, so that pixels with the same chroma share the rest.
INLINE reals weigh(Colour colour, float4 row)
{
    return colour.a * row.x + (colour.b * row.y + (colour.c * row.z + row.w));
}

INLINE Colour transform(Colour colour, const float4 *rows)
{
    const Colour result = {weigh(colour, rows[0]), weigh(colour, rows[1]), weigh(colour, rows[2])};
    return result;
}

// A clipped value stands for that or more, so it must not turn gray or coloured when it is scaled
// down. What was at `ceiling` becomes at least `peak`, and what was below it steeply less.
// Nothing rises above the ceiling, where YUV has room that would tint it.
INLINE reals keep_highlight(reals after, reals before, float ceiling, reals peak)
{
    reals lowest = before * 6 + (peak - 6 * ceiling), highest = most_real(before, (reals)ceiling);
    lowest = least_real(lowest, peak);
    after = most_real(after, lowest);
    return least_real(after, highest);
}
