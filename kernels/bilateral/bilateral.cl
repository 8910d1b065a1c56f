// Sums flow both ways along the rows, and then along the columns. Each link between two pixels
// weakens them, the more so the more the pixels differ. A lane takes one line of a square tile.
// What flows into the tile comes from the summaries of the tiles around it, which an earlier launch
// wrote.

#define WEAKEST (-40.0f) // a power of two; it keeps products clear of denormals
#define NEGLIGIBLE 1e-4f

typedef struct {
    float by_pixel, by_code, beyond;
} Decay;

typedef struct {
    reals value, weight;
} Sum;

// What a tile's line sends one way: its own sum, and a share of what flows into its other end.
enum {
    VALUE,
    WEIGHT,
    SHARE,
    PARTS
};
enum {
    FORWARD,
    BACKWARD,
    WAYS
};

// Where a tile stands among those along its lines, and where its summary lies.
typedef struct {
    global reals *summary;
    int step, before, after;
    Decay decay;
} Place;

#define LINE_ITEMS (SIDE / REALS)
#define SUMMARY_SIZE (WAYS * PARTS * LINE_ITEMS)
#define TILES(pixels) (((pixels) + SIDE - 1) / SIDE)

#if WIDE

#define GROUP 1
#define LINE 0
#define EACH_TILE(column, plane) for (int column = 0; column < TILES(plane.width); column++)
#define GPU_UNROLL _Pragma("nounroll") // the tile outgrows the registers anyway

INLINE reals load_column(Plane source, int x, int top)
{
    wholes values = 0;
    UNROLL
    for (int y = 0; y < SIDE; y++)
        values[y] = ((global pixel *)nearest_row(source, top + y))[CLAMP(x, 0, source.width - 1)];
    return TO(reals, values);
}

// Any address will do. The CPU's own prefetcher does not keep up with a tile's many rows.
INLINE void fetch_ahead(const global void *address)
{
    __builtin_prefetch((const void *)(uintptr_t)address);
}

#else

#define fetch_ahead(address) (void)0
#define GROUP 64
#define GPU_UNROLL UNROLL
#define LINE ((int)get_local_id(0) % SIDE)
// Work-items past the last tile repeat it, since all must reach the barriers.
#define EACH_TILE(column, plane)                                                                   \
    const int column = LEAST((int)get_global_id(0) / SIDE, TILES(plane.width) - 1);

INLINE reals load_column(Plane source, int x, int top)
{
    return load_nearest(nearest_row(source, top + LINE), x, source.width);
}

#endif

#define ROW ((int)get_global_id(1))

INLINE bool is_repeat(int column)
{
    return !WIDE && column != get_global_id(0) / SIDE;
}

INLINE global reals *summary_at(Plane summaries, int column)
{
    global reals *summary = (global reals *)row_at(summaries, ROW) + column * SUMMARY_SIZE + LINE;
    UNROLL
    for (int i = 0; i < SUMMARY_SIZE * WIDE; i++)
        fetch_ahead(summary + 4 * SUMMARY_SIZE + i);
    return summary;
}

INLINE Place place_in_row(Plane summaries, Plane source, int column, Decay decay)
{
    return (Place){summary_at(summaries, column), SUMMARY_SIZE, column,
                   TILES(source.width) - 1 - column, decay};
}

INLINE Place place_in_column(Plane summaries, int column, Decay decay)
{
    return (Place){summary_at(summaries, column), summaries.pitch / (int)sizeof(reals), ROW,
                   summaries.height - 1 - ROW, decay};
}

INLINE reals load_row(Plane source, int column, int y)
{
    return load_nearest(nearest_row(source, ROW * SIDE + y), column * SIDE + LINE, source.width);
}

// The lines are the tile's columns.
INLINE void load_tile(reals *pixels, Plane source, int column)
{
    GPU_UNROLL
    for (int y = 0; y < SIDE; y++)
        pixels[y] = load_row(source, column, y);
}

INLINE void start_rows(reals *pixels, reals *weights, Plane source, int column,
                       local float *exchange)
{
    // The tiles along one cache line share out its rows.
    const int share = SIDE * SIDE * PIXEL_BYTES / 64;
    UNROLL
    for (int i = 0; i < share * WIDE; i++)
        fetch_ahead(nearest_row(source, ROW * SIDE + (column * share + i) % SIDE) +
                    column * SIDE * PIXEL_BYTES + 3 * 64);
    load_tile(pixels, source, column);
    transpose(pixels, exchange);
    UNROLL
    for (int i = 0; i < SIDE; i++)
        weights[i] = 1;
}

INLINE reals strength(reals exponent)
{
    return power_of_two(PTX ? exponent : MOST(exponent, WEAKEST));
}

INLINE reals link_exponent(reals a, reals b, Decay decay)
{
    return magnitude(a - b) * decay.by_code + decay.by_pixel;
}

INLINE Sum flow(Sum from, reals link, reals value, reals weight)
{
    return (Sum){from.value * link + value, from.weight * link + weight};
}

// The pixel at the frame's edge goes on for ever.
INLINE float edge_gain(Place place, int way)
{
    return (way == FORWARD ? place.before : place.after) ? 0 : place.decay.beyond;
}

