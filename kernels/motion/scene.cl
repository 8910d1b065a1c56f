#define SAMPLES 4 // along each side of a thumbnail's pixel

// One above the other, each with a margin of REACH.
CELL_KERNEL make_thumbs(INPUT(before), INPUT(after), OUTPUT(thumbs))
{
    const Plane thumbs = PLANE(thumbs);
    EACH_CELL (x, y, thumbs.width, thumbs.height) {
        const Plane frame = y < THUMB_ROWS ? PLANE(before) : PLANE(after);
        const int column = CLAMP(x - REACH, 0, WIDTH - 1);
        const int row = CLAMP(y % THUMB_ROWS - REACH, 0, HEIGHT - 1);
        int sum = 0;
        UNROLL
        for (int i = 0; i < SAMPLES * SAMPLES; i++)
            sum += PIXEL_AT(
                frame, (uint)(column * SAMPLES + i % SAMPLES) * frame.width / (SAMPLES * WIDTH),
                (uint)(row * SAMPLES + i / SAMPLES) * frame.height / (SAMPLES * HEIGHT));
        ((global float *)row_at(thumbs, y))[x] = sum * (1.0f / (SAMPLES * SAMPLES * LEVEL));
    }
}

KERNEL(GROUP, 1) find_cut(INPUT(thumbs), OUTPUT(link))
{
    local Thumbs thumbs;
    for (int i = get_local_id(0); i < 2 * THUMB_ROWS * THUMB_COLUMNS; i += GROUP)
        thumbs.pixels[i / THUMB_COLUMNS][i % THUMB_COLUMNS] =
            ((const global float *)row_at(PLANE(thumbs), i / THUMB_COLUMNS))[i % THUMB_COLUMNS];
    const bool is_cut = shows_cut(&thumbs);
    if (get_local_id(0) == 0)
        *(global int2 *)PLANE(link).start = (int2)(0, is_cut);
}

#if PIXEL_BYTES == 1
typedef uchar16 Sixteen;
#else
typedef ushort16 Sixteen;
#endif

CELL_KERNEL find_largest_change(INPUT(before), INPUT(after), SHARED(link))
{
    const Plane before = PLANE(before), after = PLANE(after);
    const int16 columns = (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    int4 largest = 0;
    EACH_CELL (x, y, DIVIDE_UP(before.width, 16), DIVIDE_UP(before.height, 4)) {
        int16 sums = 0;
        UNROLL
        for (int i = 0; i < 4; i++)
            sums += convert_int16(((const global Sixteen *)nearest_row(after, 4 * y + i))[x]) -
                    convert_int16(((const global Sixteen *)nearest_row(before, 4 * y + i))[x]);
        sums &= columns < before.width - 16 * x;
        const int4 cells = sums.even.even + sums.even.odd + sums.odd.even + sums.odd.odd;
        const int4 sizes = as_int4(abs(cells));
        largest = MOST(largest, sizes);
    }
    const int2 pair = MOST(largest.lo, largest.hi);
    // Rounded up, so that 0 means no change at all.
    const int change = DIVIDE_UP(MOST(pair.x, pair.y), 16 * LEVEL);
    local int group_change;
    const bool leads = get_local_id(0) == 0 && get_local_id(1) == 0;
    if (leads)
        group_change = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_max(&group_change, change);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (leads)
        atomic_max((global int *)PLANE(link).start, group_change);
}
