// A work-item takes a row on a CPU, and 16 bytes on a GPU.
KERNEL(WIDE ? 1 : 64, WIDE ? 32 : 4) copy(INPUT(source), OUTPUT(target), int bytes)
{
    const Plane source = PLANE(source), target = PLANE(target);
    const int y = get_global_id(1);
    if (y >= source.height)
        return;
#if WIDE
    for (int x = 0; x < bytes; x += sizeof(lanes))
        *(global lanes *)(row_at(target, y) + x) = *(const global lanes *)(row_at(source, y) + x);
#else
    const int x = get_global_id(0) * 16;
    if (x < bytes)
        *(global uint4 *)(row_at(target, y) + x) = *(const global uint4 *)(row_at(source, y) + x);
#endif
}
