// Gathers each component into a plane of its own. STEPS has a hex digit for each: the bytes from
// one of its samples to the next.

INLINE uint sample_at(const global uchar *first, int component, int x)
{
    const int step = STEPS >> 4 * component & 15;
    const uint stored = ((const global pixel *)first)[x * (step / PIXEL_BYTES)];
    return (SWAPPED ? (stored >> 8 | stored << 8) & 0xffff : stored) >> SHIFT;
}

INLINE void unpack_rows(Plane source, Plane target, int component, int top)
{
#if WIDE
    for (int y = top; y < LEAST(top + ITEM_ROWS, target.height); y++)
        for (int x = 0; x < target.width; x++)
            PIXEL_AT(target, x, y) = sample_at(row_at(source, y), component, x);
#else
    const int left = get_global_id(0) * WORD_PIXELS;
    if (left >= target.width || top >= target.height)
        return;
    // The last row may come again, which lets all loads start at once.
    uint words[ITEM_ROWS] = {0};
    UNROLL
    for (int i = 0; i < ITEM_ROWS * WORD_PIXELS; i++) {
        const int row = i / WORD_PIXELS, x = LEAST(left + i % WORD_PIXELS, target.width - 1);
        words[row] |= sample_at(row_at(source, LEAST(top + row, target.height - 1)), component, x)
                      << DEPTH * (i % WORD_PIXELS);
    }
    UNROLL
    for (int row = 0; row < ITEM_ROWS; row++)
        ((global uint *)nearest_row(target, top + row))[get_global_id(0)] = words[row];
#endif
}

// A work-item takes ITEM_ROWS rows of each plane: whole on a CPU, and a word of them on a GPU.
KERNEL(WIDE ? 1 : 128, 1) unpack(INPUTS(source), OUTPUTS(target))
{
    UNROLL
    for (int i = 0; i < COMPONENTS; i++)
        unpack_rows(PLANE_OF(source, i), PLANE_OF(target, i), i, get_global_id(1) * ITEM_ROWS);
}
