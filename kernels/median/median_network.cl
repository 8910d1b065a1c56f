// Small windows: SELECT_TILE, from network.c, on every tile of TILE_ROWS rows.

#define INPUT_ROWS (TILE_ROWS + 2 * RADIUS_Y)

#if WIDE

// A work-item takes ITEM_ROWS whole rows.
KERNEL(1, 1) median(INPUT(source), OUTPUT(target))
{
    const Plane source = PLANE(source), target = PLANE(target);
    const int first = get_global_id(1) * ITEM_ROWS;
    for (int top = first; top < LEAST(first + ITEM_ROWS, source.height); top += TILE_ROWS) {
        const global pixel *rows[INPUT_ROWS];
        UNROLL
        for (int y = 0; y < INPUT_ROWS; y++)
            rows[y] = (const global pixel *)nearest_row(source, top + y - RADIUS_Y);

        for (int left = 0; left < source.width; left += LANES) {
            lanes lines[INPUT_ROWS][4], result[TILE_ROWS];
            uintptr_t starts[INPUT_ROWS];
            find_windows(starts, lines, rows, INPUT_ROWS, left, RADIUS_X, source.width);
#define IN(x, y) *(const unaligned_lanes *)((const pixel *)starts[y] + x - RADIUS_X)
#define OUT(x, y) result[y]
            SELECT_TILE
            UNROLL
            for (int y = 0; y < TILE_ROWS; y++)
                if (top + y < source.height)
                    *(global lanes *)(row_at(target, top + y) + left * PIXEL_BYTES) = result[y];
        }
    }
}

#else

// A work-item takes 8 by TILE_ROWS pixels: the left half in one lane, the right in the other.
KERNEL(32, 2) median(INPUT(source), OUTPUT(target))
{
    const Plane source = PLANE(source), target = PLANE(target);
    const int left = get_global_id(0) * 8, top = get_global_id(1) * TILE_ROWS;
    if (left >= source.width || top >= source.height)
        return;

    uint words[INPUT_ROWS][WORDS];
    load_window(words, source, left, top - RADIUS_Y, INPUT_ROWS);
    lanes result[TILE_ROWS][4];
#define IN(x, y) pair_pixels(words[y], MARGIN - RADIUS_X + x, MARGIN - RADIUS_X + x + 4)
#define OUT(x, y) result[y][x]
    SELECT_TILE
    UNROLL
    for (int y = 0; y < TILE_ROWS; y++)
        if (top + y < source.height)
            store_pairs(row_at(target, top + y), left, result[y]);
}

#endif
