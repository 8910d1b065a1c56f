// Blurs down the columns and writes the result transposed, so two runs make a whole blur.
//
// Columns are cut into blocks of BLOCK rows, for enough work in parallel, and joined exactly:
// sum_blocks finds what each block adds to a passing state, carry_states passes the states from
// block to block, and blur_blocks runs the recursions from them. A work-item takes REALS columns.

typedef struct {
    float4 powers[BLOCK + 1];
    float4 steady;
    float4 forward, backward;
} Recursion;

// Two complex numbers.
typedef struct __attribute__((aligned(16))) {
    reals re0, im0, re1, im1;
} State;

enum {
    DOWN,
    UP
};

#define GROUP (WIDE ? 16 : 128)

INLINE State scaled(reals value, float4 factor)
{
    const State state = {value * factor.x, value * factor.y, value * factor.z, value * factor.w};
    return state;
}

INLINE State add_scaled(State sum, reals value, float4 factor)
{
    const State state = {value * factor.x + sum.re0, value * factor.y + sum.im0,
                         value * factor.z + sum.re1, value * factor.w + sum.im1};
    return state;
}

// state * pole + input
INLINE State advance(State state, float4 pole, State input)
{
    const State next = {state.re0 * pole.x + (input.re0 - state.im0 * pole.y),
                        state.im0 * pole.x + (input.im0 + state.re0 * pole.y),
                        state.re1 * pole.z + (input.re1 - state.im1 * pole.w),
                        state.im1 * pole.z + (input.im1 + state.re1 * pole.w)};
    return next;
}

INLINE State feed(State state, float4 pole, reals value)
{
    // Adding a negative zero costs nothing; adding zero would.
    const State input = {value, -0.0f, value, -0.0f};
    return advance(state, pole, input);
}

INLINE reals add_share(reals sum, State state, float4 residue)
{
    return sum + state.re0 * residue.x - state.im0 * residue.y + state.re1 * residue.z -
           state.im1 * residue.w;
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
    State down = {0}, up = {0};
    UNROLL
    for (int i = 0; i < BLOCK; i++) {
        const reals value = load_row(source, block * BLOCK + i);
        down = add_scaled(down, value, recursion.powers[BLOCK - 1 - i]);
        up = add_scaled(up, value, recursion.powers[i]);
    }
    *state_at(PLANE(sums), source, block, DOWN) = down;
    *state_at(PLANE(sums), source, block, UP) = up;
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
    State state = scaled(load_row(source, direction == DOWN ? 0 : INT_MAX), recursion.steady);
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
            state = advance(state, recursion.powers[BLOCK], added[i]);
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
        down = feed(down, recursion.powers[1], values[i]);
        results[i] = add_share(results[i], down, recursion.forward);
        results[mirror] = add_share(results[mirror], up, recursion.backward);
        up = feed(up, recursion.powers[1], values[mirror]);
    }
    store_transposed(PLANE(target), get_global_id(0) * REALS, block * BLOCK, results, exchange);
}
