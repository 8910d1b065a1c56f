// knobs: the shares of the pixels that become black and white, and the greatest gain.
// The result's x: the code that becomes black. y: the gain.
INLINE float4 survey(Totals totals, float4 knobs)
{
    const int last = totals.all - 1;
    const int darkest = bin_of_rank(totals, LEAST((int)(knobs.x * totals.all), last));
    const int brightest = bin_of_rank(totals, MOST(last - (int)(knobs.y * totals.all), 0));
    const float from = darkest * BIN_CODES, range = totals.white - totals.black;
    const float span = CLAMP((brightest + 1) * BIN_CODES - 1.0f, from, totals.white) - from;
    // A span that is too narrow widens by the room on each side, so a flat frame keeps its level.
    const float missing = MOST(range / knobs.z - span, 0.0f);
    const float lowered = missing > 0 ? missing * (from - totals.black) / (range - span) : 0;
    return (float4)(from - lowered, range / (span + missing), 0, 0);
}

INLINE float curve_at(Totals totals, float4 surveyed, int bin, float code)
{
    return totals.black + (code - surveyed.x) * surveyed.y;
}
