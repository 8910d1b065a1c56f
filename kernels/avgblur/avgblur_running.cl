// Running sums down the columns. Along a row, a window's sum is then the difference of two prefix
// sums, which is right even where they wrap around.
//
//   COLUMN_SUM  the type that holds a column's sum
//   GROUP_SUM   the type that holds a window's

// The rows of the window around `y` that lie in the plane; x and y: its first and last. The edge
// rows count z and w times more.
INLINE int4 window_rows(Plane plane, int y, int radius)
{
    const int first = MOST(y - radius, 0), last = LEAST(y + radius, plane.height - 1);
    return (int4)(first, last, first - (y - radius), y + radius - last);
}

#if WIDE

// Tiny windows, whose sums fit 16 bits, go 32 to a vector and add their columns directly.
#ifdef TINY_RADIUS
#define SUMS 32
#else
#define SUMS REALS
#endif
typedef VECTOR(COLUMN_SUM, SUMS) column_sums;
typedef VECTOR(GROUP_SUM, SUMS) window_sums;
typedef window_sums UNALIGNED unaligned_sums;
typedef VECTOR(pixel, SUMS) samples;

#define SAMPLES(row, x) TO(column_sums, *(const global samples *)((row) + (x)*PIXEL_BYTES))

INLINE void start_columns(global COLUMN_SUM *columns, Plane source, int y, int radius)
{
    const int4 rows = window_rows(source, y, radius);
    for (int x = 0; x < source.width; x += SUMS)
        *(global column_sums *)(columns + x) =
            SAMPLES(row_at(source, 0), x) * (COLUMN_SUM)rows.z +
            SAMPLES(row_at(source, source.height - 1), x) * (COLUMN_SUM)rows.w;
    for (int row = rows.x; row <= rows.y; row++)
        for (int x = 0; x < source.width; x += SUMS)
            *(global column_sums *)(columns + x) += SAMPLES(row_at(source, row), x);
}

#ifdef TINY_RADIUS

INLINE void average_row(global uchar *target, global COLUMN_SUM *columns, global GROUP_SUM *prefix,
                        int width, int radius, int area)
{
    UNROLL
    for (int i = 1; i <= TINY_RADIUS; i++) {
        columns[-i] = columns[0];
        columns[width - 1 + i] = columns[width - 1];
    }
    for (int x = 0; x < width; x += SUMS) {
        window_sums sum = (ushort)(TINY_AREA / 2);
        UNROLL
        for (int i = -TINY_RADIUS; i <= TINY_RADIUS; i++)
            sum += *(const global unaligned_sums *)(columns + x + i);

        *(global samples *)(target + x * PIXEL_BYTES) = TO(samples, sum / (ushort)TINY_AREA);
    }
}

#else

#define SHIFTED(v, n)                                                                              \
    __builtin_shufflevector((window_sums)0, v, 16 - n, 17 - n, 18 - n, 19 - n, 20 - n, 21 - n,     \
                            22 - n, 23 - n, 24 - n, 25 - n, 26 - n, 27 - n, 28 - n, 29 - n,        \
                            30 - n, 31 - n)

INLINE void average_row(global uchar *target, global COLUMN_SUM *columns, global GROUP_SUM *prefix,
                        int width, int radius, int area)
{
    window_sums carry = 0;
    for (int x = 0; x < width; x += SUMS) {
        window_sums sums = TO(window_sums, *(const global column_sums *)(columns + x));
        sums += SHIFTED(sums, 1);
        sums += SHIFTED(sums, 2);
        sums += SHIFTED(sums, 4);
        sums += SHIFTED(sums, 8);
        *(global window_sums *)(prefix + x) = sums + carry;
        carry += sums.sf;
    }
    const GROUP_SUM first = columns[0], last = columns[width - 1], all = prefix[width - 1];
    for (int i = 0; i <= radius; i++) {
        prefix[-1 - i] = -i * first;
        prefix[width + i] = all + (i + 1) * last;
    }
    for (int x = 0; x < width; x += SUMS) {
        const window_sums sum = *(const global unaligned_sums *)(prefix + x + radius) -
                                *(const global unaligned_sums *)(prefix + x - radius - 1);
        store_pixels(target, x, MEAN(sum, area));
    }
}

#endif

// A work-item takes `band` whole rows, and two rows of `lines` with `margin` entries at each end.
KERNEL(1, 1)
average(INPUT(source), OUTPUT(target), OUTPUT(lines), int2 radius, int area, int band, int margin)
{
    const Plane source = PLANE(source);
    const int item = get_global_id(1), top = item * band;
    global COLUMN_SUM *columns = (global COLUMN_SUM *)row_at(PLANE(lines), 2 * item) + margin;
    global GROUP_SUM *prefix = (global GROUP_SUM *)row_at(PLANE(lines), 2 * item + 1) + margin;
    start_columns(columns, source, top, radius.y);
    for (int y = top; y < LEAST(top + band, source.height); y++) {
        average_row(row_at(PLANE(target), y), columns, prefix, source.width, radius.x, area);
        const global uchar *entering = nearest_row(source, y + radius.y + 1);
        const global uchar *leaving = nearest_row(source, y - radius.y);
        for (int x = 0; x < source.width; x += SUMS)
            *(global column_sums *)(columns + x) += SAMPLES(entering, x) - SAMPLES(leaving, x);
    }
}

