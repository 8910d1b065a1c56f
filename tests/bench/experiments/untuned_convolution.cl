#if KNOWN_SIDE
#define SIDE KNOWN_SIDE
#else
#define SIDE side
#undef UNROLL
#define UNROLL _Pragma("unroll 1")
#endif

KERNEL(32, 8) convolve(INPUT(source), OUTPUT(target), constant int *weights, int side, int divisor)
{
    const Plane source = PLANE(source), target = PLANE(target);
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= source.width || y >= source.height)
        return;
    int sum = divisor / 2;
    UNROLL
    for (int i = 0; i < SIDE; i++) {
        const global uchar *row = nearest_row(source, y + i - SIDE / 2);
        UNROLL
        for (int j = 0; j < SIDE; j++)
            sum += weights[i * SIDE + j] * row[CLAMP(x + j - SIDE / 2, 0, source.width - 1)];
    }
    row_at(target, y)[x] = sum / divisor;
}
