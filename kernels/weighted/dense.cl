// A tile's sums stay in registers while its input rows pass, each read once for all the output rows
// that it reaches. `weight_bits` comes from dense.c; each entry weighs TAPS neighbouring pixels.

#define WINDOW_ROWS (2 * RADIUS_Y + 1)
#define INPUT_ROWS (TILE_ROWS + 2 * RADIUS_Y)
#define STEPS ((2 * RADIUS_X + TAPS) / TAPS)
#define COLUMNS (WIDE ? 1 : 8) // of a tile, in vectors

// Unrolled, weights become immediates and zeros vanish; but large windows would compile slowly.
#define IS_UNROLLED (WINDOW_ROWS * STEPS * MATRICES <= (WIDE ? 18 : 28))
#if IS_UNROLLED
#define UNROLL_ROWS UNROLL
#else
#define UNROLL_ROWS _Pragma("unroll 1")
#endif

INLINE number add_weighed(number sum, number taps, uint bits)
{
#if TAPS == 1 && WHOLE
    return sum + taps * bits;
#elif TAPS == 1
    return bits ? fma(taps, (reals)as_float(bits), sum) : sum;
#elif WIDE && defined(__AVX512BW__)
    typedef VECTOR(short, 32) halves;
    return sum + as_uint16(__builtin_ia32_pmaddwd512(__builtin_astype(taps, halves),
                                                     __builtin_astype((naturals)bits, halves)));
#elif WIDE && defined(__AVX2__)
    const short16 weights = as_short16((uint8)bits);
    return sum + (naturals)(as_uint8(__builtin_ia32_pmaddwd256(as_short16(taps.lo), weights)),
                            as_uint8(__builtin_ia32_pmaddwd256(as_short16(taps.hi), weights)));
#elif WIDE
    return sum + (taps & 0xffff) * (uint)(short)bits + (taps >> 16) * (uint)(short)(bits >> 16);
#else
    return add_dot(sum, taps, bits);
#endif
}

// `taps[x]` starts at pixel x - RADIUS_X of input row `row`.
INLINE void add_row(number sums[][COLUMNS][MATRICES], const number *taps, int row)
{
    UNROLL
    for (int y = 0; y < TILE_ROWS; y++) {
        if (row < y || row - y >= WINDOW_ROWS)
            continue;
        UNROLL
        for (int i = 0; i < MATRICES * STEPS; i++) {
            const int matrix = i / STEPS, step = i % STEPS;
            const uint bits = weight_bits[(matrix * WINDOW_ROWS + row - y) * STEPS + step];
            UNROLL
            for (int x = 0; x < COLUMNS; x++)
                sums[y][x][matrix] = add_weighed(sums[y][x][matrix], taps[x + step * TAPS], bits);
        }
    }
}

#if WIDE

INLINE void sum_tile(Plane target, int x, int top, const uintptr_t *starts, int offset,
                     float2 knobs)
{
    number sums[TILE_ROWS][COLUMNS][MATRICES] = {0};
    UNROLL_ROWS
    for (int row = 0; row < INPUT_ROWS; row++) {
        number taps[STEPS * TAPS];
        UNROLL
        for (int i = 0; i < STEPS * TAPS; i += TAPS) {
            taps[i] = load_numbers(starts[row], offset + i - RADIUS_X);
#if TAPS == 2
            if (i < 2 * RADIUS_X)
                taps[i] |= load_numbers(starts[row], offset + i + 1 - RADIUS_X) << 16;
#endif
        }
        add_row(sums, taps, row);
    }
    UNROLL
    for (int y = 0; y < TILE_ROWS; y++)
        if (top + y < target.height)
            store_pixels(row_at(target, top + y), x, finish(sums[y][0], 0, knobs));
}

// A work-item takes ITEM_ROWS whole rows.
KERNEL(1, 1) dense(INPUT(source), OUTPUT(target), float2 knobs)
{
    const Plane source = PLANE(source);
    const int first = get_global_id(1) * ITEM_ROWS;
    for (int top = first; top < LEAST(first + ITEM_ROWS, source.height); top += TILE_ROWS) {
        const global pixel *rows[INPUT_ROWS];
        for (int y = 0; y < INPUT_ROWS; y++)
            rows[y] = (const global pixel *)nearest_row(source, top + y - RADIUS_Y);
        for (int left = 0; left < source.width; left += LANES) {
            lanes lines[INPUT_ROWS][4];
            uintptr_t starts[INPUT_ROWS];
            find_windows(starts, lines, rows, INPUT_ROWS, left, RADIUS_X, source.width);
            for (int x = left; x < LEAST(left + LANES, source.width); x += REALS)
                sum_tile(PLANE(target), x, top, starts, x - left, knobs);
        }
    }
}

#else

// Rows that are loaded together: all of them, if they fit the registers.
#define BATCH (IS_UNROLLED && INPUT_ROWS * WORDS <= 72 ? INPUT_ROWS : 2)

// The TAPS pixels from `x`.
INLINE number taps_at(const uint *words, int x)
{
#if TAPS == 1
    return word_number(words[x / WORD_PIXELS], x % WORD_PIXELS);
#else
    return word_at(words, x);
#endif
}

// A work-item takes 8 by TILE_ROWS pixels.
KERNEL(32, 4) dense(INPUT(source), OUTPUT(target), float2 knobs)
{
    const Plane source = PLANE(source), target = PLANE(target);
    const int left = get_global_id(0) * COLUMNS, top = get_global_id(1) * TILE_ROWS;
    if (left >= source.width || top >= source.height)
        return;

    number sums[TILE_ROWS][COLUMNS][MATRICES] = {0};
    UNROLL_ROWS
    for (int first = 0; first < INPUT_ROWS; first += BATCH) {
        uint words[BATCH][WORDS];
        load_window(words, source, left, top + first - RADIUS_Y, BATCH);
        UNROLL
        for (int row = 0; row < BATCH; row++) {
            number taps[COLUMNS + (STEPS - 1) * TAPS];
            UNROLL
            for (int x = 0; x < COLUMNS + (STEPS - 1) * TAPS; x++)
                taps[x] = taps_at(words[row], MARGIN - RADIUS_X + x);
            add_row(sums, taps, first + row);
        }
    }
    UNROLL
    for (int y = 0; y < TILE_ROWS; y++) {
        int results[COLUMNS];
        UNROLL
        for (int x = 0; x < COLUMNS; x++)
            results[x] = finish(sums[y][x], 0, knobs);
        if (top + y < source.height)
            store_eight(row_at(target, top + y), left, results);
    }
}

#endif
