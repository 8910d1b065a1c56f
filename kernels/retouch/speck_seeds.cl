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

#define OF_LEVEL(values, level) (level == 0 ? values.x : level == 1 ? values.y : values.z)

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
    Grays earlier[2] = {255, 0}, later[2] = {255, 0};
    UNROLL
    for (int i = 0; i < 4; i++) {
        const int offset = i < 3 ? pitch + i - 1 : 1;
        const Grays before = grays_at(at - offset), after = grays_at(at + offset);
        earlier[0] = LEAST(earlier[0], before), earlier[1] = MOST(earlier[1], before);
        later[0] = LEAST(later[0], after), later[1] = MOST(later[1], after);
    }
    const uint bright = sign < 0 ? 0
                                 : bits_of((own >= earlier[1]) & (own >= later[1])) &
                                       (ties | bits_of(own != earlier[1]));
    const uint dark = sign > 0 ? 0
                               : bits_of((own <= earlier[0]) & (own <= later[0])) &
                                     (ties | bits_of(own != earlier[0]));
    if (!(bright | dark))
        return 0;
    const Standing standing = stand_out(at, pitch);
    const uint is_above = bits_of(own > standing.high);
    return bits_of(standing.excess > least) & ((bright & is_above) | (dark & ~is_above));
}

// For each pixel of a cell's row, whether the one at `offset` is far from it: a bit on a CPU, and
// the top bit of a byte on a GPU.
#if WIDE
#define CELL_WIDTH GRAYS
#define ALL_FAR (~0u)

INLINE uint is_far(const global uchar *at, int pitch, char2 offset, uchar least)
{
    Grays own = grays_at(at), other = grays_at(at + offset.y * pitch + offset.x);
    return bits_of(MOST(own, other) - LEAST(own, other) > least);
}
#else
#define CELL_WIDTH 4
#define ALL_FAR 0x80808080

INLINE uint is_far(const global uchar *at, int pitch, char2 offset, uchar least)
{
    const global uint *words = (const global uint *)(at + offset.y * pitch) + (offset.x >> 2);
    const uint own = *(const global uint *)at, skew = offset.x & 3;
    uint gaps = skew ? permute(words[0], words[1], 0x3210 + 0x1111 * skew) : words[0];
#if PTX
    __asm__("vabsdiff4.u32.u32.u32 %0, %0, %1, %1;" : "+r"(gaps) : "r"(own));
#else
    gaps = as_uint(abs_diff(as_uchar4(gaps), as_uchar4(own)));
#endif
    return gaps | (gaps & 0x7f7f7f7f) + (127 - LEAST(least, 127)) * 0x01010101;
}
#endif

// A seed is far from at least three of the four points on one ring's axes. Beside an edge it is
// two.
INLINE uint find_candidates(const global uchar *at, int pitch, uchar least)
{
    uint candidates = 0;
    UNROLL
    for (int ring = 0; ring < RINGS; ring++) {
        uint far[4];
        UNROLL
        for (int i = 0; i < 4; i++)
            far[i] = is_far(at, pitch, ring_points[ring][i], least);
        candidates |= (far[0] & far[1] & (far[2] | far[3])) | (far[2] & far[3] & (far[0] | far[1]));
    }
    return candidates & ALL_FAR;
}

// Appends the seeds of a band's cell as their places in the pyramid. Their order does not matter.
INLINE void search_cell(const global uchar *pyramid, int start, int pitch, int2 extent, uchar least,
                        int sign, global int *seeds, global int *count)
{
    uint open = extent.x < CELL_WIDTH ? (1u << extent.x) - 1 : ~0u;
#if WIDE
    for (int y = 0; y < LEAST(extent.y, BAND_ROWS); y++) {
        const int place = start + y * pitch;
        if (!find_candidates(pyramid + place, pitch, least))
            continue;
        const uint peaks =
            open & find_peaks(pyramid + place, pitch, least, sign, y % 4 ? 0 : 0x11111111);
        open &= ~peaks;
        EACH_BIT (x, peaks)
            seeds[atomic_inc(count)] = place + x;
    }
#else
    uint candidates = 0;
    UNROLL
    for (int y = 0; y < BAND_ROWS; y++)
        candidates |= find_candidates(pyramid + start + y * pitch, pitch, least) >> y;
    EACH_BIT (bit, candidates) {
        const int x = bit / 8, y = 7 - bit % 8, place = start + y * pitch + x;
        if (y < extent.y && open >> x & 1 &&
            find_peaks(pyramid + place, pitch, least, sign, (x | y) % 4 == 0)) {
            open ^= 1u << x;
            seeds[atomic_inc(count)] = place;
        }
    }
#endif
}

// The launch's rows are the bands of every level, of which `bands` has the first: each in the
// picture and, if `frames` is 2, in its news. A seed stands out by some levels, and by some
// deviations of the noise, which coarser levels lessen.
CELL_KERNEL find_seeds(INPUT(pyramid), int3 starts, int frame_bytes, int3 bands, int band_count,
                       int frames, float strength, INPUT(noise), int sign, OUTPUT(seeds),
                       SHARED(count))
{
    const int row = get_global_id(1), pitch = pyramid_shape.y;
    const int is_news = row % frames, band = row / frames;
    const int level = (band >= bands.y) + (band >= bands.z);
    const int2 size = (pyramid_shape.zw + (1 << level) - 1) >> level;
    const int top = (band - OF_LEVEL(bands, level)) * BAND_ROWS;
    const int start = OF_LEVEL(starts, level) + is_news * NEWS * frame_bytes + top * pitch;
    const float noise = ((const global float *)PLANE(noise).start)[1];
    const float least = ((is_news ? 9 : 16) + 5.3f / (3.3f + level) * noise) / strength;
    EACH_CELL (column, y, DIVIDE_UP(size.x, CELL_WIDTH), band_count * frames)
        search_cell(pyramid_memory, start + column * CELL_WIDTH, pitch,
                    size - (int2)(column * CELL_WIDTH, top), LEAST(least, 255.0f), sign,
                    (global int *)PLANE(seeds).start, (global int *)PLANE(count).start);
}