#else

// Four columns. Where their sums have 16 bits, two share a register.
#if COLUMN_BYTES == 2
typedef uint2 four_sums;
#else
typedef uint4 four_sums;
#endif

INLINE four_sums four_samples(const global uchar *row, uint index)
{
#if PIXEL_BYTES == 1
    const uint word = ((const global uint *)row)[index];
    const uint2 pairs = (uint2)(permute(word, 0, 0x4140), permute(word, 0, 0x4342));
#else
    const uint2 pairs = ((const global uint2 *)row)[index];
#endif
#if COLUMN_BYTES == 2
    return pairs;
#else
    return (uint4)(pairs.x & 0xffff, pairs.x >> 16, pairs.y & 0xffff, pairs.y >> 16);
#endif
}

// A work-item takes four columns of `band` rows, which is a multiple of eight.
KERNEL(64, 1) sum_columns(INPUT(source), OUTPUT(sums), int radius, int band)
{
    const Plane source = PLANE(source);
    const uint index = get_global_id(0);
    const int top = get_global_id(1) * band;
    if (4 * index >= source.width)
        return;
    const int4 rows = window_rows(source, top, radius);
    four_sums sum = four_samples(row_at(source, 0), index) * (uint)rows.z +
                    four_samples(row_at(source, source.height - 1), index) * (uint)rows.w;
    // In batches and without branches, so that many loads are in flight.
    for (int y = rows.x; y <= rows.y; y += 16) {
        UNROLL
        for (int i = 0; i < 16; i++)
            sum +=
                four_samples(row_at(source, LEAST(y + i, rows.y)), index) * (uint)(y + i <= rows.y);
    }
    for (int y = top; y < LEAST(top + band, source.height); y += 8) {
        four_sums changes[8];
        UNROLL
        for (int i = 0; i < 8; i++)
            changes[i] = four_samples(nearest_row(source, y + i + radius + 1), index) -
                         four_samples(nearest_row(source, y + i - radius), index);
        UNROLL
        for (int i = 0; i < 8; i++) {
            if (y + i < source.height)
                ((global four_sums *)row_at(PLANE(sums), y + i))[index] = sum;
            sum += changes[i];
        }
    }
}

// An entry is left out after every 32, so that work-items 16 apart meet no bank conflict.
#define SPACED(index) ((index) + (index) / 32)

// A work-group takes a stretch of one row: 16 columns a work-item, less `margin` at each end.
KERNEL(GROUP, 1) average_rows(INPUT(sums), OUTPUT(target), int radius, int area, int margin)
{
    const Plane target = PLANE(target);
    local GROUP_SUM prefix[SPACED(16 * GROUP)], scratch[GROUP_SCRATCH];
    const uint item = get_local_id(0);
    const int stretch = 16 * GROUP - 2 * margin, left = get_group_id(0) * stretch;
    const int y = get_global_id(1), x = left - margin + 16 * item;
    const global COLUMN_SUM *columns = (const global COLUMN_SUM *)row_at(PLANE(sums), y);

    uint words[4 * COLUMN_BYTES];
    const int nearest = CLAMP(x, 0, (target.width - 1) / 16 * 16);
    UNROLL
    for (int i = 0; i < COLUMN_BYTES; i++) {
        const uint4 quad = ((const global uint4 *)(columns + nearest))[i];
        words[4 * i] = quad.x, words[4 * i + 1] = quad.y, words[4 * i + 2] = quad.z,
                  words[4 * i + 3] = quad.w;
    }
    const COLUMN_SUM edge = columns[x < 0 ? 0 : target.width - 1];
    const int inside = x < 0 ? 0 : target.width - x;
    GROUP_SUM running[16], total = 0;
    UNROLL
    for (int i = 0; i < 16; i++) {
        const COLUMN_SUM column = words[i * COLUMN_BYTES / 4] >> i * COLUMN_BYTES % 4 * 8;
        running[i] = total += i < inside ? column : edge;
    }
    const GROUP_SUM before = sum_before(total, scratch);
    UNROLL
    for (int i = 0; i < 16; i++)
        prefix[SPACED(16 * item) + i] = before + running[i];
    barrier(CLK_LOCAL_MEM_FENCE);

    global pixel *row = &PIXEL_AT(target, left, y);
    const int count = LEAST(stretch, target.width - left);
    const local GROUP_SUM *ends = prefix + SPACED(item + margin + radius);
    const local GROUP_SUM *starts = prefix + SPACED(item + margin - radius - 1);
    UNROLL
    for (int i = 0; i < 16 * GROUP; i += GROUP)
        if (i + (int)item < count)
            row[i + item] = MEAN(ends[SPACED(i)] - starts[SPACED(i)], area);
}

#endif
