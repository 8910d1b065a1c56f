// A group has a work-item for each bin.
#define BINS 256

#define COUNT_COLUMN(source, bins)                                                                 \
    for (int y = get_global_id(1) * ITEM_ROWS, end = LEAST(y + ITEM_ROWS, source.height);          \
         y < end && get_global_id(0) < source.width; y++)                                          \
    atomic_inc(&bins[row_at(source, y)[get_global_id(0)]])

KERNEL(BINS, 1) clear(global uint *counts)
{
    counts[get_global_id(0)] = 0;
}

KERNEL(BINS, 1) in_global(INPUT(source), global uint *counts)
{
    const Plane source = PLANE(source);
    COUNT_COLUMN(source, counts);
}

KERNEL(BINS, 1) in_local(INPUT(source), global uint *counts)
{
    local uint bins[BINS];
    const Plane source = PLANE(source);
    const int bin = get_local_id(0);
    bins[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    COUNT_COLUMN(source, bins);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (bins[bin])
        atomic_add(&counts[bin], bins[bin]);
}
