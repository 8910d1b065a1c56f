// Gathers one component, whose samples are STEP bytes apart, into a plane of its own.

INLINE uint sample_at(const global uchar *first, int x)
{
    const uint stored = ((const global pixel *)first)[x * (STEP / PIXEL_BYTES)];
    return (SWAPPED ? (stored >> 8 | stored << 8) & 0xffff : stored) >> SHIFT;
}

// A work-item takes a row on a CPU, and a word on a GPU.
KERNEL(WIDE ? 1 : 64, WIDE ? 16 : 4) unpack(INPUT(source), OUTPUT(target), int offset)
{
    const Plane target = PLANE(target);
    const int y = get_global_id(1);
    if (y >= target.height)
        return;
    const global uchar *first = row_at(PLANE(source), y) + offset;
#if WIDE
    for (int x = 0; x < target.width; x++)
        ((global pixel *)row_at(target, y))[x] = sample_at(first, x);
#else
    const int left = get_global_id(0) * WORD_PIXELS;
    if (left >= target.width)
        return;
    uint word = 0;
    UNROLL
    for (int i = 0; i < WORD_PIXELS; i++)
        word |= sample_at(first, LEAST(left + i, target.width - 1)) << DEPTH * i;
    ((global uint *)row_at(target, y))[get_global_id(0)] = word;
#endif
}
