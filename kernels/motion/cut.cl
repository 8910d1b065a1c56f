// A cut is where most parts of a thumbnail have no likeness nearby in the one before.
//
//   WIDTH, HEIGHT  of a thumbnail, in multiples of PART
//   REACH          how far a part may move within a scene
//   GROUP          the work-items of the group

#define PART 8
#define PARTS (WIDTH / PART * HEIGHT / PART)
#define SHIFTS (2 * REACH + 1)
#define THUMB_COLUMNS (WIDTH + 2 * REACH)
#define THUMB_ROWS (HEIGHT + 2 * REACH)
#define MOST_FLICKER 1.3f

typedef struct {
    // In 8-bit levels: the earlier above the later, each with a margin of REACH.
    float pixels[2 * THUMB_ROWS][THUMB_COLUMNS];
    float2 parts[2][PARTS];
    int misfits[PARTS]; // positive floats, which are in the order of their bits
} Thumbs;

INLINE float8 part_row(const local Thumbs *thumbs, int part, int x, int y)
{
    x += REACH + part % (WIDTH / PART) * PART;
    y += REACH + part / (WIDTH / PART) * PART;
    const local float *row = &thumbs->pixels[y][x];
    return (float8)(row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7]);
}

INLINE float mean_of(float8 sums)
{
    const float4 four = sums.lo + sums.hi;
    return (four.x + four.y + four.z + four.w) / (PART * PART);
}

// Its mean, and how far its pixels lie from that.
INLINE float2 describe_part(const local Thumbs *thumbs, int part, int top)
{
    float8 sums = 0, distances = 0;
    for (int y = 0; y < PART; y++)
        sums += part_row(thumbs, part, 0, top + y);
    const float mean = mean_of(sums);
    for (int y = 0; y < PART; y++)
        distances += DISTANCE(part_row(thumbs, part, 0, top + y), mean);
    return (float2)(mean, mean_of(distances));
}

// All work-items call this, once they have written the pixels.
INLINE bool shows_cut(local Thumbs *thumbs)
{
    const int item = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = item; i < 2 * PARTS; i += GROUP)
        thumbs->parts[i / PARTS][i % PARTS] =
            describe_part(thumbs, i % PARTS, i / PARTS * THUMB_ROWS);
    for (int i = item; i < PARTS; i += GROUP)
        thumbs->misfits[i] = INT_MAX;
    barrier(CLK_LOCAL_MEM_FENCE);

    float2 totals = 1;
    for (int i = 0; i < PARTS; i++)
        totals += (float2)(thumbs->parts[0][i].x, thumbs->parts[1][i].x);
    const float gain = CLAMP(totals.y / totals.x, 1 / MOST_FLICKER, MOST_FLICKER);
    for (int i = item; i < PARTS * SHIFTS * SHIFTS; i += GROUP) {
        const int part = i / (SHIFTS * SHIFTS);
        const int dx = i % SHIFTS - REACH, dy = i / SHIFTS % SHIFTS - REACH;
        float8 sums = 0;
        UNROLL
        for (int y = 0; y < PART; y++) {
            const float8 change = part_row(thumbs, part, 0, THUMB_ROWS + y) -
                                  gain * part_row(thumbs, part, dx, y + dy);
            sums += MOST(change, -change);
        }
        const int misfit = as_int(mean_of(sums)) & INT_MAX;
        if (WIDE)
            thumbs->misfits[part] = LEAST(thumbs->misfits[part], misfit);
        else
            atomic_min(&thumbs->misfits[part], misfit);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // Flat parts that stay as they were, such as borders, have no vote.
    int changed = 0, kept = 0;
    for (int i = 0; i < PARTS; i++) {
        const float detail = (thumbs->parts[0][i].y + thumbs->parts[1][i].y) / 2;
        const bool has_changed = as_float(thumbs->misfits[i]) > 3 + 0.7f * detail;
        changed += has_changed;
        kept += !has_changed && detail > 2;
    }
    return changed > kept && changed >= PARTS / 8;
}
