// For each offset, a tile's squared differences are summed down its columns and then along its
// rows. That gives each pixel the distance between its patch and its neighbour's.
//
//   PATCH             the patches' radius
//   ROWS, TILE_WIDTH  the tile's size

#define SPAN (2 * PATCH + 1)
#define IS_LARGE (PATCH > 7)

typedef struct {
    float rate, limit;
} Likeness;

typedef struct {
    reals sum, weight;
} Mean;

// Pixels beyond the frame are part of patches, but are nobody's neighbours. So a padded pixel is
// one more than its value, and negative out there.
CELL_KERNEL pad(INPUTS(source), OUTPUTS(padded), int count, int margin)
{
    const int index = (int)get_global_id(1) % count;
    const Plane source = PLANE_OF(source, index), padded = PLANE_OF(padded, index);
    EACH_CELL (column, line, DIVIDE_UP(padded.width, REALS), padded.height * count) {
        const int row = line / count;
        const int x = column * REALS - margin, y = row - margin;
        const reals value = load_nearest(nearest_row(source, y), x, source.width) + 1;
        const uint inside = (uint)y < source.height ? source.width : 0;
        ((global reals *)row_at(padded, row))[column] =
            TO(naturals, x + LANE_NUMBERS) < inside ? value : -value;
    }
}

// One term at the limit is enough to reach it, and larger ones would cost long sums their
// precision.
INLINE reals squared_difference(reals a, reals b, Likeness likeness)
{
    const reals difference = magnitude(a) - magnitude(b);
    return IS_LARGE ? LEAST(difference * difference, likeness.limit) : difference * difference;
}

INLINE Mean add_neighbour(Mean mean, reals neighbour, reals distance, Likeness likeness)
{
    const reals weight =
        distance < likeness.limit && neighbour > 0 ? power_of_two(distance * likeness.rate) : 0;
    return (Mean){mean.sum + weight * neighbour, mean.weight + weight};
}

INLINE void store_mean(Plane target, int x, int y, Mean mean)
{
    if (x < target.width && y < target.height)
        store_reals(row_at(target, y), x, quotient(mean.sum, mean.weight) - 1);
}

// A work-group's part of one plane of the batch.
typedef struct {
    Plane target;
    int left, top;
    const global float *corner; // of the first pixel's patch
    int pitch;                  // in floats
} Tile;

INLINE Tile find_tile(Plane padded, Plane target, int count, int reach)
{
    const int left = get_group_id(0) * TILE_WIDTH, top = BATCH_ROW(count) * ROWS;
    return (Tile){target, left, top, (global float *)row_at(padded, top + reach) + left + reach,
                  padded.pitch / sizeof(float)};
}

#define AVERAGE_PARAMETERS INPUTS(padded), OUTPUTS(target), int count, int reach, Likeness likeness
#define FIND_TILE()                                                                                \
    find_tile(PLANE_OF(padded, BATCH_INDEX(count)), PLANE_OF(target, BATCH_INDEX(count)), count,   \
              reach)

INLINE bool is_outside(Tile tile)
{
    return tile.left >= tile.target.width || tile.top >= tile.target.height;
}

// Assigns to `store` the sum of `term` over the patch of each row `y` of the tile.
#define SLIDE_DOWN(term, store)                                                                    \
    reals sum = 0;                                                                                 \
    SMALL_UNROLL                                                                                   \
    for (int i = 0; i < SPAN - 1; i++)                                                             \
        sum += term(i);                                                                            \
    UNROLL                                                                                         \
    for (int y = 0; y < ROWS; y++) {                                                               \
        sum += term(y + SPAN - 1);                                                                 \
        store = sum;                                                                               \
        sum -= term(y);                                                                            \
    }

#if IS_LARGE
#define SMALL_UNROLL _Pragma("unroll 2")
#else
#define SMALL_UNROLL UNROLL
#endif

#if WIDE

#define VECTORS (TILE_WIDTH / REALS)
#define SUM_VECTORS DIVIDE_UP(TILE_WIDTH + 2 * PATCH, REALS)
// A large patch is summed in blocks of this many columns first.
#define BLOCK (IS_LARGE ? 8 : 1)
#define FLOATS_FROM(vectors, x) (*(const unaligned_reals *)((const float *)(vectors) + (x)))

INLINE reals sum_along(const reals *line, int x, int count, int step)
{
    reals sum = -0.0f;
    UNROLL
    for (int i = 0; i < count; i++)
        sum += FLOATS_FROM(line, x + i * step);
    return sum;
}

