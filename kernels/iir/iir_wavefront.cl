// A work-item goes down RUN columns, a row at each step. It stays one row behind its neighbour on
// the left, whose last results it needs.

#define ORDER MOST(A_COLUMNS - 1, 1)       // results that come from the left
#define PENDING (MOST(A_ROWS, B_ROWS) - 1) // rows that a finished one adds to
#define PAIRS ((B_COLUMNS > 1 ? 2 : 1) * PIXEL_BYTES)
#define PAIR_PIXELS (2 * WORD_PIXELS)
#define AHEAD (PTX && STRIP_STEPS ? 4 : 2) // rows that are loaded early; even
#define READ_PIXELS (PAIRS * PAIR_PIXELS)

// How to read two words of any row, mirrored and with its edges continued.
typedef struct {
    int index;
    uint selectors[2];
} PairColumn;

typedef struct {
    Sweep sweep;
    int x;
    bool stores;
    PairColumn columns[PAIRS];
    number sums[PENDING + 1][RUN]; // what the rows so far add to the next ones
    number results[ORDER + RUN];   // of the last row, from ORDER columns to the left
} Item;

typedef struct {
    uint2 pairs[PAIRS];
} RawRow;

INLINE PairColumn pair_column(Sweep sweep, int x)
{
    const int last = sweep.source.width - 1;
    PairColumn column = {(uint)CLAMP(plane_column(sweep, x, 1), 0, last) / PAIR_PIXELS};
    UNROLL
    for (int i = 0; i < PAIR_PIXELS; i++) {
        const uint place = (uint)CLAMP(plane_column(sweep, x + i, 1), 0, last) % PAIR_PIXELS;
        column.selectors[i / WORD_PIXELS] |= (PIXEL_BYTES == 1 ? place : place * 0x22 + 0x10)
                                             << i % WORD_PIXELS * 4 * PIXEL_BYTES;
    }
    return column;
}

INLINE void start_item(Item *item, Sweep sweep, int x, bool stores)
{
    *item = (Item){sweep, x, stores && x < sweep.span};
    UNROLL
    for (int i = 0; i < PAIRS; i++)
        item->columns[i] = pair_column(sweep, x + RUN - READ_PIXELS + i * PAIR_PIXELS);
}

INLINE RawRow load_raw(const Item *item, int y)
{
    const global uint2 *row = (const global uint2 *)nearest_row(item->sweep.source, y);
    RawRow raw;
    UNROLL
    for (int i = 0; i < PAIRS; i++)
        raw.pairs[i] = row[item->columns[i].index];
    return raw;
}

INLINE void unpack_row(const Item *item, RawRow raw, number *pixels)
{
    UNROLL
    for (int i = 0; i < 2 * PAIRS; i++) {
        const uint2 pair = raw.pairs[i / 2];
        const uint word = permute(pair.x, pair.y, item->columns[i / 2].selectors[i % 2]);
        UNROLL
        for (int j = 0; j < WORD_PIXELS; j++) {
#if NUMBER_BYTES == 8
            // As word_real(), for a double.
            pixels[i * WORD_PIXELS + j] =
                as_double((uint2)(word_pixel(word, j, 0), 0x43300000)) - 0x1p52;
#else
            pixels[i * WORD_PIXELS + j] = word_real(word, j);
#endif
        }
    }
}

// Adds to `sum` the inputs' part in the row so far below them.
INLINE number add_inputs(number sum, const number *pixels, const Weights *weights, int row, int x)
{
    UNROLL
    for (int j = 0; j < (row < B_ROWS ? B_COLUMNS : 0); j++)
        sum += weights->b[row][j] * pixels[READ_PIXELS - RUN + x - j];
    return sum;
}

INLINE number add_results(number sum, const Item *item, const Weights *weights, int row, int x)
{
    UNROLL
    for (int j = row < A_ROWS ? A_COLUMNS - 1 : -1; j >= (row == 0); j--)
        sum -= weights->a[row][j] * item->results[ORDER + x - j];
    return sum;
}

INLINE number row_sum(const Item *item, const number *pixels, const Weights *weights, int row,
                      int x)
{
    const number earlier = row < PENDING ? item->sums[row][x] : -0.0f;
    return add_results(add_inputs(earlier, pixels, weights, row, x), item, weights, row, x);
}

