// Both directions in one pass over memory. A tile is summed down its columns, in registers, with
// MARGIN more on each side; then along its rows, from a buffer close to the processor.

typedef struct {
    weight across[2 * MAX_RADIUS + 1], down[2 * MAX_RADIUS + 1];
} Weights;

// Adds the value at `position` to those of `count` neighbouring sums that it reaches. A macro, to
// serve scalars and vectors: NVIDIA's compiler stops unrolling when a loop's body is large.
#define SPREAD(sums, count, value, position, weights, radius)                                      \
    UNROLL                                                                                         \
    for (int i = 0; i < (count); i++) {                                                            \
        const int tap = (position)-i + (radius);                                                   \
        if (tap >= 0 && tap <= 2 * (radius))                                                       \
            sums[i] = (value)*weights[tap] + (tap ? sums[i] : NOTHING);                            \
    }

#define LINE (TILE_COLUMNS + 2 * MARGIN)

#if WIDE

// `lines` start at column left - MARGIN.
INLINE void sum_down(weight lines[][LINE], Plane source, int left, int top, const weight *weights)
{
    uintptr_t rows[TILE_ROWS + 2 * RADIUS_Y];
    UNROLL
    for (int y = 0; y < TILE_ROWS + 2 * RADIUS_Y; y++)
        rows[y] = (uintptr_t)nearest_row(source, top + y - RADIUS_Y);
    const int origin = left - MARGIN, end = LEAST(origin + LINE, source.width);
    for (int x = MOST(origin, 0); x < end; x += REALS) {
        number sums[TILE_ROWS];
        UNROLL
        for (int y = -RADIUS_Y; y < TILE_ROWS + RADIUS_Y; y++) {
            const number values = load_numbers(rows[y + RADIUS_Y], x);
            SPREAD(sums, TILE_ROWS, values, y, weights, RADIUS_Y)
        }
        UNROLL
        for (int y = 0; y < TILE_ROWS; y++)
            *(number *)&lines[y][x - origin] = sums[y];
    }
    for (int y = 0; y < TILE_ROWS; y++) {
        for (int x = origin; x < 0; x += REALS)
            *(number *)&lines[y][x - origin] = lines[y][-origin];
        for (int x = end; x < LEAST(end + RADIUS_X, origin + LINE); x++)
            lines[y][x - origin] = lines[y][end - 1 - origin];
    }
}

INLINE number sum_across(const weight *centre, const weight *weights)
{
    typedef number UNALIGNED unaligned_number;
    number sum = *(const number *)centre * weights[RADIUS_X];
    UNROLL
    for (int i = 1; i <= RADIUS_X; i++) {
        const number left = *(const unaligned_number *)(centre - i);
        const number right = *(const unaligned_number *)(centre + i);
        if (SYMMETRIC)
            sum += (left + right) * weights[RADIUS_X + i];
        else
            sum += left * weights[RADIUS_X - i] + right * weights[RADIUS_X + i];
    }
    return sum;
}

// A work-item takes ITEM_ROWS whole rows.
KERNEL(1, 1) separable(INPUT(source), OUTPUT(target), Weights weights, float2 knobs)
{
    const Plane source = PLANE(source), target = PLANE(target);
    weight lines[TILE_ROWS][LINE] __attribute__((aligned(64)));
    const int first = get_global_id(1) * ITEM_ROWS;
    for (int top = first; top < LEAST(first + ITEM_ROWS, source.height); top += TILE_ROWS) {
        for (int left = 0; left < source.width; left += TILE_COLUMNS) {
            sum_down(lines, source, left, top, weights.down);
            const int right = LEAST(left + TILE_COLUMNS, source.width);
            for (int y = top; y < LEAST(top + TILE_ROWS, source.height); y++) {
                for (int x = left; x < right; x += REALS) {
                    const number sum =
                        sum_across(&lines[y - top][MARGIN + x - left], weights.across);
                    const reals centre = load_reals(row_at(source, y), x, PIXEL_BYTES);
                    store_pixels(row_at(target, y), x, finish(&sum, centre, knobs));
                }
            }
        }
    }
}

#else

#if WHOLE
typedef uint4 quad;
#else
typedef float4 quad;
#endif

// With one quad more a line, eight work-items on eight lines meet no bank conflict.
#define LINE_QUADS (LINE / 4 + 1)

// Four columns, from `x`.
INLINE void sum_down(local quad *line, Plane source, int x, int top, const weight *weights)
{
    const WordColumn columns[2] = {word_column(x, source.width),
                                   word_column(x + 4 - WORD_PIXELS, source.width)};
    quad sums[TILE_ROWS];
    UNROLL
    for (int y = -RADIUS_Y; y < TILE_ROWS + RADIUS_Y; y++) {
        const global uchar *row = nearest_row(source, top + y);
        const uint first = load_word(row, columns[0]),
                   last = load_word(row, columns[PIXEL_BYTES - 1]);
        const quad values =
            (quad)(word_number(first, 0), word_number(first, 1), word_number(last, WORD_PIXELS - 2),
                   word_number(last, WORD_PIXELS - 1));
        SPREAD(sums, TILE_ROWS, values, y, weights, RADIUS_Y)
    }
    UNROLL
    for (int y = 0; y < TILE_ROWS; y++)
        line[y * LINE_QUADS] = sums[y];
}

// Eight sums, from the quad that is MARGIN to their left.
INLINE void sum_across(number *sums, const local quad *line, const weight *weights)
{
    UNROLL
    for (int x = -MARGIN; x < 8 + MARGIN; x += 4) {
        const quad values = line[(x + MARGIN) / 4];
        SPREAD(sums, 8, values.s0, x, weights, RADIUS_X)
        SPREAD(sums, 8, values.s1, x + 1, weights, RADIUS_X)
        SPREAD(sums, 8, values.s2, x + 2, weights, RADIUS_X)
        SPREAD(sums, 8, values.s3, x + 3, weights, RADIUS_X)
    }
}

// A work-group takes one tile.
KERNEL(GROUP, 1) separable(INPUT(source), OUTPUT(target), Weights weights, float2 knobs)
{
    const Plane source = PLANE(source), target = PLANE(target);
    local quad lines[TILE_ROWS * LINE_QUADS];
    const uint item = get_local_id(0);
    const int left = get_group_id(0) * TILE_COLUMNS, top = get_group_id(1) * TILE_ROWS;
    sum_down(lines + item, source, left - MARGIN + 4 * item, top, weights.down);
    barrier(CLK_LOCAL_MEM_FENCE);

    const int line = item % TILE_ROWS, y = top + line;
    const int columns = y < source.height ? LEAST(TILE_COLUMNS, source.width - left) : 0;
    for (int x = item / TILE_ROWS * 8; x < columns; x += GROUP / TILE_ROWS * 8) {
        const global uint *words = (const global uint *)&PIXEL_AT(source, left + x, y);
        number sums[8];
        int results[8];
        sum_across(sums, lines + line * LINE_QUADS + x / 4, weights.across);
        UNROLL
        for (int i = 0; i < 8; i++)
            results[i] =
                finish(&sums[i], word_real(words[i / WORD_PIXELS], i % WORD_PIXELS), knobs);
        store_eight(row_at(target, y), left + x, results);
    }
}

#endif
