// A sum over an odd area, divided and rounded exactly. The estimate is at most one short, which the
// remainder shows.
#define MEAN(sum, area) mean_of(TO(reals, sum), TO(naturals, sum), area)
INLINE wholes mean_of(reals sum, naturals low_bits, int area)
{
    const wholes estimate = TO(wholes, sum * (1.0f / area));
    const wholes remainder = as_wholes(low_bits - TO(naturals, estimate) * (uint)area);
    return remainder > area / 2 ? estimate + 1 : estimate;
}