INLINE void pass_down(Item *item, const number *pixels, const Weights *weights)
{
    UNROLL
    for (int row = 1; row <= PENDING; row++) {
        UNROLL
        for (int x = 0; x < RUN; x++)
            item->sums[row - 1][x] = row_sum(item, pixels, weights, row, x);
    }
}

INLINE void store_run(const Item *item, int y)
{
    global uchar *row = row_at(item->sweep.target, y);
    const number *run = item->results + ORDER;
#if DIRECTIONS == 1
    int rounded[RUN];
    UNROLL
    for (int x = 0; x < RUN; x++)
        rounded[x] = round_pixel(clamp_reals(run[x]));
    store_eight(row, item->x, rounded);
#else
    const float8 values = (float8)(run[0], run[1], run[2], run[3], run[4], run[5], run[6], run[7]);
    *(global float8 *)(row + 4 * plane_column(item->sweep, item->x, RUN)) =
        item->sweep.is_mirrored ? values.s76543210 : values;
#endif
}

// Steps alternate between the two sides, so one barrier serves each. The first work-item has no
// neighbour, and reads from the seam, which has a place for each step.
typedef struct {
    number handed[ORDER][2 * GROUP + MOST(STRIP_STEPS, 1)];
} Exchange;
#define SEAM (2 * GROUP)