// `previous` and `next` are the pixels just outside the tile.
INLINE void summarise(Place place, const reals *pixels, reals previous, reals next,
                      const reals *values, const reals *weights)
{
    reals links[SIDE], inside = 0;
    GPU_UNROLL
    for (int i = 1; i < SIDE; i++) {
        const reals exponent = link_exponent(pixels[i - 1], pixels[i], place.decay);
        inside += exponent;
        links[i] = strength(exponent);
    }
    UNROLL
    for (int way = 0; way < WAYS; way++) {
        const int first = way * (SIDE - 1), step = 1 - 2 * way;
        const float gain = 1 + edge_gain(place, way);
        Sum sum = {values[first] * gain, weights[first] * gain};
        UNROLL
        for (int n = 1, i = first + step; n < SIDE; n++, i += step)
            sum = flow(sum, links[i + way], values[i], weights[i]);
        const reals exponent =
            link_exponent(pixels[SIDE - 1 - first], way == FORWARD ? next : previous, place.decay);
        global reals *parts = place.summary + way * PARTS * LINE_ITEMS;
        parts[VALUE * LINE_ITEMS] = sum.value * strength(exponent);
        parts[WEIGHT * LINE_ITEMS] = sum.weight * strength(exponent);
        parts[SHARE * LINE_ITEMS] = strength(inside + exponent);
    }
}

// The sum at the first pixel of a line. It goes back from tile to tile while any more can arrive.
INLINE Sum first_sum(Place place, int way, reals value, reals weight)
{
    const float gain = 1 + edge_gain(place, way), least = NEGLIGIBLE / (1 + place.decay.beyond);
    const global reals *parts = place.summary + way * PARTS * LINE_ITEMS;
    Sum sum = {value * gain, weight * gain};
    reals share = 1;
    for (int tiles = way == FORWARD ? place.before : place.after; tiles && any_lane(share > least);
         tiles--) {
        parts += way == FORWARD ? -place.step : place.step;
        sum = flow((Sum){parts[VALUE * LINE_ITEMS], parts[WEIGHT * LINE_ITEMS]}, share, sum.value,
                   sum.weight);
        share = share > least ? share * parts[SHARE * LINE_ITEMS] : 0;
    }
    return sum;
}

// Replaces each value and weight with the sums that reach it from both sides.
INLINE void spread(Place place, const reals *pixels, reals *values, reals *weights)
{
    reals links[SIDE];
    Sum forward[SIDE];
    forward[0] = first_sum(place, FORWARD, values[0], weights[0]);
    Sum backward = first_sum(place, BACKWARD, values[SIDE - 1], weights[SIDE - 1]);
    GPU_UNROLL
    for (int i = 1; i < SIDE; i++) {
        links[i] = strength(link_exponent(pixels[i - 1], pixels[i], place.decay));
        forward[i] = flow(forward[i - 1], links[i], values[i], weights[i]);
    }
    GPU_UNROLL
    for (int i = SIDE - 1; i >= 0; i--) {
        values[i] = forward[i].value + backward.value;
        weights[i] = forward[i].weight + backward.weight;
        if (i > 0)
            backward = flow(backward, links[i], values[i - 1], weights[i - 1]);
    }
}

// Smooths a tile's rows, and leaves its columns as the lines.
INLINE void start_columns(reals *pixels, reals *values, reals *weights, Plane source, Plane of_rows,
                          int column, Decay across, local float *exchange)
{
    start_rows(values, weights, source, column, exchange);
    spread(place_in_row(of_rows, source, column, across), values, values, weights);
    transpose(values, exchange);
    transpose(weights, exchange);
    load_tile(pixels, source, column);
}

#define TILE_KERNEL(name)                                                                          \
    KERNEL(GROUP, 1)                                                                               \
    name(INPUT(source), OUTPUT(of_rows), OUTPUT(of_columns), OUTPUT(target), Decay across,         \
         Decay down)

TILE_KERNEL(summarise_rows)
{
    local float exchange[EXCHANGE_SIZE(GROUP)];
    const Plane source = PLANE(source);
    EACH_TILE (column, source) {
        reals pixels[SIDE], weights[SIDE];
        start_rows(pixels, weights, source, column, exchange);
        if (!is_repeat(column))
            summarise(place_in_row(PLANE(of_rows), source, column, across), pixels,
                      load_column(source, column * SIDE - 1, ROW * SIDE),
                      load_column(source, column * SIDE + SIDE, ROW * SIDE), pixels, weights);
    }
}

TILE_KERNEL(summarise_columns)
{
    local float exchange[EXCHANGE_SIZE(GROUP)];
    const Plane source = PLANE(source);
    EACH_TILE (column, source) {
        reals pixels[SIDE], values[SIDE], weights[SIDE];
        start_columns(pixels, values, weights, source, PLANE(of_rows), column, across, exchange);
        if (!is_repeat(column))
            summarise(place_in_column(PLANE(of_columns), column, down), pixels,
                      load_row(source, column, -1), load_row(source, column, SIDE), values,
                      weights);
    }
}

TILE_KERNEL(smooth)
{
    local float exchange[EXCHANGE_SIZE(GROUP)];
    const Plane source = PLANE(source);
    EACH_TILE (column, source) {
        reals pixels[SIDE], values[SIDE], weights[SIDE];
        start_columns(pixels, values, weights, source, PLANE(of_rows), column, across, exchange);
        spread(place_in_column(PLANE(of_columns), column, down), pixels, values, weights);
        const int rows = is_repeat(column) ? 0 : source.height - ROW * SIDE;
        GPU_UNROLL
        for (int y = 0; y < SIDE; y++)
            if (y < rows)
                store_reals(row_at(PLANE(target), ROW * SIDE + y), column * SIDE + LINE,
                            quotient(values[y], weights[y]));
    }
}
