// What a tone filter's own text builds on. That text defines
//
//     void adjust_counts(uint *own, int2 range, float4 knobs, local uint *scratch)
//         Only with ADJUSTS_COUNTS: changes this work-item's SHARE of the counts. All work-items
//         call it.
//     float4 survey(Totals totals, float4 knobs)
//         What the curve depends on.
//     float curve_at(Totals totals, float4 surveyed, int bin, float code)
//         The new code for `code`, which is the last of `bin`. It is clamped to the range.

#define BIN_CODES ((PIXEL_MAX + 1) / BINS)
#define SHARE (BINS / GROUP)
#define OWN_BIN(i) ((int)get_local_id(0) * SHARE + (i))

typedef struct {
    const local uint *up_to; // pixels in each bin and those below it
    uint all;
    float black, white;
} Totals;

// From bin -1 on.
INLINE uint pixels_up_to(Totals totals, int bin)
{
    return bin < 0 ? 0 : totals.up_to[bin];
}

// The bin of the pixel that has `rank` pixels before it.
INLINE int bin_of_rank(Totals totals, uint rank)
{
    int bin = 0;
    for (int step = BINS / 2; step; step /= 2)
        bin += totals.up_to[bin + step - 1] <= rank ? step : 0;
    return bin;
}
