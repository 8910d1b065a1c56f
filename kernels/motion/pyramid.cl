// Fills the levels of a pyramid, and their margins. A work-item takes EACH_ROWS rows.

// Stores `value`, which depends on `x` and `y`, in the rows from `top` on.
#define FILL_ROWS(level, top, value)                                                               \
    GPU_UNROLL                                                                                     \
    for (int i = 0; i < EACH_ROWS; i++) {                                                          \
        const int row = LEAST(top + i, level.height + MARGIN - 1);                                 \
        const int y = mirrored(row, level.height), first = get_global_id(0);                       \
        global uchar *restrict out = row_at(level, row);                                           \
        for (int x = first; x < (WIDE ? level.width : LEAST(first + 1, level.width)); x++)         \
            out[x] = value;                                                                        \
        for (int side = first; side < 2 * MARGIN; side += WIDE ? 1 : 2 * MARGIN) {                 \
            const int at = side < MARGIN ? -1 - side : level.width + side - MARGIN;                \
            const int x = mirrored(at, level.width);                                               \
            out[at] = value;                                                                       \
        }                                                                                          \
    }

#if WIDE
#define GPU_UNROLL
#else
#define GPU_UNROLL UNROLL
#endif

PIXEL_KERNEL make_gray(INPUT(green), INPUT(blue), INPUT(red), OUTPUT(level), int is_rgb)
{
    const Plane green = PLANE(green), blue = PLANE(blue), red = PLANE(red), level = PLANE(level);
    const int top = get_global_id(1) * EACH_ROWS - MARGIN;
    // Blue counts for more than it does to the eye, since a fault may lie in one dye alone.
    if (is_rgb) {
        FILL_ROWS(level, top,
                  (2 * PIXEL_AT(green, x, y) + PIXEL_AT(blue, x, y) + PIXEL_AT(red, x, y)) >>
                      (DEPTH - 6))
    } else {
        FILL_ROWS(level, top, PIXEL_AT(green, x, y) >> (DEPTH - 8))
    }
}

INLINE int mean_of_four(Plane plane, int x, int y)
{
    const global uchar *upper = row_at(plane, 2 * y), *lower = upper + plane.pitch;
    return (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1] + 2) >> 2;
}

PIXEL_KERNEL halve(INPUT(larger), OUTPUT(level), int frame_bytes)
{
    Plane larger = PLANE(larger), level = PLANE(level);
    const int items = (level.height + 2 * MARGIN + EACH_ROWS - 1) / EACH_ROWS;
    const int item = get_global_id(1), frame = item / items;
    larger.start += frame * frame_bytes;
    level.start += frame * frame_bytes;
    FILL_ROWS(level, item % items * EACH_ROWS - MARGIN, mean_of_four(larger, x, y))
}
