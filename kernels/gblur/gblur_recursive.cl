// Blurs down the columns and writes the result transposed, so two runs make a whole blur.
//
// Columns are cut into blocks of BLOCK rows, for enough work in parallel, and joined exactly:
// sum_blocks finds what each block adds to a passing state, carry_states passes the states from
// block to block, and blur_blocks runs the recursions from them. A work-item takes REALS columns.

// As in recursive.c.
typedef struct {
    float4 even[BLOCK / 2], odd[BLOCK / 2];
    float4 step, from_level, from_slope, steady, forward, backward;
} Recursion;

typedef struct __attribute__((aligned(16))) {
    reals level0, slope0, level1, slope1;
} State;

enum {
    DOWN,
    UP
};

#define GROUP (WIDE ? 16 : 128)

INLINE State add_scaled(State sum, reals first, reals second, float4 factor)
{
    const State state = {first * factor.x + sum.level0, first * factor.y + sum.slope0,
                         second * factor.z + sum.level1, second * factor.w + sum.slope1};
    return state;
}

INLINE State add_signed(State a, State b, float sign)
{
    const State state = {a.level0 + sign * b.level0, a.slope0 + sign * b.slope0,
                         a.level1 + sign * b.level1, a.slope1 + sign * b.slope1};
    return state;
}

INLINE State feed(State state, float4 step, reals value)
{
    const reals slope0 = state.level0 * step.x + (state.slope0 * step.y + value);
    const reals slope1 = state.level1 * step.z + (state.slope1 * step.w + value);
    const State next = {state.level0 + slope0, slope0, state.level1 + slope1, slope1};
    return next;
}

INLINE reals add_share(reals sum, State state, float4 share)
{
    return sum + state.level0 * share.x + state.slope0 * share.y + state.level1 * share.z +
           state.slope1 * share.w;
}

// Work-items past the last column repeat it, where they must stay for a barrier.
INLINE uint column_of(Plane source)
{
    return LEAST((uint)get_global_id(0), (uint)(source.width - 1) / REALS);
}

INLINE global State *state_at(Plane states, Plane source, int block, int direction)
{
    return (global State *)row_at(states, 2 * block + direction) + column_of(source);
}

INLINE reals load_row(Plane source, int y)
{
    const global uchar *column = source.start + column_of(source) * (REALS * SOURCE_BYTES);
    return load_reals(column + (long)LEAST(y, source.height - 1) * source.pitch, 0, SOURCE_BYTES);
}

INLINE bool is_outside(Plane source)
{
    return (int)get_global_id(0) * REALS >= source.width;
}

KERNEL(GROUP, 1) sum_blocks(INPUT(source), OUTPUT(sums), Recursion recursion)
{
    const Plane source = PLANE(source);
    if (is_outside(source))
        return;
    const int block = get_global_id(1);
    State even = {0}, odd = {0};
    UNROLL
    for (int i = 0; i < BLOCK / 2; i++) {
        const reals upper = load_row(source, block * BLOCK + i);
        const reals lower = load_row(source, block * BLOCK + BLOCK - 1 - i);
        even = add_scaled(even, upper + lower, upper + lower, recursion.even[i]);
        odd = add_scaled(odd, upper - lower, upper - lower, recursion.odd[i]);
    }
    *state_at(PLANE(sums), source, block, DOWN) = add_signed(even, odd, -1);
    *state_at(PLANE(sums), source, block, UP) = add_signed(even, odd, 1);
}

// A GPU has few work-items here, so each keeps many loads in flight.
#define BATCH (WIDE ? 1 : 32)

