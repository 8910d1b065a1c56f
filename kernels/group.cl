// Sums across the GROUP work-items of a work-group, all of which must make the call. They are
// `uint` unless the program defines GROUP_SUM.

#ifndef GROUP_SUM
#define GROUP_SUM uint
#endif
#define GROUP_SCRATCH (2 * GROUP)

// The sum of the values of the work-items before this one.
INLINE GROUP_SUM sum_before(GROUP_SUM value, local GROUP_SUM *scratch)
{
    const int item = get_local_id(0);
    GROUP_SUM sum = value;
    // Rounds alternate between the halves of `scratch`, so one barrier serves each.
    UNROLL
    for (int step = 1, side = 0; step < GROUP; step *= 4, side = GROUP - side) {
        scratch[side + item] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL
        for (int back = step; back < LEAST(4 * step, GROUP); back += step)
            if (item >= back)
                sum += scratch[side + item - back];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum - value;
}

INLINE GROUP_SUM sum_all(GROUP_SUM value, local GROUP_SUM *scratch)
{
#if GROUP > 1
    const int item = get_local_id(0), parts = LEAST(GROUP, 16);
    scratch[item] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < parts) {
        UNROLL
        for (int other = parts; other < GROUP; other += parts)
            value += scratch[item + other];
        scratch[GROUP + item] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // The next sum passes a barrier before it writes this half again.
    value = 0;
    UNROLL
    for (int part = 0; part < parts; part++)
        value += scratch[GROUP + part];
#endif
    return value;
}