INLINE void add_row(Mean *means, const reals *sums, const global float *neighbours,
                    Likeness likeness)
{
    reals blocks[SUM_VECTORS];
    for (int i = 0; i < SUM_VECTORS && IS_LARGE; i++)
        blocks[i] = sum_along(sums, i * REALS, BLOCK, 1);
    for (int i = 0; i < VECTORS; i++) {
        const int x = i * REALS, rest = SPAN % BLOCK;
        const reals distance = sum_along(sums, x, rest, 1) +
                               sum_along(IS_LARGE ? blocks : sums, x + rest, SPAN / BLOCK, BLOCK);
        means[i] = add_neighbour(means[i], REALS_AT(neighbours + x), distance, likeness);
    }
}

KERNEL(1, 1) average(AVERAGE_PARAMETERS)
{
    const Tile tile = FIND_TILE();
    if (is_outside(tile))
        return;
    const global float *own = tile.corner;
    const long pitch = tile.pitch;
    Mean means[ROWS][VECTORS] = {0};
    reals sums[ROWS][SUM_VECTORS + 1] = {0};
    for (int down = -reach; down <= reach; down++)
        for (int across = -reach; across <= reach; across++) {
            const global float *other = own + down * pitch + across;
            for (int column = 0, x = 0; column < SUM_VECTORS; column++, x += REALS) {
#define TERM(y)                                                                                    \
    squared_difference(REALS_AT(own + (y)*pitch + x), REALS_AT(other + (y)*pitch + x), likeness)
                SLIDE_DOWN(TERM, sums[y][column])
            }
            for (int y = 0; y < ROWS; y++)
                add_row(means[y], sums[y], other + (y + PATCH) * pitch + PATCH, likeness);
        }
    for (int y = 0; y < ROWS; y++)
        for (int i = 0; i < VECTORS; i++)
            store_mean(tile.target, tile.left + i * REALS, tile.top + y, means[y][i]);
}

#else

// A work-item sums one column, and then takes a run of pixels in one row.
#define GROUP 128
#define RUN (TILE_WIDTH * ROWS / GROUP)
#define LOCAL_PITCH (GROUP + 2) // puts the rows in different banks
#define COLUMN (ROWS + SPAN - 1)

// A small patch's columns stay in registers, where the neighbours' moves up as the offset moves
// down.
#if IS_LARGE
#define OWN(y) own[(y)*pitch]
#define OTHER(y) other[(y)*pitch]
#else
#define OWN(y) own_column[y]
#define OTHER(y) other_column[y]
#endif
#define TERM(y) squared_difference(OWN(y), OTHER(y), likeness)

INLINE void add_run(Mean *means, const local float *sums, const local float *neighbours,
                    Likeness likeness)
{
    float distance = 0;
    SMALL_UNROLL
    for (int i = 0; i < SPAN - 1; i++)
        distance += sums[i];
    UNROLL
    for (int x = 0; x < RUN; x++) {
        distance += sums[x + SPAN - 1];
        means[x] = add_neighbour(means[x], neighbours[x + PATCH], distance, likeness);
        distance -= sums[x];
    }
}

KERNEL(GROUP, 1) average(AVERAGE_PARAMETERS)
{
    local float sums[ROWS][LOCAL_PITCH], neighbours[ROWS][LOCAL_PITCH];
    const int item = get_local_id(0), row = item % ROWS, left = item / ROWS * RUN;
    const Tile tile = FIND_TILE();
    if (is_outside(tile))
        return;
    const global float *own = tile.corner + item;
    const int pitch = tile.pitch;
    Mean means[RUN] = {0};
    float own_column[COLUMN], other_column[COLUMN];
    UNROLL
    for (int y = 0; y < COLUMN * !IS_LARGE; y++)
        own_column[y] = own[y * pitch];
    for (int across = -reach; across <= reach; across++) {
        const global float *other = own - reach * pitch + across;
        UNROLL
        for (int y = 0; y < COLUMN * !IS_LARGE; y++)
            other_column[y] = other[y * pitch];
        for (int down = -reach; down <= reach; down++, other += pitch) {
            SLIDE_DOWN(TERM, sums[y][item])
            UNROLL
            for (int y = 0; y < ROWS; y++)
                neighbours[y][item] = OTHER(y + PATCH);
            UNROLL
            for (int y = 0; y < COLUMN * !IS_LARGE; y++)
                other_column[y] = y + 1 < COLUMN ? other_column[y + 1] : other[COLUMN * pitch];
            barrier(CLK_LOCAL_MEM_FENCE);
            add_run(means, &sums[row][left], &neighbours[row][left], likeness);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    UNROLL
    for (int x = 0; x < RUN; x++)
        store_mean(tile.target, tile.left + left + x, tile.top + row, means[x]);
}

#endif
