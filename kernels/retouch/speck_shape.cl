// A shape has a bit for each pixel of a window around its seed. The window's outer lines are for
// its surroundings.
#define SIDE 32
#define CENTRE 16
#define RIM 3
#define INNER_BITS (~0u << RIM & ~0u >> RIM)
#define LIMIT_BITS (1u << RIM | 1u << (SIDE - 1 - RIM))

typedef struct {
    uint rows[SIDE];
    int top, bottom;                // the first and last that have any
    uint frame_columns, frame_rows; // those of the window that lie in the frame
} Shape;

INLINE uint widened(uint bits)
{
    return bits | bits << 1 | bits >> 1;
}

// The pixels of a window's row that are beyond `limit`, on the side of `sign`.
INLINE uint beyond(const global uchar *row, int limit, int sign)
{
    const uchar below = limit - (sign < 0);
    uint above = 0;
    UNROLL
    for (int x = WIDE ? 0 : RIM; x < SIDE - RIM; x += GRAYS)
        above |= (uint)bits_of(grays_at(row + x) > below) << x;
    return (sign > 0 ? above : ~above) & INNER_BITS;
}

// A work-item that met each of a window's rows in turn would wait for each.
INLINE void fetch_window(const global uchar *corner, int pitch)
{
#if PTX
    UNROLL
    for (int y = 0; y < SIDE; y++) {
        __asm__ volatile("prefetch.global.L1 [%0];" ::"l"(corner + y * pitch));
        __asm__ volatile("prefetch.global.L1 [%0];" ::"l"(corner + y * pitch + SIDE - 1));
    }
#endif
}

INLINE uint lines_in_frame(int corner, int size)
{
    return ~0u << MOST(-corner, 0) & ~0u >> MOST(corner + SIDE - size, 0);
}

INLINE uint in_frame(const Shape *shape, int y)
{
    return shape->frame_rows >> y & 1 ? shape->frame_columns : 0;
}

// What is connected to the window's centre. Rows are read only as the shape reaches them.
INLINE void flood(Shape *shape, const global uchar *corner, int pitch, int limit, int sign)
{
    uint allowed[SIDE], is_read = 0;
    for (int y = 0; y < SIDE; y++)
        shape->rows[y] = 0;
    shape->rows[CENTRE] = 1u << CENTRE;
    shape->top = shape->bottom = CENTRE;
    for (uint to_visit = 7u << (CENTRE - 1); to_visit;) {
        const int y = 31 - clz(to_visit);
        to_visit ^= 1u << y;
        if (!(is_read >> y & 1))
            allowed[y] = beyond(corner + y * pitch, limit, sign) & in_frame(shape, y);
        is_read |= 1u << y;
        uint bits = shape->rows[y];
        bits |= widened(shape->rows[y - 1] | shape->rows[y + 1]) & allowed[y];
        for (uint more; (more = widened(bits) & allowed[y] & ~bits);)
            bits |= more;
        if (bits == shape->rows[y])
            continue;
        shape->rows[y] = bits;
        shape->top = LEAST(shape->top, y), shape->bottom = MOST(shape->bottom, y);
        to_visit |= 5u << (y - 1) & INNER_BITS;
    }
}

// Row `y` of the shape, after it has grown by `steps` pixels.
INLINE uint grown_row(const Shape *shape, int y, int steps)
{
    uint bits = 0;
    for (int i = MOST(y - steps, shape->top); i <= LEAST(y + steps, shape->bottom); i++)
        bits |= shape->rows[i];
    for (int i = 0; i < steps; i++)
        bits = widened(bits);
    return bits & in_frame(shape, y);
}

typedef struct {
    int area, length, breadth;
    int2 middle;     // from the window's centre
    bool is_at_edge; // of the frame
    bool is_open;    // it may go on beyond the window
} Extent;

INLINE Extent extent_of(const Shape *shape)
{
    int area = 0;
    uint columns = 0;
    for (int y = shape->top; y <= shape->bottom; y++)
        area += popcount(shape->rows[y]), columns |= shape->rows[y];
    const int width = popcount(columns), height = shape->bottom - shape->top + 1;
    const bool is_at_edge = widened(columns) & ~shape->frame_columns ||
                            !in_frame(shape, shape->top - 1) || !in_frame(shape, shape->bottom + 1);
    return (Extent){area,
                    MOST(width, height),
                    LEAST(width, height),
                    (int2)(31 - clz(columns) - width / 2, shape->top + height / 2) - CENTRE,
                    is_at_edge,
                    columns & LIMIT_BITS || shape->top == RIM || shape->bottom == SIDE - 1 - RIM};
}

INLINE void mark_run(Plane mask, int y, int from, int to)
{
    from = MOST(from, 0), to = LEAST(to, 32 * mask.width);
    for (int x = from; x < to; x = (x | 31) + 1)
        atomic_or((global uint *)row_at(mask, y) + x / 32, ~0u >> (32 - LEAST(to - x, 32))
                                                                      << x % 32);
}

// With a pixel more all round, for the soft edge.
INLINE void mark(Plane mask, const Shape *shape, int2 corner, int level)
{
    for (int y = shape->top - 1; y <= shape->bottom + 1; y++) {
        const int top = (corner.y + y) * (1 << level);
        for (uint bits = grown_row(shape, y, 1); bits;) {
            const int to = 32 - clz(bits), from = to - clz(~(bits << (32 - to)));
            bits &= (1u << from) - 1;
            for (int row = MOST(top, 0); row < LEAST(top + (1 << level), mask.height); row++)
                mark_run(mask, row, (corner.x + from) * (1 << level),
                         (corner.x + to) * (1 << level));
        }
    }
}
