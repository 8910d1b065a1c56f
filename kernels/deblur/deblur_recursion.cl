// Runs the recursion down and up the columns and writes the result transposed, so two runs do both
// axes. A work-item takes BLOCK rows of REALS columns, and warms up on the rows beyond them. The
// first run's AXIS is DOWN and it reads pixels; the second reads floats.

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

INLINE reals load_row(Plane source, int x, int y)
{
    const global uchar *row = nearest_row(source, y);
    return AXIS == DOWN ? load_reals(row, x, PIXEL_BYTES) : *(const global reals *)(row + 4 * x);
}

INLINE void resonate_block(reals *results, Plane source, int x, int top, Resonance resonance)
{
    const int warm_up = (int)resonance.warm_up / 4 * 4 + 4, bottom = top + BLOCK - 1;
    const float steady = 1 / (1 - resonance.feedback[0] - resonance.feedback[1]);
    const reals above = steady * load_row(source, x, top - warm_up);
    const reals below = steady * load_row(source, x, bottom + warm_up);
    State down = {above, above}, up = {below, below};
    for (int distance = warm_up; distance > 0; distance -= 4) {
        UNROLL
        for (int i = 0; i < 4; i++) {
            down = feed(down, resonance, load_row(source, x, top - distance + i));
            up = feed(up, resonance, load_row(source, x, bottom + distance - i));
        }
    }
    reals values[BLOCK];
    PTX_UNROLL
    for (int i = 0; i < BLOCK; i++) {
        values[i] = load_row(source, x, top + i);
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
KERNEL(GROUP, 1) resonate(INPUTS(sources), OUTPUTS(targets), int count, INPUT(choices), int margin)
{
    local float exchange[EXCHANGE_SIZE(GROUP)];
    const int index = BATCH_INDEX(count), block = BATCH_ROW(count);
    const Plane source = PLANE_OF(sources, index), target = PLANE_OF(targets, index);
    const Resonance resonance = CHOICE_AT(choices, index)->inverse.resonances[AXIS];
    const int lane = WIDE ? 0 : get_local_id(0) % SIDE;
    const int first = WIDE ? 0 : get_group_id(0) * GROUP;
    const int end = block * BLOCK < target.width ? source.width : 0;
    for (int left = first; left < end; left += WIDE ? REALS : end) {
        const int x = left + get_local_id(0);
        reals results[BLOCK];
        resonate_block(results, source, LEAST(x, source.width - 1), block * BLOCK - margin,
                       resonance);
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
