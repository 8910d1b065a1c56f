INLINE wholes finish(const number *sums, reals centre, float2 knobs)
{
    return round_pixel(*sums);
}
