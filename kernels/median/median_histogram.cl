// Large windows: a histogram slides along each row. Coarse bins, which follow the fine ones, count
// 1 << FINE_BITS values each and shorten the search. A window has at most 255 * 255 pixels.

#define FINE_BINS (1 << DEPTH)
#define COARSE_BINS (FINE_BINS >> FINE_BITS)

INLINE void count_column(global ushort *bins, Plane source, int x, int y, int radius_y, int change)
{
    x = CLAMP(x, 0, source.width - 1);
    for (int row = y - radius_y; row <= y + radius_y; row++) {
        const int sample = ((const global pixel *)nearest_row(source, row))[x];
        // Damaged input can have bits set above its depth.
        const int value = LEAST(sample, PIXEL_MAX);
        bins[value] += change;
        bins[FINE_BINS + (value >> FINE_BITS)] += change;
    }
}

INLINE int find_bin(const global ushort *bins, int bin, int *rank)
{
    while (*rank >= bins[bin])
        *rank -= bins[bin++];
    return bin;
}

KERNEL(1, 1)
median(INPUT(source), OUTPUT(target), OUTPUT(histograms), int radius_x, int radius_y, int rank)
{
    const Plane source = PLANE(source), target = PLANE(target);
    global ushort *bins = (global ushort *)row_at(PLANE(histograms), get_global_id(1));
    for (int y = get_global_id(1); y < source.height; y += get_global_size(1)) {
        for (int bin = 0; bin < FINE_BINS + COARSE_BINS; bin++)
            bins[bin] = 0;
        for (int x = -radius_x; x < radius_x; x++)
            count_column(bins, source, x, y, radius_y, 1);
        for (int x = 0; x < source.width; x++) {
            count_column(bins, source, x + radius_x, y, radius_y, 1);
            int remaining = rank;
            const int coarse = find_bin(bins + FINE_BINS, 0, &remaining);
            ((global pixel *)row_at(target, y))[x] =
                find_bin(bins, coarse << FINE_BITS, &remaining);
            count_column(bins, source, x - radius_x, y, radius_y, -1);
        }
    }
}
