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
            // A CPU has one address space, so the same loads can read the plane or `lines`.
            lanes lines[INPUT_ROWS][4], result[TILE_ROWS];
            uintptr_t starts[INPUT_ROWS];
            UNROLL
            for (int y = 0; y < INPUT_ROWS; y++)
                starts[y] = (uintptr_t)(rows[y] + left);
            if (left == 0 || left + LANES + RADIUS_X > source.width) {
                UNROLL
                for (int y = 0; y < INPUT_ROWS; y++) {
                    continue_edges((pixel *)lines[y], rows[y], left, source.width);
                    starts[y] = (uintptr_t)&lines[y][1];
                }
            }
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

#define MARGIN ((RADIUS_X + WORD_PIXELS - 1) / WORD_PIXELS * WORD_PIXELS)
#define WORDS ((8 + 2 * MARGIN) / WORD_PIXELS)

// A work-item takes 8 by TILE_ROWS pixels: the left half in one lane, the right in the other.
KERNEL(32, 2) median(INPUT(source), OUTPUT(target))
{
    const Plane source = PLANE(source), target = PLANE(target);
    const int left = get_global_id(0) * 8, top = get_global_id(1) * TILE_ROWS;
    if (left >= source.width || top >= source.height)
        return;

    uint words[INPUT_ROWS][WORDS];
    UNROLL
    for (int i = 0; i < WORDS; i++) {
        const WordColumn column = word_column(left - MARGIN + i * WORD_PIXELS, source.width);
        UNROLL
        for (int y = 0; y < INPUT_ROWS; y++)
            words[y][i] = load_word(nearest_row(source, top + y - RADIUS_Y), column);
    }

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
