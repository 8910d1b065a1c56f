// Whatever a picture holds at frequencies that the blur would have emptied is not of that blur:
// grain, a codec's errors, a caption added later, or parts that are sharp already. The inverse
// would magnify it all alike, so it all counts as noise. Flat areas alone cannot tell, since a
// codec leaves them clean. So every cell is probed, along two pairs of rows and two pairs of
// columns.

INLINE float pixel_real(const global uchar *row, int x)
{
    return as_float(((const global pixel *)row)[x] | as_uint(MANTISSA_ONE)) - MANTISSA_ONE;
}

// From `at` along an axis: REALS pixels, and those on the next line.
INLINE void load_lines(reals *one, reals *other, Plane source, int2 at, int axis)
{
    if (axis == ACROSS) {
        *one = load_nearest(nearest_row(source, at.y), at.x, source.width);
        *other = load_nearest(nearest_row(source, at.y + 1), at.x, source.width);
        return;
    }
    const int x = LEAST(at.x, source.width - 1), next = LEAST(x + 1, source.width - 1);
#if WIDE
    if (at.y >= 0 && at.y + REALS <= source.height && next > x) {
        typedef VECTOR(pixel, 2) UNALIGNED pair;
        const global uchar *start = row_at(source, at.y) + x * PIXEL_BYTES;
        typedef VECTOR(pixel, 2 * REALS) column;
        column pairs;
        UNROLL
        for (int i = 0; i < REALS; i++, start += source.pitch) {
            const pair both = *(const global pair *)start;
            pairs[2 * i] = both.x;
            pairs[2 * i + 1] = both.y;
        }
        *one = TO(reals, TO(wholes, pairs.even));
        *other = TO(reals, TO(wholes, pairs.odd));
        return;
    }
#endif
    for (int i = 0; i < REALS; i++) {
        ((float *)one)[i] = pixel_real(nearest_row(source, at.y + i), x);
        ((float *)other)[i] = pixel_real(nearest_row(source, at.y + i), next);
    }
}

INLINE float4 add_lanes(const reals *sums)
{
#if WIDE
    const float16 ab = (float16)(sums[0].lo, sums[1].lo) + (float16)(sums[0].hi, sums[1].hi);
    const float16 cd = (float16)(sums[2].lo, sums[3].lo) + (float16)(sums[2].hi, sums[3].hi);
    const float16 fours = (float16)(ab.even, cd.even) + (float16)(ab.odd, cd.odd);
    const float8 twos = fours.even + fours.odd;
    return twos.even + twos.odd;
#else
    return (float4)(sums[0], sums[1], sums[2], sums[3]);
#endif
}

// Twice the square of each probe's response.
INLINE float4 probe_lines(Plane source, int2 centre, int axis, const global Design *design)
{
    const int count = design->probe_taps[axis];
    const int2 step = (int2)(axis == ACROSS, axis == DOWN);
    reals sums[PROBES] = {0};
    for (int done = 0; done < count; done += PROBE_RUN) {
        UNROLL
        for (int i = 0; i < PROBE_RUN; i += REALS) {
            reals one, other;
            load_lines(&one, &other, source, centre + step * (done + i - count / 2), axis);
            UNROLL
            for (int probe = 0; probe < PROBES; probe++)
                sums[probe] += (probe == PROBE_FINEST ? one - other : one + other) *
                               *(const global reals *)&design->probes[axis][probe][done + i];
        }
    }
    const float4 responses = add_lanes(sums);
    return responses * responses;
}

// A cell gets the variance at the blur's limit, at the grid's limit, and at the picture's own
// frequencies.
KERNEL(WIDE ? 1 : 64, 1)
measure_cells(INPUTS(sources), OUTPUTS(cells), int count, int lumas, INPUT(designs))
{
    const Plane source = PLANE_OF(sources, BATCH_INDEX(count));
    const Plane cells = PLANE_OF(cells, BATCH_INDEX(count));
    const global Design *design = design_of(PLANE(designs), BATCH_INDEX(count), lumas);
    const int2 quarter = CELL / 4 * (int2)(design->strides[ACROSS], design->strides[DOWN]);
    const int y = BATCH_ROW(count);
    for (int x = get_global_id(0); x < cells.width / 4 && y < cells.height;
         x += get_global_size(0)) {
        float4 sum = 0;
        for (int line = 0; line < 2; line++) {
            // Staggered, so that no place in a codec's grid of blocks goes unseen.
            const int2 cell = (int2)(x, y), along = 2 + 2 * line - (cell.yx & 1);
            const int beside = 1 + 2 * line;
            sum +=
                probe_lines(source, (4 * cell + (int2)(along.x, beside)) * quarter, ACROSS, design);
            sum +=
                probe_lines(source, (4 * cell + (int2)(beside, along.y)) * quarter, DOWN, design);
        }
        ((global float4 *)row_at(cells, y))[x] =
            (float4)(sum.x + sum.y, sum.zw, 0) * (1 / (8.0f * LEVEL * LEVEL));
    }
}
