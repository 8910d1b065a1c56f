// For the GPU traversals in which a work-item takes eight pixels of a few rows: those pixels with
// RADIUS_X more on each side, as words.
#if !WIDE

#define MARGIN ((RADIUS_X + WORD_PIXELS - 1) / WORD_PIXELS * WORD_PIXELS)
#define WORDS ((8 + 2 * MARGIN) / WORD_PIXELS)

// `words[y]` starts at column left - MARGIN of row top + y.
INLINE void load_window(uint words[][WORDS], Plane source, int left, int top, int rows)
{
    // Away from the sides, loads are wider and share one address a row.
    if (left >= MARGIN && left + 8 + MARGIN <= source.width) {
        UNROLL
        for (int y = 0; y < rows; y++) {
            const global uint *centre =
                (const global uint *)(nearest_row(source, top + y) + left * PIXEL_BYTES);
            UNROLL
            for (int i = 0; i < WORDS; i++) {
                const int index = i - MARGIN / WORD_PIXELS, pair = index & ~1;
                if (pair < -MARGIN / WORD_PIXELS || pair + 2 > WORDS - MARGIN / WORD_PIXELS) {
                    words[y][i] = centre[index];
                } else {
                    const uint2 both = *(const global uint2 *)(centre + pair);
                    words[y][i] = index == pair ? both.x : both.y;
                }
            }
        }
        return;
    }
    UNROLL
    for (int i = 0; i < WORDS; i++) {
        const WordColumn column = word_column(left - MARGIN + i * WORD_PIXELS, source.width);
        UNROLL
        for (int y = 0; y < rows; y++)
            words[y][i] = load_word(nearest_row(source, top + y), column);
    }
}

// The word that starts at pixel `x` of such a row. Past the row's last pixel it holds rubbish.
INLINE uint word_at(const uint *words, int x)
{
    const int index = x / WORD_PIXELS, shift = x % WORD_PIXELS;
    const uint next = words[LEAST(index + 1, WORDS - 1)];
    return shift ? permute(words[index], next, 0x3210 + 0x1111 * PIXEL_BYTES * shift)
                 : words[index];
}

// Adds the word's pixels, each times the signed byte at its index in `weights`.
INLINE uint add_dot(uint sum, uint word, uint weights)
{
#if PTX >= 61 && PIXEL_BYTES == 1
    __asm__("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(word), "r"(weights));
#elif PTX >= 61
    __asm__("dp2a.lo.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(word), "r"(weights));
#else
    UNROLL
    for (int i = 0; i < WORD_PIXELS; i++)
        sum += word_pixel(word, i, 0) * (char)(weights >> 8 * i);
#endif
    return sum;
}

#endif