KERNEL(WIDE ? 16 : 32, 1)
carry_states(INPUT(source), INPUT(sums), OUTPUT(states), Recursion recursion)
{
    const Plane source = PLANE(source);
    if (is_outside(source))
        return;
    const int direction = get_global_id(1), last = (source.height - 1) / BLOCK;
    const int first = direction == DOWN ? 0 : last, step = direction == DOWN ? 1 : -1;
    const reals edge = load_row(source, direction == DOWN ? 0 : INT_MAX);
    State state = {0};
    state = add_scaled(state, edge, edge, recursion.steady);
    for (int done = 0; done <= last; done += BATCH) {
        State added[BATCH];
        UNROLL
        for (int i = 0; i < BATCH; i++)
            added[i] =
                *state_at(PLANE(sums), source, first + step * LEAST(done + i, last), direction);
        UNROLL
        for (int i = 0; i < BATCH; i++) {
            if (done + i <= last)
                *state_at(PLANE(states), source, first + step * (done + i), direction) = state;
            added[i] = add_scaled(added[i], state.level0, state.level1, recursion.from_level);
            state = add_scaled(added[i], state.slope0, state.slope1, recursion.from_slope);
        }
    }
}

#define WORDS (BLOCK * PIXEL_BYTES / 4)
#define QUADS (WORDS / 4)

// Column x + k of the block goes to row x + k of the target, from its column `top`.
INLINE void store_transposed(Plane target, int x, int top, const reals *values,
                             local uint4 *exchange)
{
    wholes rounded[BLOCK];
    UNROLL
    for (int i = 0; i < BLOCK; i++)
        rounded[i] = round_pixel(clamp_reals(values[i]));
#if WIDE
    int16 words[WORDS] = {0};
    UNROLL
    for (int i = 0; i < BLOCK; i++)
        words[i * PIXEL_BYTES / 4] |= (rounded[i] & PIXEL_MAX) << i * PIXEL_BYTES % 4 * 8;
    // Perfect shuffles, as many as WORDS has factors of two, transpose the words.
    UNROLL
    for (int round = 1; round < WORDS; round *= 2) {
        int16 mixed[WORDS];
        UNROLL
        for (int i = 0; i < WORDS / 2; i++) {
            mixed[2 * i].even = words[i].lo;
            mixed[2 * i].odd = words[i + WORDS / 2].lo;
            mixed[2 * i + 1].even = words[i].hi;
            mixed[2 * i + 1].odd = words[i + WORDS / 2].hi;
        }
        UNROLL
        for (int i = 0; i < WORDS; i++)
            words[i] = mixed[i];
    }
    typedef VECTOR(int, WORDS) run;
    UNROLL
    for (int k = 0; k < REALS; k++)
        if (x + k < target.height)
            *(global run *)(row_at(target, x + k) + top * PIXEL_BYTES) = ((run *)words)[k];
#else
    // Through local memory, so that neighbouring work-items write neighbouring bytes.
    const uint item = get_local_id(0);
    UNROLL
    for (int i = 0; i < QUADS; i++)
        exchange[item * (QUADS + 1) + i] = pack_quad(rounded + 4 * i * WORD_PIXELS);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int i = 0; i < QUADS; i++) {
        const int row = item / QUADS + i * (GROUP / QUADS), y = x - item + row;
        if (y < target.height)
            ((global uint4 *)(row_at(target, y) + top * PIXEL_BYTES))[item % QUADS] =
                exchange[row * (QUADS + 1) + item % QUADS];
    }
#endif
}

KERNEL(GROUP, 1) blur_blocks(INPUT(source), INPUT(states), OUTPUT(target), Recursion recursion)
{
    const Plane source = PLANE(source);
    local uint4 exchange[WIDE ? 1 : GROUP * (QUADS + 1)];
    if (WIDE && is_outside(source))
        return;
    const int block = get_global_id(1);
    State down = *state_at(PLANE(states), source, block, DOWN),
          up = *state_at(PLANE(states), source, block, UP);
    reals values[BLOCK], results[BLOCK];
    UNROLL
    for (int i = 0; i < BLOCK; i++) {
        values[i] = load_row(source, block * BLOCK + i);
        results[i] = -0.0f;
    }
    // Both ways at once: each recursion alone would wait on its own last step.
    UNROLL
    for (int i = 0, mirror = BLOCK - 1; i < BLOCK; i++, mirror--) {
        down = feed(down, recursion.step, values[i]);
        results[i] = add_share(results[i], down, recursion.forward);
        results[mirror] = add_share(results[mirror], up, recursion.backward);
        up = feed(up, recursion.step, values[mirror]);
    }
    store_transposed(PLANE(target), get_global_id(0) * REALS, block * BLOCK, results, exchange);
}
