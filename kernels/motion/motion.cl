// Block matching, one level of a pyramid at a time. A block tries the vectors of the four nearest
// on the coarser level, and then steps downhill. In a guided search, the finest level takes no
// steps, which would follow the noise, but leans towards where the block lies in the guide.

// Blocks are compared with some of their surroundings, so that dust and noise mislead them less.
#define WINDOW 16
#define MOST_VECTOR 500 // beyond the search's reach; it fits a short in any unit
#define FIRST_STRIDE 2  // between the vectors that the coarsest level starts from
#define STEP_PRICE 24   // a vector changes only for this much, plus a share of the difference
#define MOST_LEAN 0.75f

#if WIDE
typedef uchar16 UNALIGNED WindowRow;

INLINE WindowRow window_row(const global uchar *start)
{
    return *(const global WindowRow *)start;
}

INLINE int difference(const WindowRow *window, const global uchar *other, int pitch)
{
#ifdef __SSE2__
    long2 sums = 0;
    UNROLL
    for (int y = 0; y < WINDOW; y++)
        sums += as_long2(__builtin_ia32_psadbw128(as_char16(window[y]),
                                                  as_char16(window_row(other + y * pitch))));
    return sums.x + sums.y;
#else
    ushort16 sums = 0;
    for (int y = 0; y < WINDOW; y++)
        sums += convert_ushort16(abs_diff(window[y], window_row(other + y * pitch)));
    const ushort4 quarters = sums.lo.lo + sums.lo.hi + sums.hi.lo + sums.hi.hi;
    return quarters.x + quarters.y + quarters.z + quarters.w;
#endif
}
#else
typedef uint4 WindowRow;

INLINE WindowRow window_row(const global uchar *start)
{
    const uint skew = (uintptr_t)start % 4, selector = 0x3210 + 0x1111 * skew;
    const global uint *words = (const global uint *)(start - skew);
    return (uint4)(permute(words[0], words[1], selector), permute(words[1], words[2], selector),
                   permute(words[2], words[3], selector), permute(words[3], words[4], selector));
}

