// Both directions in one pass over memory. A tile is blurred down its columns, in registers, with
// MARGIN more on each side; then along its rows, from a buffer close to the processor.

typedef struct {
    float across[MAX_RADIUS + 1], down[MAX_RADIUS + 1];
} Weights;

// Adds the value at `position` to those of `count` neighbouring sums that it reaches. A macro, to
// serve scalars and vectors: NVIDIA's compiler stops unrolling when a loop's body is large.
#define SPREAD(sums, count, value, position, weights, radius)                                      \
    UNROLL                                                                                         \
    for (int i = 0; i < (count); i++) {                                                            \
        const int distance = MOST((position)-i, i - (position));                                   \
        if (distance <= (radius))                                                                  \
            sums[i] = (value)*weights[distance] + ((position) == i - (radius) ? -0.0f : sums[i]);  \
    }

#define LINE (TILE_COLUMNS + 2 * MARGIN)

#if WIDE

// `lines` start at column left - MARGIN.
INLINE void blur_down(float lines[][LINE], Plane source, int left, int top, const float *weights)
{
    const global uchar *rows[TILE_ROWS + 2 * RADIUS_Y];
    UNROLL
    for (int y = 0; y < TILE_ROWS + 2 * RADIUS_Y; y++)
        rows[y] = nearest_row(source, top + y - RADIUS_Y);
    const int origin = left - MARGIN, end = LEAST(origin + LINE, source.width);
    for (int x = MOST(origin, 0); x < end; x += REALS) {
        reals sums[TILE_ROWS];
        UNROLL
        for (int y = -RADIUS_Y; y < TILE_ROWS + RADIUS_Y; y++) {
            const reals values = load_reals(rows[y + RADIUS_Y], x, PIXEL_BYTES);
            SPREAD(sums, TILE_ROWS, values, y, weights, RADIUS_Y)
        }
        UNROLL
        for (int y = 0; y < TILE_ROWS; y++)
            *(reals *)&lines[y][x - origin] = sums[y];
    }
    for (int y = 0; y < TILE_ROWS; y++) {
        for (int x = origin; x < 0; x += REALS)
            *(reals *)&lines[y][x - origin] = lines[y][-origin];
        for (int x = end; x < LEAST(end + RADIUS_X, origin + LINE); x++)
            lines[y][x - origin] = lines[y][end - 1 - origin];
    }
}

INLINE reals blur_across(const float *centre, const float *weights)
{
    reals sum = *(const reals *)centre * weights[0] + 0.5f;
    UNROLL
    for (int i = 1; i <= RADIUS_X; i++)
        sum += (*(const unaligned_reals *)(centre - i) + *(const unaligned_reals *)(centre + i)) *
               weights[i];
    return sum;
}

// A work-item takes ITEM_ROWS whole rows.
KERNEL(1, 1) blur(INPUT(source), OUTPUT(target), Weights weights)
{
    const Plane source = PLANE(source), target = PLANE(target);
    typedef VECTOR(pixel, REALS) pixels;
    float lines[TILE_ROWS][LINE] __attribute__((aligned(64)));
    const int first = get_global_id(1) * ITEM_ROWS;
    for (int top = first; top < LEAST(first + ITEM_ROWS, source.height); top += TILE_ROWS) {
        for (int left = 0; left < source.width; left += TILE_COLUMNS) {
            blur_down(lines, source, left, top, weights.down);
            const int columns = LEAST(TILE_COLUMNS, source.width - left);
            for (int y = 0; y < LEAST(TILE_ROWS, source.height - top); y++) {
                global pixel *row = (global pixel *)row_at(target, top + y) + left;
                for (int x = 0; x < columns; x += REALS)
                    *(global pixels *)(row + x) =
                        TO(pixels, TO(int16, blur_across(&lines[y][MARGIN + x], weights.across)));
            }
        }
    }
}

#else

// With one float4 more a line, eight work-items on eight lines meet no bank conflict.
#define LINE_QUADS (LINE / 4 + 1)

// Four columns, from `x`.
INLINE void blur_down(local float4 *quad, Plane source, int x, int top, const float *weights)
{
    WordColumn columns[PIXEL_BYTES];
    UNROLL
    for (int i = 0; i < PIXEL_BYTES; i++)
        columns[i] = word_column(x + i * WORD_PIXELS, source.width);
    float4 sums[TILE_ROWS];
    UNROLL
    for (int y = -RADIUS_Y; y < TILE_ROWS + RADIUS_Y; y++) {
        const float4 values = load_quad(nearest_row(source, top + y), columns);
        SPREAD(sums, TILE_ROWS, values, y, weights, RADIUS_Y)
    }
    UNROLL
    for (int y = 0; y < TILE_ROWS; y++)
        quad[y * LINE_QUADS] = sums[y];
}

// Eight pixels, from the quad that is MARGIN to their left.
INLINE void blur_across(global uchar *pixels, const local float4 *quads, const float *weights)
{
    float sums[8];
    UNROLL
    for (int x = -MARGIN; x < 8 + MARGIN; x += 4) {
        const float4 quad = quads[(x + MARGIN) / 4];
        SPREAD(sums, 8, quad.s0, x, weights, RADIUS_X)
        SPREAD(sums, 8, quad.s1, x + 1, weights, RADIUS_X)
        SPREAD(sums, 8, quad.s2, x + 2, weights, RADIUS_X)
        SPREAD(sums, 8, quad.s3, x + 3, weights, RADIUS_X)
    }
#if PIXEL_BYTES == 1
    *(global uint2 *)pixels = (uint2)(pack_word(sums), pack_word(sums + 4));
#else
    *(global uint4 *)pixels = pack_quad(sums);
#endif
}

// A work-group takes one tile.
KERNEL(GROUP, 1) blur(INPUT(source), OUTPUT(target), Weights weights)
{
    const Plane source = PLANE(source), target = PLANE(target);
    local float4 lines[TILE_ROWS * LINE_QUADS];
    const uint item = get_local_id(0);
    const int left = get_group_id(0) * TILE_COLUMNS, top = get_group_id(1) * TILE_ROWS;
    blur_down(lines + item, source, left - MARGIN + 4 * item, top, weights.down);
    barrier(CLK_LOCAL_MEM_FENCE);

    const int y = item % TILE_ROWS;
    const int columns = top + y < source.height ? LEAST(TILE_COLUMNS, source.width - left) : 0;
    for (int x = item / TILE_ROWS * 8; x < columns; x += GROUP / TILE_ROWS * 8)
        blur_across(row_at(target, top + y) + (left + x) * PIXEL_BYTES,
                    lines + y * LINE_QUADS + x / 4, weights.across);
}

#endif
