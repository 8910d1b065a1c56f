// Fills the levels of a pyramid, and their margins, a vector of pixels at a time.

#if WIDE
#define SPAN 32
#define VECTOR_OF(type) VECTOR(type, SPAN)
#define CONVERT(name, type, value) TO(name, value)
#define AS_HALF as_ushort16
#else
#define SPAN 16
#define VECTOR_OF(type) type##16
#define CONVERT(name, type, value) convert_##type##16(value)
#define AS_HALF as_ushort8
#endif

typedef VECTOR_OF(uchar) Bytes;
typedef VECTOR_OF(ushort) Shorts;
#if DEPTH > 8
typedef Shorts Samples;
#else
typedef Bytes Samples;
#endif

// Stores the cell in that column and row, which count from the margin's corner. `whole` is its
// value if it lies within the level's width, and `single` that of the pixel at `x` and `y`.
#define FILL_CELL(level, column, row, whole, single)                                               \
    const int left = column * SPAN - MARGIN, y = mirrored(row - MARGIN, level.height);             \
    global uchar *cell = row_at(level, row - MARGIN) + left;                                       \
    if (left >= 0 && left + SPAN <= level.width)                                                   \
        *(global Bytes *)cell = CONVERT(Bytes, uchar, whole);                                      \
    else                                                                                           \
        for (int i = 0; i < SPAN; i++) {                                                           \
            const int x = mirrored(left + i, level.width);                                         \
            cell[i] = single;                                                                      \
        }

#define COLUMNS(level) DIVIDE_UP(level.width + 2 * MARGIN, SPAN)
#define ROWS(level) (level.height + 2 * MARGIN)

INLINE Shorts ten_bits(Plane plane, int x, int y)
{
    return CONVERT(Shorts, ushort, *(const global Samples *)&PIXEL_AT(plane, x, y)) >>
           (ushort)MOST(DEPTH - 10, 0);
}

CELL_KERNEL make_gray(INPUT(green), INPUT(blue), INPUT(red), OUTPUT(level), int is_rgb)
{
    const Plane green = PLANE(green), blue = PLANE(blue), red = PLANE(red), level = PLANE(level);
    const ushort down = LEAST(DEPTH, 10) - 6, drop = MOST(DEPTH - 10, 0);
    EACH_CELL (column, row, COLUMNS(level), ROWS(level)) {
        // Blue counts for more than it does to the eye, since a fault may lie in one dye alone.
        FILL_CELL(level, column, row,
                  (is_rgb ? (ten_bits(green, left, y) << (ushort)1) + ten_bits(blue, left, y) +
                                ten_bits(red, left, y)
                          : ten_bits(green, left, y) << (ushort)2) >>
                      down,
                  (2 * (PIXEL_AT(green, x, y) >> drop) + (PIXEL_AT(blue, x, y) >> drop) +
                   (PIXEL_AT(red, x, y) >> drop)) >>
                      down)
    }
}

// Of each two pixels side by side.
INLINE Shorts pair_sums(const global uchar *at)
{
    const global Bytes *both = (const global Bytes *)at;
    Shorts pairs;
    pairs.lo = AS_HALF(both[0]), pairs.hi = AS_HALF(both[1]);
    return (pairs & (ushort)255) + (pairs >> (ushort)8);
}

CELL_KERNEL halve(INPUT(larger), OUTPUT(level), int frame_bytes, int frames)
{
    const Plane first = PLANE(level);
    EACH_CELL (column, item, COLUMNS(first), ROWS(first) * frames) {
        const int frame = item / ROWS(first), row = item % ROWS(first), pitch = first.pitch;
        Plane level = first;
        level.start += frame * frame_bytes;
        const global uchar *upper =
            row_at(PLANE(larger), 2 * mirrored(row - MARGIN, level.height)) + frame * frame_bytes;
        const global uchar *lower = upper + pitch;
        FILL_CELL(level, column, row,
                  (pair_sums(upper + 2 * left) + pair_sums(lower + 2 * left) + (ushort)2) >>
                      (ushort)2,
                  (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1] + 2) >> 2)
    }
}
