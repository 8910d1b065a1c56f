// Runs the recursion down and up the columns and writes the result transposed, so two runs do both
// axes. A work-item takes BLOCK rows of REALS columns, and warms up on the rows beyond them.

#define BLOCK 32

typedef struct {
    reals now, last;
} State;

INLINE State feed(State state, Resonance resonance, reals value)
{
    return (State){state.now * resonance.feedback[0] + (state.last * resonance.feedback[1] + value),
                   state.now};
}

INLINE reals add_share(reals sum, State state, Resonance resonance)
{
    return state.now * resonance.share[0] + (state.last * resonance.share[1] + sum);
}

INLINE reals load_row(Plane source, int x, int y, int axis)
{
    const global uchar *row = nearest_row(source, y);
    return axis == DOWN ? load_reals(row, x, PIXEL_BYTES) : *(const global reals *)(row + 4 * x);
}

INLINE void resonate_block(reals *results, Plane source, int x, int top, Resonance resonance,
                           int axis)
{
    const int warm_up = (int)resonance.warm_up / 4 * 4 + 4, bottom = top + BLOCK - 1;
    const float steady = 1 / (1 - resonance.feedback[0] - resonance.feedback[1]);
    const reals above = steady * load_row(source, x, top - warm_up, axis);
    const reals below = steady * load_row(source, x, bottom + warm_up, axis);
    State down = {above, above}, up = {below, below};
    for (int distance = warm_up; distance > 0; distance -= 4) {
        UNROLL
        for (int i = 0; i < 4; i++) {
            down = feed(down, resonance, load_row(source, x, top - distance + i, axis));
            up = feed(up, resonance, load_row(source, x, bottom + distance - i, axis));
        }
    }
    reals values[BLOCK];
    PTX_UNROLL
    for (int i = 0; i < BLOCK; i++) {
        values[i] = load_row(source, x, top + i, axis);
        results[i] = values[i] * resonance.direct;
    }
    PTX_UNROLL
    for (int i = 0, mirror = BLOCK - 1; i < BLOCK; i++, mirror--) {
        down = feed(down, resonance, values[i]);
        results[i] = add_share(results[i], down, resonance);
        up = feed(up, resonance, values[mirror]);
        results[mirror] = add_share(results[mirror], up, resonance);
    }
}

// The target's rows start `margin` pixels before the source's columns do.
INLINE void resonate(Plane source, Plane target, int block, int margin, Resonance resonance,
                     int axis, local float *exchange)
{
    const int lane = WIDE ? 0 : get_local_id(0) % SIDE;
    const int first = WIDE ? 0 : get_group_id(0) * GROUP;
    const int end = block * BLOCK < target.width ? source.width : 0;
    for (int left = first; left < end; left += WIDE ? REALS : end) {
        const int x = left + get_local_id(0);
        reals results[BLOCK];
        resonate_block(results, source, LEAST(x, source.width - 1), block * BLOCK - margin,
                       resonance, axis);
        UNROLL
        for (int part = 0; part < BLOCK; part += SIDE) {
            transpose(results + part, exchange);
            global uchar *start = row_at(target, x - lane) + 4 * (block * BLOCK + part + lane);
            UNROLL
            for (int i = 0; i < SIDE; i++)
                if (x - lane + i < source.width)
                    *(global reals *)(start + i * target.pitch) = results[part + i];
        }
    }
}

#define RESONATE(name, axis)                                                                       \
    KERNEL(GROUP, 1)                                                                               \
    name(INPUTS(sources), OUTPUTS(targets), int count, INPUT(choices), int margin)                 \
    {                                                                                              \
        local float exchange[EXCHANGE_SIZE(GROUP)];                                                \
        const int index = BATCH_INDEX(count);                                                      \
        resonate(PLANE_OF(sources, index), PLANE_OF(targets, index), BATCH_ROW(count), margin,     \
                 CHOICE_AT(choices, index)->inverse.resonances[axis], axis, exchange);             \
    }

RESONATE(resonate_down, DOWN)
RESONATE(resonate_across, ACROSS)
