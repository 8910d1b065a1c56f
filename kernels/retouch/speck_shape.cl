// A shape has a bit for each pixel of a window around its seed. The window's outer lines are for
// its surroundings.
#define SIDE 32
#define CENTRE 16
#define RIM 3
#define INNER_BITS (~0u << RIM & ~0u >> RIM)
#define LIMIT_BITS (1u << RIM | 1u << (SIDE - 1 - RIM))

typedef struct {
    uint rows[SIDE];
    int top, bottom; // the first and last that have any
} Shape;

#define EACH_BIT(x, bits)                                                                          \
    for (uint rest = bits, x; rest && (x = 31 - clz(rest), rest ^= 1u << x, true);)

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
    for (int x = 0; x < SIDE; x += GRAYS)
        above |= (uint)bits_of(grays_at(row + x) > below) << x;
    return (sign > 0 ? above : ~above) & INNER_BITS;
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
            allowed[y] = beyond(corner + y * pitch, limit, sign);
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
    return bits;
}

// Of the part within the frame; the rest is its mirror image.
typedef struct {
    int area, length, breadth;
    bool is_open; // it may go on beyond the window
} Extent;

INLINE Extent extent_of(const Shape *shape, int2 corner, int2 size)
{
    const int top = MOST(shape->top, -corner.y),
              bottom = LEAST(shape->bottom, size.y - 1 - corner.y);
    const uint inside = ~0u << MOST(-corner.x, 0) & ~0u >> MOST(corner.x + SIDE - size.x, 0);
    int area = 0;
    uint columns = 0;
    for (int y = top; y <= bottom; y++)
        area += popcount(shape->rows[y] & inside), columns |= shape->rows[y] & inside;
    const int width = popcount(columns), height = bottom - top + 1;
    return (Extent){area, MOST(width, height), LEAST(width, height),
                    columns & LIMIT_BITS || top == RIM || bottom == SIDE - 1 - RIM};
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
