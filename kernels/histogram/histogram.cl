// A work-group counts one slice of a tile's rows into bins of its own, then adds them to the
// tile's. It has COPIES of each bin, so that equal pixels do not wait for each other.

typedef struct {
    int2 corner, tile;
    int across, down;
} Tiling;

INLINE uint bin_of(uint value)
{
    return valid(value) / ((PIXEL_MAX + 1) / BINS);
}

#if WIDE

#define BINS_SPACE private

INLINE void add_to(uint *bins, uint bin, int copy, uint count)
{
    bins[copy * BINS + bin] += count;
}

INLINE uint total_of(const uint *bins, int bin)
{
    uint total = 0;
    UNROLL
    for (int copy = 0; copy < COPIES; copy++)
        total += bins[copy * BINS + bin];
    return total;
}

// In a flat stretch each count would wait for the last.
INLINE bool is_flat(const global pixel *pixels)
{
    typedef ulong UNALIGNED word;
    const global word *words = (const global word *)pixels;
    if (words[0] != words[7])
        return false;
    const ulong8 differences =
        __builtin_astype(*(const global unaligned_lanes *)pixels ^ pixels[0], ulong8);
    const ulong4 four = differences.lo | differences.hi;
    return !(four.x | four.y | four.z | four.w);
}

// With `pairs`, two neighbouring bytes take one count, in a table of all pairs.
INLINE void count_rows(uint *bins, uint *pairs, Plane source, int4 area)
{
    typedef ushort UNALIGNED pair;
    for (int y = area.y; y < area.w; y++) {
        const global pixel *row = &PIXEL_AT(source, 0, y);
        int x = area.x;
        for (; x + LANES <= area.z; x += LANES) {
            if (is_flat(row + x)) {
                add_to(bins, bin_of(row[x]), 0, LANES);
            } else if (pairs) {
                UNROLL
                for (int i = 0; i < LANES; i += 2)
                    pairs[*(const global pair *)(row + x + i)]++;
            } else {
                UNROLL
                for (int i = 0; i < LANES; i++)
                    add_to(bins, bin_of(row[x + i]), i % COPIES, 1);
            }
        }
        for (; x < area.z; x++)
            add_to(bins, bin_of(row[x]), x % COPIES, 1);
    }
}

// `area` is left, top, right and bottom.
INLINE void count_area(uint *bins, Plane source, int4 area)
{
    // The table of pairs takes as long to clear and read as this many pixels to count.
    if (DEPTH > 8 || (area.z - area.x) * (area.w - area.y) < 1 << 18) {
        count_rows(bins, 0, source, area);
        return;
    }
    uint pairs[256 * 256] __attribute__((aligned(64))) = {0};
    count_rows(bins, pairs, source, area);
    for (int second = 0; second < 256; second++) {
        uint total = 0;
        for (int first = 0; first < 256; first++) {
            bins[first] += pairs[256 * second + first];
            total += pairs[256 * second + first];
        }
        add_to(bins, second, 1, total);
    }
}

#else

#define BINS_SPACE local
#define QUAD_PIXELS (4 * WORD_PIXELS)

INLINE void add_to(local uint *bins, uint bin, int copy, uint count)
{
    atomic_add(&bins[bin * COPIES + copy], count);
}

INLINE uint total_of(const local uint *bins, int bin)
{
    uint total = 0;
    UNROLL
    for (int i = 0; i < COPIES; i++)
        total += bins[bin * COPIES + (bin * COPIES / 32 + i) % COPIES]; // each from another bank
    return total;
}

INLINE void count_quad(local uint *bins, uint4 quad, int x, int4 area)
{
    const uint words[4] = {quad.x, quad.y, quad.z, quad.w};
    const int copy = get_local_id(0) % COPIES;
    if (x >= area.x && x + QUAD_PIXELS <= area.z) {
        UNROLL
        for (int i = 0; i < QUAD_PIXELS; i++)
            add_to(bins, bin_of(word_pixel(words[i / WORD_PIXELS], i % WORD_PIXELS, 0)), copy, 1);
    } else {
        UNROLL
        for (int i = 0; i < QUAD_PIXELS; i++)
            if (x + i >= area.x && x + i < area.z)
                add_to(bins, bin_of(word_pixel(words[i / WORD_PIXELS], i % WORD_PIXELS, 0)), copy,
                       1);
    }
}

// `area` is left, top, right and bottom. A work-item has four loads in flight.
INLINE void count_area(local uint *bins, Plane source, int4 area)
{
    const uint first = area.x / QUAD_PIXELS,
               across = (area.z + QUAD_PIXELS - 1) / QUAD_PIXELS - first;
    const uint count = across * (area.w - area.y);
    for (uint next = get_local_id(0); next < count; next += 4 * GROUP) {
        uint4 quads[4];
        int lefts[4];
        UNROLL
        for (int i = 0; i < 4; i++) {
            const uint index = LEAST(next + i * GROUP, count - 1);
            lefts[i] = (first + index % across) * QUAD_PIXELS;
            quads[i] = *(const global uint4 *)&PIXEL_AT(source, lefts[i], area.y + index / across);
        }
        UNROLL
        for (int i = 0; i < 4; i++)
            if (next + i * GROUP < count)
                count_quad(bins, quads[i], lefts[i], area);
    }
}

#endif

// Reflected about the last pixel, again and again if need be.
INLINE int reflected(int position, int size)
{
    const int period = MOST(2 * size - 2, 1), phase = position % period;
    return phase < size ? phase : period - phase;
}

INLINE void count_reflected(BINS_SPACE uint *bins, Plane source, int4 area)
{
    const int across = area.z - area.x;
    for (int i = get_local_id(0); across > 0 && i < across * (area.w - area.y); i += GROUP) {
        const int x = reflected(area.x + i % across, source.width);
        add_to(bins, bin_of(PIXEL_AT(source, x, reflected(area.y + i / across, source.height))), 0,
               1);
    }
}

KERNEL(GROUP, 1)
count(INPUT(source), INPUT(borders), OUTPUT(counts), OUTPUT(to_clear), Tiling tiling, int first_row)
{
    BINS_SPACE uint bins[BINS * COPIES];
    const Plane source = PLANE(source);
    const int item = get_local_id(0), tile = get_global_id(1), slice = get_group_id(0);
    for (int i = item; i < BINS * COPIES; i += GROUP)
        bins[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const int4 borders = HAS_BORDERS ? *(const global int4 *)PLANE(borders).start : (int4)0;
    const int2 corner =
        tiling.corner + (int2)(tile % tiling.across, tile / tiling.across) * tiling.tile;
    const int2 from = corner + borders.xy, to = corner + tiling.tile - borders.zw;
    const int rows = (to.y - from.y + (int)get_num_groups(0) - 1) / (int)get_num_groups(0);
    const int top = LEAST(from.y + slice * rows, to.y), bottom = LEAST(top + rows, to.y);
    // The part within the plane ends here.
    const int right = CLAMP(source.width, from.x, to.x), low = CLAMP(source.height, top, bottom);
    if (right > from.x)
        count_area(bins, source, (int4)(from.x, top, right, low));
    count_reflected(bins, source, (int4)(right, top, to.x, low));
    count_reflected(bins, source, (int4)(from.x, low, to.x, bottom));
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int bin = item; bin < BINS; bin += GROUP) {
        const uint total = total_of(bins, bin);
        if (total)
            atomic_add((global uint *)row_at(PLANE(counts), first_row + tile) + bin, total);
        if (slice == 0)
            ((global uint *)row_at(PLANE(to_clear), first_row + tile))[bin] = 0;
    }
}
