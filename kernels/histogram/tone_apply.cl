// Tone curves, from tone_curve.cl, at work on pixels. Above 12 bits a curve runs straight between
// its knots, so that it does not posterise.

#define BIN_CODES ((PIXEL_MAX + 1) / BINS)

INLINE float between(float a, float b, float share)
{
    return a + (b - a) * share;
}

INLINE float share_of_bin(uint code)
{
    // The last knot stands for white, which is one code short of it.
    return (code % BIN_CODES + (code == PIXEL_MAX)) * (1.0f / BIN_CODES);
}

INLINE int rounded(float value)
{
    return as_int(value + MANTISSA_ONE);
}

INLINE int through_curve(Plane table, uint code)
{
    const global pixel *knots = &PIXEL_AT(table, valid(code) / BIN_CODES, 0);
    if (BIN_CODES == 1)
        return knots[0];
#if WIDE
    typedef uint UNALIGNED pair; // one gather for both
    const uint both = *(const global pair *)knots;
#else
    const uint both = knots[0] | (uint)knots[1] << 16;
#endif
    return rounded(between((int)(both & 0xffff), (int)(both >> 16), share_of_bin(valid(code))));
}

#if !WIDE

// Launched as a PIXEL_KERNEL, but a work-item takes eight pixels of one row, for wider loads.
PIXEL_KERNEL apply_curve(INPUT(source), INPUT(table), OUTPUT(target))
{
    const Plane source = PLANE(source);
    const int x = get_group_id(0) * 128 + get_local_id(0) % 16 * 8;
    const int y = get_group_id(1) * EACH_ROWS + get_local_id(0) / 16;
    if (x >= source.width || y >= source.height)
        return;
    union {
        uint2 pairs[PIXEL_BYTES];
        uint each[2 * PIXEL_BYTES];
    } words;
    int results[8];
    UNROLL
    for (int i = 0; i < PIXEL_BYTES; i++)
        words.pairs[i] = ((const global uint2 *)&PIXEL_AT(source, x, y))[i];
    UNROLL
    for (int i = 0; i < 8; i++)
        results[i] = through_curve(PLANE(table),
                                   word_pixel(words.each[i / WORD_PIXELS], i % WORD_PIXELS, 0));
    store_eight(row_at(PLANE(target), y), x, results);
}

#elif DEPTH == 8 && defined(__AVX512BW__)

// The whole table fits four registers, as 128 pairs of entries.
PIXEL_KERNEL apply_curve(INPUT(source), INPUT(table), OUTPUT(target))
{
    typedef VECTOR(short, 32) words;
    typedef VECTOR(uchar, 32) bytes;
    const Plane source = PLANE(source);
    words pairs[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        pairs[i] = __builtin_astype(((const global lanes *)PLANE(table).start)[i], words);
    const int top = get_global_id(1) * EACH_ROWS;
    for (int y = top; y < LEAST(top + EACH_ROWS, source.height); y++) {
        for (int x = 0; x < source.width; x += 32) {
            const words codes = TO(words, *(const global bytes *)&PIXEL_AT(source, x, y));
            const words low = __builtin_ia32_vpermi2varhi512(pairs[0], codes >> 1, pairs[1]);
            const words high = __builtin_ia32_vpermi2varhi512(pairs[2], codes >> 1, pairs[3]);
            const words pair = codes < (short)128 ? low : high;
            *(global bytes *)&PIXEL_AT(PLANE(target), x, y) =
                TO(bytes, (codes & (short)1) != (short)0 ? pair >> 8 : pair);
        }
    }
}

#else

PIXEL_KERNEL apply_curve(INPUT(source), INPUT(table), OUTPUT(target))
{
    const Plane source = PLANE(source);
    EACH_PIXEL (source, x, y)
        PIXEL_AT(PLANE(target), x, y) = through_curve(PLANE(table), PIXEL_AT(source, x, y));
}

#endif

// A knot of the four curves around a cell, blended for a place in it.
INLINE float blend_knot(const global uint *words, int knot, float across, float down)
{
#if PIXEL_BYTES == 1
    const uint upper = words[knot], lower = upper >> 16, mask = 0xff;
#else
    const ulong corners = ((const global ulong *)words)[knot];
    const uint upper = corners, lower = corners >> 32, mask = 0xffff;
#endif
    return between(between((int)(upper & mask), (int)(upper >> 8 * PIXEL_BYTES & mask), across),
                   between((int)(lower & mask), (int)(lower >> 8 * PIXEL_BYTES & mask), across),
                   down);
}

PIXEL_KERNEL blend_curves(INPUT(source), INPUT(tables), OUTPUT(target), int2 grid, float2 per_pixel)
{
    const Plane source = PLANE(source), tables = PLANE(tables);
    const int cell_knots = tables.pitch / (4 * PIXEL_BYTES);
    EACH_PIXEL (source, x, y) {
        const float across = x * per_pixel.x + 0.5f, down = y * per_pixel.y + 0.5f;
        const int cell_x = (int)across, cell_y = (int)down;
        const global uint *words = (const global uint *)row_at(tables, cell_y * (grid.x + 1));
        const uint code = valid(PIXEL_AT(source, x, y));
        const int knot = cell_x * cell_knots + code / BIN_CODES;
        float result = blend_knot(words, knot, across - cell_x, down - cell_y);
        if (BIN_CODES > 1)
            result = between(result, blend_knot(words, knot + 1, across - cell_x, down - cell_y),
                             share_of_bin(code));
        PIXEL_AT(PLANE(target), x, y) = rounded(result);
    }
}

// A bent curve would shift hues if each channel took it. So the greatest takes it, and all three
// are scaled alike, which clips nothing.
PIXEL_KERNEL find_brightness(INPUT(green), INPUT(blue), INPUT(red), OUTPUT(target))
{
    const Plane target = PLANE(target);
    EACH_PIXEL (target, x, y) {
        const pixel g = PIXEL_AT(PLANE(green), x, y), b = PIXEL_AT(PLANE(blue), x, y);
        const pixel r = PIXEL_AT(PLANE(red), x, y);
        PIXEL_AT(target, x, y) = MOST(MOST(g, b), r);
    }
}

INLINE int scaled(pixel value, pixel before, pixel after, float gain)
{
    return value < before ? rounded(value * gain) : after;
}

PIXEL_KERNEL scale_channels(INPUT(green), INPUT(blue), INPUT(red), INPUT(after), OUTPUT(new_green),
                            OUTPUT(new_blue), OUTPUT(new_red))
{
    const Plane brightness = PLANE(after);
    EACH_PIXEL (brightness, x, y) {
        const pixel g = PIXEL_AT(PLANE(green), x, y), b = PIXEL_AT(PLANE(blue), x, y);
        const pixel r = PIXEL_AT(PLANE(red), x, y), before = MOST(MOST(g, b), r);
        const pixel after = PIXEL_AT(brightness, x, y);
        const float gain = (float)after / MOST(before, (pixel)1);
        PIXEL_AT(PLANE(new_green), x, y) = scaled(g, before, after, gain);
        PIXEL_AT(PLANE(new_blue), x, y) = scaled(b, before, after, gain);
        PIXEL_AT(PLANE(new_red), x, y) = scaled(r, before, after, gain);
    }
}
