// A cut is where most parts of a thumbnail have no likeness nearby in the one before.

#define LEVEL (1 << (DEPTH - 8))
#define SAMPLES 4 // along each side of a thumbnail's pixel
#define PART 8
#define PARTS (WIDTH / PART * HEIGHT / PART)
#define SHIFTS (2 * REACH + 1)
#define THUMB_ROWS (HEIGHT + 2 * REACH)
#define GROUP (WIDE ? 1 : 256)
#define MOST_FLICKER 1.3f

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

INLINE float8 part_row(Plane thumbs, int part, int x, int y)
{
    x += REACH + part % (WIDTH / PART) * PART;
    y += REACH + part / (WIDTH / PART) * PART;
    return vload8(0, (const global float *)row_at(thumbs, y) + x);
}

INLINE float mean_of(float8 sums)
{
    const float4 four = sums.lo + sums.hi;
    return (four.x + four.y + four.z + four.w) / (PART * PART);
}

// Its mean, and how far its pixels lie from that.
INLINE float2 describe_part(Plane thumbs, int part, int top)
{
    float8 sums = 0, distances = 0;
    for (int y = 0; y < PART; y++)
        sums += part_row(thumbs, part, 0, top + y);
    const float mean = mean_of(sums);
    for (int y = 0; y < PART; y++)
        distances += DISTANCE(part_row(thumbs, part, 0, top + y), mean);
    return (float2)(mean, mean_of(distances));
}

KERNEL(GROUP, 1) find_cut(INPUT(thumbs), OUTPUT(link))
{
    local float2 parts[2][PARTS];
    local int misfits[PARTS]; // positive floats, which are in the order of their bits
    const Plane thumbs = PLANE(thumbs);
    const int item = get_local_id(0);
    for (int i = item; i < 2 * PARTS; i += GROUP)
        parts[i / PARTS][i % PARTS] = describe_part(thumbs, i % PARTS, i / PARTS * THUMB_ROWS);
    for (int i = item; i < PARTS; i += GROUP)
        misfits[i] = INT_MAX;
    barrier(CLK_LOCAL_MEM_FENCE);

    float2 totals = 1;
    for (int i = 0; i < PARTS; i++)
        totals += (float2)(parts[0][i].x, parts[1][i].x);
    const float gain = CLAMP(totals.y / totals.x, 1 / MOST_FLICKER, MOST_FLICKER);
    for (int i = item; i < PARTS * SHIFTS * SHIFTS; i += GROUP) {
        const int part = i % PARTS, dx = i / PARTS % SHIFTS - REACH,
                  dy = i / PARTS / SHIFTS - REACH;
        float8 sums = 0;
        UNROLL
        for (int y = 0; y < PART; y++) {
            const float8 change = part_row(thumbs, part, 0, THUMB_ROWS + y) -
                                  gain * part_row(thumbs, part, dx, y + dy);
            sums += MOST(change, -change);
        }
        const int misfit = as_int(mean_of(sums)) & INT_MAX;
        if (WIDE)
            misfits[part] = LEAST(misfits[part], misfit);
        else
            atomic_min(&misfits[part], misfit);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (item == 0) {
        // Flat parts that stay as they were, such as borders, have no vote.
        int changed = 0, kept = 0;
        for (int i = 0; i < PARTS; i++) {
            const float detail = (parts[0][i].y + parts[1][i].y) / 2;
            const bool has_changed = as_float(misfits[i]) > 3 + 0.7f * detail;
            changed += has_changed;
            kept += !has_changed && detail > 2;
        }
        *(global int2 *)PLANE(link).start = (int2)(0, changed > kept && changed >= PARTS / 8);
    }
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
        largest = MOST(largest, MOST(cells, -cells));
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
