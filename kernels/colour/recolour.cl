// Takes a frame in blocks: one sample of each chroma plane, and the luma that shares them. New luma
// comes from the block's chroma, and new chroma from its mean luma. The filter's text defines
//
//     Local look_up(Plane table, const Recolouring *setup, int left, float y, int field)
//         What holds for the SPAN pixels from `left` on. `Local` is its own type.
//     Colour recolour(Colour samples, const Recolouring *setup, Local here, reals share)
//         The new samples, which are then clamped. The block lies `share` of the way along its
//         span.

#define ACROSS (1 << SHIFT_X)
#define DOWN (1 << SHIFT_Y)
#define IS_OWN_MEAN (ACROSS * DOWN == 1)

// In both traversals, `values[(i << shift) + k]` is sample k of block i in a run.
#if WIDE

INLINE void load_run(reals *values, const global pixel *start, int shift)
{
    const int bytes = PIXEL_BYTES << shift;
    const naturals blocks = bytes == 1   ? TO(naturals, *(const global uchar16 *)start)
                            : bytes == 2 ? TO(naturals, *(const global ushort16 *)start)
                                         : *(const global naturals *)start;
    UNROLL
    for (int k = 0; k < 1 << shift; k++)
        values[k] = TO(reals, as_wholes(blocks >> 8 * PIXEL_BYTES * k & (pixel)-1));
}

INLINE void store_run(global pixel *start, const wholes *values, int shift)
{
    const int bytes = PIXEL_BYTES << shift;
    wholes blocks = 0;
    UNROLL
    for (int k = 0; k < 1 << shift; k++)
        blocks |= (values[k] & (pixel)-1) << 8 * PIXEL_BYTES * k;
    if (bytes == 1)
        *(global uchar16 *)start = TO(uchar16, blocks);
    else if (bytes == 2)
        *(global ushort16 *)start = TO(ushort16, blocks);
    else
        *(global wholes *)start = blocks;
}

#else

INLINE void load_run(reals *values, const global pixel *start, int shift)
{
    const int count = RUN << shift;
    UNROLL
    for (int first = 0; first < count; first += 4 * WORD_PIXELS) {
        const uint4 quad = count < 4 * WORD_PIXELS ? (*(const global uint2 *)start).xyxy
                                                   : *(const global uint4 *)(start + first);
        const uint words[4] = {quad.x, quad.y, quad.z, quad.w};
        UNROLL
        for (int i = 0; i < LEAST(count, 4 * WORD_PIXELS); i++)
            values[first + i] = word_real(words[i / WORD_PIXELS], i % WORD_PIXELS);
    }
}

INLINE void store_run(global pixel *start, const wholes *values, int shift)
{
    const int count = RUN << shift;
    if (count < 4 * WORD_PIXELS)
        store_eight((global uchar *)start, 0, values);
    UNROLL
    for (int first = 0; first + 4 * WORD_PIXELS <= count; first += 4 * WORD_PIXELS)
        *(global uint4 *)(start + first) = pack_quad(values + first);
}

#endif

INLINE wholes to_pixel(reals value)
{
    return round_pixel(PTX ? saturate(value * (1.0f / PIXEL_MAX)) * PIXEL_MAX : clamp_reals(value));
}

// Beyond the bottom, the last row of the same field if it has any.
INLINE int nearest_in_field(Plane plane, int y, int is_interlaced)
{
    const int last = plane.height - 1;
    return LEAST(y, MOST(last - ((last ^ y) & is_interlaced), 0));
}

// The sum of a block's luma in one row. Beyond the row's end its last pixel goes on.
INLINE reals sum_block(const reals *luma, reals column, int width)
{
    reals value = luma[0], sum = value;
    UNROLL
    for (int k = 1; k < ACROSS; k++) {
        value = column + k < width ? luma[k] : value;
        sum += value;
    }
    return sum;
}

// `x` and `y` are in the chroma planes. All loads come before the first store.
INLINE void recolour_run(const Plane *in, const Plane *out, Plane table, const Recolouring *setup,
                         int x, int y, int is_interlaced)
{
    const int left = x << SHIFT_X, parity = y & is_interlaced, step = 1 + is_interlaced;
    const int top = ((y - parity) << SHIFT_Y) + parity;
    reals luma[DOWN][RUN * ACROSS], b[RUN] = {0}, c[RUN] = {0};
    UNROLL
    for (int row = 0; row < DOWN; row++)
        load_run(luma[row],
                 &PIXEL_AT(in[0], left, nearest_in_field(in[0], top + row * step, is_interlaced)),
                 SHIFT_X);
    if (!IS_GRAY) {
        load_run(b, &PIXEL_AT(in[1], x, nearest_in_field(in[1], y, is_interlaced)), 0);
        load_run(c, &PIXEL_AT(in[2], x, nearest_in_field(in[2], y, is_interlaced)), 0);
    }
    const Local here = look_up(table, setup, left & -SPAN, top + step * (DOWN - 1) * 0.5f, parity);
    const reals lane = TO(reals, LANE_NUMBERS);
    const reals start = (lane * ACROSS + (left & (SPAN - 1))) * (1.0f / SPAN);

    // Block by block, or what its pixels share would fill the registers.
    wholes new_luma[DOWN][RUN * ACROSS], new_b[RUN], new_c[RUN];
    UNROLL
    for (int i = 0; i < RUN; i++) {
        const reals share = start + (i * ACROSS + (ACROSS - 1) * 0.5f) / SPAN;
        Colour samples = {0, b[i], c[i]};
        reals sum = 0;
        UNROLL
        for (int k = 0; k < DOWN * ACROSS && !IS_OWN_MEAN; k++) {
            samples.a = luma[k / ACROSS][i * ACROSS + k % ACROSS];
            new_luma[k / ACROSS][i * ACROSS + k % ACROSS] =
                to_pixel(recolour(samples, setup, here, share).a);
        }
        UNROLL
        for (int row = 0; row < DOWN; row++)
            sum += sum_block(luma[row] + i * ACROSS, (lane + i) * ACROSS, in[0].width - left);
        samples.a = sum * (1.0f / (ACROSS * DOWN));
        const Colour result = recolour(samples, setup, here, share);
        if (IS_OWN_MEAN)
            new_luma[0][i] = to_pixel(result.a);
        new_b[i] = to_pixel(result.b);
        new_c[i] = to_pixel(result.c);
    }
    UNROLL
    for (int row = 0; row < DOWN; row++)
        if (top + row * step < in[0].height)
            store_run(&PIXEL_AT(out[0], left, top + row * step), new_luma[row], SHIFT_X);
    if (!IS_GRAY && y < in[1].height) {
        store_run(&PIXEL_AT(out[1], x, y), new_b, 0);
        store_run(&PIXEL_AT(out[2], x, y), new_c, 0);
    }
}

KERNEL(WIDE ? 1 : 32, WIDE ? 8 : 4)
recolour_frame(INPUT(a), INPUT(b), INPUT(c), OUTPUT(new_a), OUTPUT(new_b), OUTPUT(new_c),
               INPUT(table), Recolouring setup, int is_interlaced)
{
    const Plane in[3] = {PLANE(a), PLANE(b), PLANE(c)};
    const Plane out[3] = {PLANE(new_a), PLANE(new_b), PLANE(new_c)};
    const int y = get_global_id(1), first = get_global_id(0) * RUN;
    if (y - (y & is_interlaced) >= in[1].height || first >= in[1].width)
        return;
    for (int x = first; x < (WIDE ? in[1].width : first + RUN); x += RUN * REALS)
        recolour_run(in, out, PLANE(table), &setup, x, y, is_interlaced);
}