INLINE void hand_on(const Item *item, local Exchange *exchange, int side)
{
    UNROLL
    for (int i = 0; i < ORDER; i++)
        exchange->handed[i][side * GROUP + get_local_id(0)] = item->results[RUN + i];
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Takes `steps` steps, rounded up to a multiple of AHEAD, with the first work-item at row `first`.
// Only `rows` are stored, and the last work-item's results also go to `seam`.
INLINE void run_steps(Item *item, const Weights *weights, local Exchange *exchange, int first,
                      int steps, int2 rows, global number *seam)
{
    const int index = get_local_id(0), start = first - index;
    RawRow ahead[AHEAD];
    UNROLL
    for (int i = 0; i < AHEAD; i++)
        ahead[i] = load_raw(item, start + i);
    hand_on(item, exchange, 0);
    for (int done = 0; done < steps; done += AHEAD) {
        UNROLL
        for (int i = 0; i < AHEAD; i++) {
            const int y = start + done + i;
            const int from =
                index ? i % 2 * GROUP + index - 1 : SEAM + (STRIP_STEPS ? done + i : 0);
            UNROLL
            for (int j = 0; j < ORDER; j++)
                item->results[j] = exchange->handed[j][from];
            number pixels[READ_PIXELS];
            unpack_row(item, ahead[i], pixels);
            ahead[i] = load_raw(item, y + AHEAD);
            UNROLL
            for (int x = 0; x < RUN; x++)
                item->results[ORDER + x] = row_sum(item, pixels, weights, 0, x);
            hand_on(item, exchange, (i + 1) % 2);
            pass_down(item, pixels, weights);
            const bool is_wanted = y >= rows.x && y < rows.y;
            if (is_wanted && item->stores)
                store_run(item, y);
            UNROLL
            for (int j = 0; j < ORDER; j++)
                if (STRIP_STEPS && is_wanted && index == GROUP - 1)
                    seam[y * ORDER + j] = item->results[RUN + j];
        }
    }
}

#if STRIP_STEPS == 0

// `tile` has the work-items and the rows that only warm up, and then the columns and rows that
// count.
KERNEL(GROUP, 1)
sweep_tiles(INPUTS(sources), OUTPUTS(targets), int count, Weights weights, int4 tile)
{
    local Exchange exchange;
    const Sweep sweep = SWEEP(BATCH_INDEX(count));
    const int index = get_local_id(0);
    const int left = get_group_id(0) * tile.z, top = BATCH_ROW(count) * tile.w;
    const int bottom = LEAST(top + tile.w, sweep.source.height);
    const int items = LEAST(tile.x + (sweep.span - left) / RUN, GROUP);
    const int steps = left < sweep.span && top < bottom ? tile.y + bottom - top + items - 1 : 0;
    Item item;
    start_item(&item, sweep, left + (index - tile.x) * RUN, index >= tile.x);
    if (index < ORDER)
        exchange.handed[index][SEAM] = 0;
    run_steps(&item, &weights, &exchange, top - tile.y, steps, (int2)(top, bottom), 0);
}

#else

INLINE global number *seam_at(Plane seams, int strips, int strip)
{
    return (global number *)row_at(seams, get_group_id(1) * (strips + 1) + strip);
}

#define EDGE_RUN (PTX ? 32 : 1)

INLINE void trace_edge(Sweep sweep, const Weights *weights, int edge, global number *target,
                       int length, local number *values)
{
    const int index = get_local_id(0), copies = edge == TOP_EDGE ? 1 : ORDER;
    Edge state = start_edge(weights, edge, weights->gain * sweep_pixel(sweep, 0, 0));
    number input = edge_input(sweep, weights, edge, index);
    for (int at = index; at - index < length; at += EDGE_GROUP) {
        values[index] = input;
        barrier(CLK_LOCAL_MEM_FENCE);
        input = edge_input(sweep, weights, edge, at + EDGE_GROUP);
        for (int done = 0; done < EDGE_GROUP && index == 0; done += EDGE_RUN) {
            UNROLL
            for (int i = 0; i < EDGE_RUN; i++)
                values[done + i] = advance_edge(&state, values[done + i]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < copies && at < length; i++)
            target[at * copies + i] = values[index];
    }
}

// The left edge is the first strip's seam.
KERNEL(EDGE_GROUP, 1)
trace_edges(INPUTS(sources), OUTPUTS(targets), Weights weights, OUTPUT(tops), OUTPUT(seams),
            int strips)
{
    local number values[EDGE_GROUP];
    const Sweep sweep = SWEEP((uint)get_group_id(1));
    if (get_group_id(0) == TOP_EDGE)
        trace_edge(sweep, &weights, TOP_EDGE, (global number *)row_at(PLANE(tops), get_group_id(1)),
                   sweep.span, values);
    else
        trace_edge(sweep, &weights, LEFT_EDGE, seam_at(PLANE(seams), strips, 0),
                   sweep.source.height, values);
}

// As endless copies of the first row leave it. Steps above the frame then change nothing.
INLINE void settle(Item *item, const Weights *weights, const global number *top_edge)
{
    number pixels[READ_PIXELS];
    unpack_row(item, load_raw(item, 0), pixels);
    UNROLL
    for (int i = 0; i < ORDER + RUN; i++)
        item->results[i] = top_edge[CLAMP(item->x + i - ORDER, 0, item->sweep.span - 1)];
    for (int i = 0; i < PENDING; i++)
        pass_down(item, pixels, weights);
}

INLINE void keep_state(Item *item, global number *kept, bool restore)
{
    UNROLL
    for (int i = 0; i < PENDING * RUN + ORDER; i++) {
        number *value =
            i < ORDER ? &item->results[RUN + i] : &item->sums[(i - ORDER) / RUN][(i - ORDER) % RUN];
        if (restore)
            *value = kept[i * GROUP];
        else
            kept[i * GROUP] = *value;
    }
}

// Each strip is so far behind the one on its left that an earlier launch has written its seam.
KERNEL(GROUP, 1)
sweep_strips(INPUTS(sources), OUTPUTS(targets), Weights weights, INPUT(tops), SHARED(seams),
             SHARED(paused), int step)
{
    local Exchange exchange;
    const Sweep sweep = SWEEP((uint)get_group_id(1));
    const int index = get_local_id(0), strip = get_group_id(0), strips = get_num_groups(0);
    const int height = sweep.source.height, due = step - strip * (STRIP_STEPS + GROUP);
    const int first = MOST(due, 0), steps = LEAST(due + STRIP_STEPS, height + GROUP - 1) - first;
    if (steps <= 0 || strip * GROUP * RUN >= sweep.span)
        return;
    const global number *seam = seam_at(PLANE(seams), strips, strip);
    UNROLL
    for (int i = 0; i < ORDER * STRIP_STEPS / GROUP; i++) {
        const int at = i * GROUP + index, y = first + LEAST(at / ORDER, steps - 1);
        exchange.handed[at % ORDER][SEAM + at / ORDER] =
            seam[LEAST(y, height - 1) * ORDER + at % ORDER];
    }
    global number *kept = (global number *)row_at(PLANE(paused), get_group_id(1) * strips + strip);
    Item item;
    start_item(&item, sweep, get_global_id(0) * RUN, true);
    if (first == 0)
        settle(&item, &weights, (const global number *)row_at(PLANE(tops), get_group_id(1)));
    else
        keep_state(&item, kept + index, true);
    run_steps(&item, &weights, &exchange, first, steps, (int2)(0, height),
              seam_at(PLANE(seams), strips, strip + 1));
    keep_state(&item, kept + index, false);
}

#endif
