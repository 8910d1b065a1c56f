// Block matching, one level of a pyramid at a time. A block tries the vectors of the four nearest
// on the coarser level, and then steps downhill.

// Blocks are compared with some of their surroundings, so that dust and noise mislead them less.
#define WINDOW 16
#define MOST_VECTOR 4000
#define STEP_PRICE 24 // a vector changes only for this much, plus a share of the difference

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

// Where between its neighbours the least of three differences lies.
INLINE int between_pixels(int before, int at, int after)
{
    const float slope = MOST(before, after) - at + STEP_PRICE + at / 24;
    return CLAMP((int)rint(0.5f * SUBPIXELS * (before - after) / MOST(slope, 1.0f)), -SUBPIXELS / 2,
                 SUBPIXELS / 2 - 1);
}

CELL_KERNEL match_blocks(INPUT(level), int frame_bytes, SHARED(parents), SHARED(field),
                         int field_bytes, int others, int has_parent, int is_finest)
{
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
        const int lead = (WINDOW - MOTION_BLOCK) / 2;
        const global uchar *start = row_at(level, corner.y - lead) + corner.x - lead;
        WindowRow window[WINDOW];
        UNROLL
        for (int y = 0; y < WINDOW; y++)
            window[y] = window_row(start + y * level.pitch);
        start += (frame + 1) * frame_bytes;
#define DIFFERENCE_AT(vector)                                                                      \
    difference(window, start + (vector).y * level.pitch + (vector).x, level.pitch)

        int2 best = 0, first = 0;
        int lowest = INT_MAX / 2;
        for (int i = has_parent ? 0 : 4; i < 5; i++) {
            const int2 side = (int2)(i & 1 ? column % 2 * 2 - 1 : 0, i & 2 ? row % 2 * 2 - 1 : 0);
            int2 vector = 0;
            if (i < 4)
                vector = (fine_vector(parents, column / 2 + side.x, row / 2 + side.y) + 2) >> 2;
            vector = CLAMP(vector, least, most);
            if (i == 0)
                first = vector;
            else if (has_parent && ((vector.x == first.x && vector.y == first.y) ||
                                    (vector.x == best.x && vector.y == best.y)))
                continue;
            const int sum = DIFFERENCE_AT(vector);
            if (sum + (i < 4 ? STEP_PRICE + sum / 24 : 0) < lowest)
                best = vector, lowest = sum;
        }

        int2 fraction = 0;
        for (int steps = is_finest ? 2 : 4; steps >= 0; steps--) {
            int4 sums = 0; // left, right, up, down
#pragma unroll 1
            for (int i = 0; i < 4; i++) {
                const int2 step = (int2)(i < 2 ? 2 * i - 1 : 0, i < 2 ? 0 : 2 * i - 5);
                sums = (int4)(sums.yzw, DIFFERENCE_AT(best + step));
            }
            fraction = (int2)(between_pixels(sums.x, lowest, sums.y),
                              between_pixels(sums.z, lowest, sums.w));
            const int across = LEAST(sums.x, sums.y), down = LEAST(sums.z, sums.w);
            const int sum = LEAST(across, down);
            const int2 next = best + (across <= down ? (int2)(sums.x < sums.y ? -1 : 1, 0)
                                                     : (int2)(0, sums.z < sums.w ? -1 : 1));
            if (!steps || sum + STEP_PRICE + sum / 24 >= lowest || next.x < least.x ||
                next.y < least.y || next.x > most.x || next.y > most.y)
                break;
            best = next, lowest = sum;
        }
        best = best * SUBPIXELS + fraction;
        // So little is mostly an error, which would blur what is at rest.
        if (best.x * best.x + best.y * best.y <= 5)
            best = 0;
        ((global short2 *)row_at(field, row))[column] = (short2)(best.x, best.y);
    }
}
