// Turns a square tile of floats from rows to columns, or back. On a CPU its lines are vectors. On a
// GPU each of SIDE neighbouring work-items holds one column of them, and the whole group must call.

#ifndef SIDE
#define SIDE (WIDE ? REALS : 32)
#endif

#if WIDE

#define EXCHANGE_SIZE(group) 1

INLINE void transpose(reals *lines, local float *exchange)
{
    UNROLL
    for (int round = 1; round < SIDE; round *= 2) {
        reals mixed[SIDE];
        UNROLL
        for (int i = 0; i < SIDE / 2; i++) {
            const reals a = lines[i], b = lines[i + SIDE / 2];
            mixed[2 * i] = __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21,
                                                   6, 22, 7, 23);
            mixed[2 * i + 1] = __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28,
                                                       13, 29, 14, 30, 15, 31);
        }
        UNROLL
        for (int i = 0; i < SIDE; i++)
            lines[i] = mixed[i];
    }
}

#else

#define EXCHANGE_SIZE(group) ((group) * (SIDE + 1))

INLINE void transpose(reals *lines, local float *exchange)
{
    const uint line = get_local_id(0) % SIDE;
    exchange += get_local_id(0) / SIDE * EXCHANGE_SIZE(SIDE);
    UNROLL
    for (int i = 0; i < SIDE; i++)
        exchange[i * (SIDE + 1) + line] = lines[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int i = 0; i < SIDE; i++)
        lines[i] = exchange[line * (SIDE + 1) + i];
    barrier(CLK_LOCAL_MEM_FENCE);
}

#endif
