// Averages the four pictures that lie one below another in each source.

KERNEL(WIDE ? 1 : 64, 1) average(INPUTS(sources), OUTPUTS(targets), int count)
{
    const Plane source = PLANE_OF(sources, BATCH_INDEX(count));
    const Plane target = PLANE_OF(targets, BATCH_INDEX(count));
    const int y = BATCH_ROW(count);
#if WIDE
    typedef float16 floats;
#else
    typedef float8 floats;
#endif
    const int step = sizeof(floats) / sizeof(float);
    for (int x = get_global_id(0) * step; x < target.width && y < target.height;
         x += get_global_size(0) * step) {
        floats sum = -0.0f;
        UNROLL
        for (int i = 0; i < 4; i++)
            sum += *(const global floats *)(row_at(source, i * target.height + y) + 4 * x);
        sum *= 0.25f;
#if WIDE
        store_pixels(row_at(target, y), x, round_pixel(clamp_reals(sum)));
#else
        int rounded[8];
        UNROLL
        for (int i = 0; i < 8; i++)
            rounded[i] = round_pixel(clamp_reals(((float *)&sum)[i]));
        store_eight(row_at(target, y), x, rounded);
#endif
    }
}
