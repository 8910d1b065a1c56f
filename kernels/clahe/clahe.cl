// Cuts the counts off at knobs.x, and spreads what was cut as OpenCV does: evenly, and what is left
// over one by one at equal steps. That happens by 8-bit levels at every depth, since finer bins
// hold too few pixels; the bins of a level keep their proportions, in units of 1 / LEVEL_BINS.
#define ADJUSTS_COUNTS
#define LEVEL_BINS (BINS / 256)
#define OWN_LEVELS (SHARE / LEVEL_BINS)

INLINE void adjust_counts(uint *own, int2 range, float4 knobs, local uint *scratch)
{
    uint in_level[OWN_LEVELS] = {0}, all = 0, kept = 0;
    for (int i = 0; i < SHARE; i++)
        in_level[i / LEVEL_BINS] += own[i];
    for (int i = 0; i < OWN_LEVELS; i++) {
        all += in_level[i];
        kept += LEAST(in_level[i], (uint)knobs.x);
    }
    const uint cut = sum_all(all, scratch) - sum_all(kept, scratch);
    const int2 ends = range / BIN_CODES;
    const int first = ends.x / LEVEL_BINS, levels = ends.y / LEVEL_BINS - first + 1;
    const int left_over = cut % levels, step = levels / MOST(left_over, 1);
    for (int level = 0; level < OWN_LEVELS; level++) {
        const int place = OWN_BIN(level * LEVEL_BINS) / LEVEL_BINS - first;
        const uint added = cut / levels + (place % step == 0 && place < left_over * step);
        const float scale =
            LEVEL_BINS * (in_level[level] > knobs.x ? knobs.x / in_level[level] : 1);
        for (int i = level * LEVEL_BINS; i < (level + 1) * LEVEL_BINS; i++)
            if (OWN_BIN(i) >= ends.x && OWN_BIN(i) <= ends.y)
                own[i] = (uint)(own[i] * scale + 0.5f) + added;
    }
}

// x: codes for each pixel.
INLINE float4 survey(Totals totals, float4 knobs)
{
    return (totals.white - totals.black) / totals.all;
}

INLINE float curve_at(Totals totals, float4 surveyed, int bin, float code)
{
    return totals.black + pixels_up_to(totals, bin) * surveyed.x;
}