INLINE uint add_differences(uint a, uint b, uint sum)
{
#if PTX
    __asm__("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
#else
    const uchar4 each = abs_diff(as_uchar4(a), as_uchar4(b));
    return sum + each.x + each.y + each.z + each.w;
#endif
}

INLINE int difference(const WindowRow *window, const global uchar *other, int pitch)
{
    uint left = 0, right = 0;
    UNROLL
    for (int y = 0; y < WINDOW; y++) {
        const WindowRow row = window_row(other + y * pitch);
        left = add_differences(window[y].x, row.x, add_differences(window[y].y, row.y, left));
        right = add_differences(window[y].z, row.z, add_differences(window[y].w, row.w, right));
    }
    return left + right;
}
#endif

// A pixel to the left, to the right, up and down.
INLINE int4 differences_around(const WindowRow *window, const global uchar *other, int pitch)
{
    int4 sums = 0;
#pragma unroll 1
    for (int i = 0; i < 4; i++) {
        const int step = i < 2 ? 2 * i - 1 : (2 * i - 5) * pitch;
        sums = (int4)(sums.yzw, difference(window, other + step, pitch));
    }
    return sums;
}

// Where between its neighbours the least of three differences lies.
INLINE int between_pixels(int before, int at, int after)
{
    const float slope = MOST(before, after) - at + STEP_PRICE + at / 24;
    return CLAMP((int)rint(0.5f * SUBPIXELS * (before - after) / MOST(slope, 1.0f)), -SUBPIXELS / 2,
                 SUBPIXELS / 2 - 1);
}

// Moves `whole` towards the lowest point of a parabola through the differences at it and around it.
// There is no threshold, so a small change in them is a small change in the result.
INLINE float2 leaned(int2 whole, int at, int4 around)
{
    const float2 before = convert_float2(around.even), after = convert_float2(around.odd);
    const float2 bend = fmax(before + after - 2.0f * at, 0.0f) + STEP_PRICE + at * (1 / 24.0f);
    const float2 vector =
        convert_float2(whole) + clamp(0.5f * (before - after) / bend, -MOST_LEAN, MOST_LEAN);
    // Very little is mostly an error, which would blur what is at rest.
    return vector * clamp((sqrt(dot(vector, vector)) - 0.1f) * (1 / 0.3f), 0.0f, 1.0f);
}

INLINE int priced(int difference)
{
    return difference + STEP_PRICE + difference / 24;
}

INLINE bool is_same(int2 a, int2 b)
{
    return a.x == b.x && a.y == b.y;
}

// One of the four nearest blocks' on the coarser level, in this level's pixels.
INLINE int2 parent_vector(Plane parents, int column, int row, int which)
{
    const int2 side = (int2)(which & 1 ? column % 2 * 2 - 1 : 0, which & 2 ? row % 2 * 2 - 1 : 0);
    return (fine_vector(parents, column / 2 + side.x, row / 2 + side.y) + 2) >> 2;
}

// One of the eight neighbours of 0.
INLINE int2 around(int which)
{
    which += which > 3;
    return (int2)(which % 3 - 1, which / 3 - 1);
}

CELL_KERNEL match_blocks(INPUT(level), int frame_bytes, SHARED(parents), SHARED(field),
                         int field_bytes, int others, int has_parent, int is_finest,
                         int only_inherits, int is_guided)
{
    const bool leans = is_guided && is_finest;
    const Plane level = PLANE(level);
    EACH_CELL (column, item, field_shape.z, field_shape.w * others) {
        Plane parents = PLANE(parents), field = PLANE(field);
        const int frame = item / field.height, row = item % field.height;
        parents.start += frame * field_bytes;
        field.start += frame * field_bytes;
        const int2 corner = (int2)(column, row) * MOTION_BLOCK;
        const int2 least = MOST(-MOST_OUTSIDE - corner, (int2)(-MOST_VECTOR));
        const int2 most =
            LEAST((int2)(level.width, level.height) + MOST_OUTSIDE - MOTION_BLOCK - corner,
                  (int2)(MOST_VECTOR));
        global short2 *result = (global short2 *)row_at(field, row) + column;
        if (only_inherits) {
            const int2 doubled = 2 * fine_vector(parents, column / 2, row / 2);
            const int units = leans ? GUIDED_SUBPIXELS : SUBPIXELS;
            *result = convert_short2(CLAMP(doubled, least * units, most * units));
            continue;
        }
        const int lead = (WINDOW - MOTION_BLOCK) / 2;
        const global uchar *start = row_at(level, corner.y - lead) + corner.x - lead;
        WindowRow window[WINDOW];
        UNROLL
        for (int y = 0; y < WINDOW; y++)
            window[y] = window_row(start + y * level.pitch);
        start += (frame + 1) * frame_bytes;
#define MOVED_BY(vector) (start + (vector).y * level.pitch + (vector).x)
#define DIFFERENCE_AT(vector) difference(window, MOVED_BY(vector), level.pitch)

        int2 best = 0, first = 0;
        int lowest = INT_MAX / 2;
        for (int i = 0, last = has_parent ? 4 : 8; i <= last; i++) {
            int2 vector = 0;
            if (i < last)
                vector =
                    has_parent ? parent_vector(parents, column, row, i) : around(i) * FIRST_STRIDE;
            vector = CLAMP(vector, least, most);
            if (i == 0)
                first = vector;
            else if (is_same(vector, first) || is_same(vector, best))
                continue;
            const int sum = DIFFERENCE_AT(vector);
            // Rest wins a tie, but in a guided search noise alone would often stop a block.
            const bool is_free = i == last && !(is_guided && has_parent);
            if ((is_free ? sum : priced(sum)) < lowest)
                best = vector, lowest = sum;
        }

        int2 fraction = 0;
        for (int steps = is_finest ? 2 : 4; steps >= 0 && !(leans && has_parent); steps--) {
            const int4 sums = differences_around(window, MOVED_BY(best), level.pitch);
            fraction = (int2)(between_pixels(sums.x, lowest, sums.y),
                              between_pixels(sums.z, lowest, sums.w));
            if (!steps)
                break;
            // A slanting valley has no way down along either axis.
            const int2 slant = (int2)(sums.x < sums.y ? -1 : 1, sums.z < sums.w ? -1 : 1);
            const int across = LEAST(sums.x, sums.y), down = LEAST(sums.z, sums.w);
            const int both = is_finest ? INT_MAX : DIFFERENCE_AT(best + slant);
            const int sum = LEAST(both, LEAST(across, down));
            const int2 next = best + (sum == across ? (int2)(slant.x, 0)
                                      : sum == down ? (int2)(0, slant.y)
                                                    : slant);
            const int for_noise = is_guided ? sum / 12 : 0;
            if (priced(sum) + for_noise >= lowest || !is_same(next, CLAMP(next, least, most)))
                break;
            best = next, lowest = sum;
        }
        if (leans) {
            start += frame_bytes;
            const float2 vector = leaned(best, DIFFERENCE_AT(best),
                                         differences_around(window, MOVED_BY(best), level.pitch));
            *result = convert_short2(rint(vector * GUIDED_SUBPIXELS));
            continue;
        }
        best = best * SUBPIXELS + fraction;
        // So little is mostly an error, which would blur what is at rest.
        if (best.x * best.x + best.y * best.y <= 5)
            best = 0;
        *result = (short2)(best.x, best.y);
    }
}
