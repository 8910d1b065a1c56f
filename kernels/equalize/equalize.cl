// x: the darkest bin, which becomes black. y: codes for each further pixel.
INLINE float4 survey(Totals totals, float4 knobs)
{
    const uint darkest = totals.up_to[bin_of_rank(totals, 0)], rest = totals.all - darkest;
    return (float4)(bin_of_rank(totals, 0), rest ? (totals.white - totals.black) / rest : 0, 0, 0);
}

INLINE float curve_at(Totals totals, float4 surveyed, int bin, float code)
{
    const int brighter = pixels_up_to(totals, bin) - totals.up_to[(int)surveyed.x];
    return surveyed.y > 0 ? totals.black + brighter * surveyed.y : code;
}
