// Seeds are the few pixels that may lie in a speck: the lightest or darkest of their neighbours,
// and well beyond all of a ring around them. They are sought in the picture and in its news, which
// is what neither neighbouring frame has.

#define NO_NEWS 128
#define RINGS 3
#define RING_POINTS 12

CELL_KERNEL clear(OUTPUT(mask), OUTPUT(count))
{
    EACH_CELL (x, y, mask_shape.y / 16, mask_shape.w)
        ((global uint4 *)row_at(PLANE(mask), y))[x] = 0;
    if (get_global_id(0) == 0 && get_global_id(1) == 0)
        *(global int *)PLANE(count).start = 0;
}

// How far each pixel lies outside the range of its two matches. The margin gets no news.
CELL_KERNEL find_news(SHARED(level), int frame_bytes, INPUT(field), int field_bytes)
{
    const Plane level = PLANE(level), first = PLANE(field);
    Plane second = first;
    second.start += field_bytes;
    EACH_CELL (column, band, DIVIDE_UP(level.width + 2 * MARGIN, MOTION_BLOCK),
               DIVIDE_UP(level.height + 2 * MARGIN, 4)) {
        const int x = column * MOTION_BLOCK - MARGIN, top = band * 4 - MARGIN;
        const bool is_inside = x >= 0 && x < level.width && top >= 0 && top < level.height;
        const int2 a = block_vector(first, x >> 3, top >> 3);
        const int2 b = block_vector(second, x >> 3, top >> 3);
        UNROLL
        for (int i = 0; i < 4; i++) {
            global uchar *at = row_at(level, top + i) + x;
            short8 news = 0;
            if (is_inside) {
                const short8 own = convert_short8(*(const global uchar8 *)at);
                const short8 p =
                    convert_short8(vload8(0, at + frame_bytes + a.y * level.pitch + a.x));
                const short8 q =
                    convert_short8(vload8(0, at + 2 * frame_bytes + b.y * level.pitch + b.x));
                news = own - CLAMP(own, LEAST(p, q), MOST(p, q));
            }
            *(global uchar8 *)(at + NEWS * frame_bytes) =
                convert_uchar8(CLAMP(news + (short)NO_NEWS, (short8)0, (short8)255));
        }
    }
}

constant char2 ring_points[RINGS][RING_POINTS] = {
#define QUARTERS(x, y) (char2)(x, y), (char2)(-y, x), (char2)(-x, -y), (char2)(y, -x)
    {QUARTERS(3, 0), QUARTERS(3, 2), QUARTERS(1, 3)},
    {QUARTERS(6, 0), QUARTERS(5, 3), QUARTERS(3, 5)},
    {QUARTERS(11, 0), QUARTERS(10, 5), QUARTERS(5, 10)},
};

#if WIDE
#define GRAYS 32
typedef VECTOR(uchar, GRAYS) UNALIGNED Grays;
#define grays_at(at) (*(const global Grays *)(at))
#define first_of(grays) (grays).x
#define bits_of(truths) (true_bits((truths).lo) | true_bits((truths).hi) << 16)
#define EXCESS(a, b) (MOST(a, b) - (b))
#else
#define GRAYS 1
typedef int Grays;
#define grays_at(at) ((int)*(at))
#define first_of(grays) (grays)
#define bits_of(truths) (truths)
#define EXCESS(a, b) MOST((a) - (b), 0)
#endif

// The ring from which a pixel stands out most.
typedef struct {
    Grays low, high; // without its two extremes, which may lie on another speck or the same hair
    Grays excess;
} Standing;

INLINE Standing stand_out(const global uchar *at, int pitch)
{
    const Grays own = grays_at(at);
    Standing best = {own, own, (Grays)0};
    UNROLL
    for (int ring = 0; ring < RINGS; ring++) {
        Grays lowest = 255, low = 255, highest = 0, high = 0;
        UNROLL
        for (int i = 0; i < RING_POINTS; i++) {
            Grays value = grays_at(at + ring_points[ring][i].y * pitch + ring_points[ring][i].x);
            Grays larger = MOST(value, lowest), smaller = LEAST(value, highest);
            low = LEAST(low, larger), lowest = LEAST(lowest, value);
            high = MOST(high, smaller), highest = MOST(highest, value);
        }
        Grays beyond = EXCESS(own, high) | EXCESS(low, own);
        Grays excess = EXCESS(beyond, (high - low) >> (Grays)1);
        best.low = excess > best.excess ? low : best.low;
        best.high = excess > best.excess ? high : best.high;
        best.excess = MOST(best.excess, excess);
    }
    return best;
}

// A bit for each pixel that is a seed. Of equal neighbours only the first is, and those in
// `ties`, which reach the middle of a speck that is clipped flat.
INLINE uint find_peaks(const global uchar *at, int pitch, uchar least, int sign, uint ties)
{
    const Grays own = grays_at(at);
    Grays low = own, high = own;
    UNROLL
    for (int i = 0; i < 2 * RINGS; i++) {
        const char2 point = ring_points[i / 2][i % 2 + i / 2];
        const Grays value = grays_at(at + point.y * pitch + point.x);
        low = LEAST(low, value), high = MOST(high, value);
    }
    uint bright = sign < 0 ? 0 : bits_of(own - low > least);
    uint dark = sign > 0 ? 0 : bits_of(high - own > least);
    if (!(bright | dark))
        return 0;
    Grays earlier[2] = {255, 0}, later[2] = {255, 0};
    UNROLL
    for (int i = 0; i < 4; i++) {
        const int offset = i < 3 ? pitch + i - 1 : 1;
        const Grays before = grays_at(at - offset), after = grays_at(at + offset);
        earlier[0] = LEAST(earlier[0], before), earlier[1] = MOST(earlier[1], before);
        later[0] = LEAST(later[0], after), later[1] = MOST(later[1], after);
    }
    bright &=
        bits_of((own >= earlier[1]) & (own >= later[1])) & (ties | bits_of(own != earlier[1]));
    dark &= bits_of((own <= earlier[0]) & (own <= later[0])) & (ties | bits_of(own != earlier[0]));
    if (!(bright | dark))
        return 0;
    const Standing standing = stand_out(at, pitch);
    const uint is_above = bits_of(own > standing.high);
    return bits_of(standing.excess > least) & ((bright & is_above) | (dark & ~is_above));
}

// Appends each seed's place in the pyramid's buffer. Their order does not matter.
PIXEL_KERNEL find_seeds(INPUT(level), float2 floors, INPUT(noise), int sign, OUTPUT(seeds),
                        SHARED(count))
{
    const int least = floors.x + floors.y * ((const global float *)PLANE(noise).start)[1];
    const Plane level = PLANE(level);
    const int top = get_global_id(1) * EACH_ROWS, bottom = LEAST(top + EACH_ROWS, level.height);
    for (int x = get_global_id(0); x < level.width; x += WIDE ? GRAYS : level.width) {
        uint open = level.width - x < GRAYS ? (1u << (level.width - x)) - 1 : ~0u;
        for (int y = top; y < bottom; y++) {
            const global uchar *row = row_at(level, y) + x;
            for (uint peaks = find_peaks(row, level.pitch, LEAST(least, 255), sign,
                                         (x | y) % 4 ? 0 : 0x11111111) &
                              open;
                 peaks;) {
                const int lane = WIDE ? 31 - clz(peaks) : 0;
                peaks ^= 1u << lane;
                open ^= 1u << lane;
                const int index = atomic_inc((global int *)PLANE(count).start);
                ((global int *)PLANE(seeds).start)[index] = row + lane - level_memory;
            }
        }
    }
}
