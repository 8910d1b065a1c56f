// Cuts the counts off at knobs.x, and spreads what was cut over all bins as OpenCV does: evenly,
// and what is left over one by one at equal steps.
#define ADJUSTS_COUNTS
INLINE void adjust_counts(uint *own, int2 range, float4 knobs, local uint *scratch)
{
    const uint limit = (uint)knobs.x;
    const int first = range.x / BIN_CODES, bins = range.y / BIN_CODES - first + 1;
    uint all = 0, kept = 0;
    for (int i = 0; i < SHARE; i++) {
        all += own[i];
        kept += own[i] = LEAST(own[i], limit);
    }
    const uint cut = sum_all(all, scratch) - sum_all(kept, scratch);
    const int left_over = cut % bins, step = bins / MOST(left_over, 1);
    int next = (MOST(OWN_BIN(0) - first, 0) + step - 1) / step * step;
    for (int i = 0; i < SHARE; i++) {
        const int place = OWN_BIN(i) - first;
        if (place >= 0 && place < bins)
            own[i] += cut / bins + (place == next && place < left_over * step);
        next += place == next ? step : 0;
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
