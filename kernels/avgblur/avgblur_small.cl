// Small windows on a GPU, in one pass and in registers. Each row's sums are added to running totals
// down the columns, and a window's sum is the difference of two totals.

#define INPUT_ROWS (TILE_ROWS + 2 * RADIUS_Y)
#define WIDTH (2 * RADIUS_X + 1)
#define AREA (WIDTH * (2 * RADIUS_Y + 1))
#define BATCH (INPUT_ROWS * WORDS <= 72 ? INPUT_ROWS : 2)

INLINE uint add_window_row(uint total, const uint *words, int x)
{
    UNROLL
    for (int i = 0; i < WIDTH; i += WORD_PIXELS)
        total = add_dot(total, word_at(words, MARGIN - RADIUS_X + x + i),
                        0x01010101u >> 8 * (4 - LEAST(WIDTH - i, WORD_PIXELS)));
    return total;
}

INLINE uint add_pixel(uint sum, const uint *words, int x, uchar weight)
{
    return add_dot(sum, words[x / WORD_PIXELS], (uint)weight << x % WORD_PIXELS * 8);
}

// Adds each of the eight windows' part of this row to its total.
INLINE void add_row(uint *totals, const uint *words)
{
    // A window of up to two words is summed as quickly as it is slid.
    uint sum = add_window_row(0, words, 0);
    UNROLL
    for (int x = 0; x < 8; x++) {
        if (x)
            sum = add_pixel(add_pixel(sum, words, MARGIN + x + RADIUS_X, 1), words,
                            MARGIN + x - RADIUS_X - 1, -1);
        totals[x] = WIDTH > 2 * WORD_PIXELS ? totals[x] + sum : add_window_row(totals[x], words, x);
    }
}

// A work-item takes 8 by TILE_ROWS pixels.
KERNEL(32, 4) average(INPUT(source), OUTPUT(target))
{
    const Plane source = PLANE(source), target = PLANE(target);
    const int left = get_global_id(0) * 8, top = get_global_id(1) * TILE_ROWS;
    if (left >= source.width || top >= source.height)
        return;
    uint words[BATCH][WORDS], totals[8] = {0}, above[TILE_ROWS][8];
    UNROLL
    for (int row = 0; row < INPUT_ROWS; row++) {
        if (row % BATCH == 0)
            load_window(words, source, left, top + row - RADIUS_Y, BATCH);
        UNROLL
        for (int x = 0; x < 8 && row < TILE_ROWS; x++)
            above[row][x] = totals[x];
        add_row(totals, words[row % BATCH]);
        const int y = row - 2 * RADIUS_Y;
        int means[8];
        UNROLL
        for (int x = 0; x < 8; x++) {
            const uint sum = totals[x] - above[MOST(y, 0)][x];
            // At 8 bits a float's quotient is close enough to round right.
            means[x] = DEPTH == 8 ? round_pixel((int)sum * (1.0f / AREA)) : MEAN(sum, AREA);
        }
        if (y >= 0 && top + y < source.height)
            store_eight(row_at(target, top + y), left, means);
    }
}
