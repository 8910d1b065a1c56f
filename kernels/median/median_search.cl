// Finds each window's level from counts that slide with it, at a cost that hardly depends on its
// size. A window has at most 255 * 255 pixels, so counts have 16 bits.

#if WIDE

// After Perreault and Hebert. Each column has a histogram of BINS coarse bins, and one of BINS fine
// bins within each of those. A window's gains one column and loses one at each step; of its fine
// ones, only the one in use is kept up to date. All are cumulative, so one comparison searches
// them.
#define COLUMNS (STRIP + 2 * 127)
#define BINS (SORTED || DEPTH == 8 ? 16 : 32)

typedef VECTOR(uchar, BINS) Column;
typedef VECTOR(ushort, BINS) Window;

typedef struct {
    Column coarse[COLUMNS], fine[BINS][COLUMNS];
} Columns;

#define EIGHT_ONES 1, 1, 1, 1, 1, 1, 1, 1
constant uchar steps[64] = {[32] = EIGHT_ONES, EIGHT_ONES, EIGHT_ONES, EIGHT_ONES};

// What one pixel in `bin` adds to a cumulative histogram.
INLINE Column from_bin(uint bin)
{
    typedef Column UNALIGNED unaligned;
    return *(const constant unaligned *)(steps + 32 - bin);
}

INLINE void count(Columns *columns, int x, uint stored, uchar change)
{
    const uint level = valid(stored);
    columns->coarse[x] += from_bin(level / BINS) * change;
    columns->fine[level / BINS][x] += from_bin(level % BINS) * change;
}

INLINE Window sum_columns(const Column *columns, int count)
{
    Window sum = 0;
    for (int x = 0; x < count; x++)
        sum += TO(Window, columns[x]);
    return sum;
}

// Moves a window of `width` columns on by one, so that it starts at `x`.
INLINE Window slide(Window window, const Column *columns, int x, int width)
{
    return window + (TO(Window, columns[x + width - 1]) - TO(Window, columns[x - 1]));
}

// The bin that holds the rank; which becomes the rank within it.
INLINE int find_bin(Window totals, int *rank)
{
    typedef VECTOR(char, BINS) Truths;
    const Truths passed = TO(Truths, totals <= (ushort)*rank);
#if BINS == 16
    const int bin = __builtin_popcount(true_bits(passed));
#else
    const int bin = __builtin_popcount(true_bits(passed.lo) | true_bits(passed.hi) << 16);
#endif
    const Window before[2] = {0, totals};
    *rank -= ((const ushort *)before)[BINS - 1 + bin];
    return bin;
}

INLINE void search_row(Patch patch, Search search, const Columns *columns, int left, int count,
                       int y)
{
    const int width = 2 * search.radius_x + 1;
    Window coarse = sum_columns(columns->coarse, width), fine = 0, parked[BINS];
    int parked_at[BINS], in_use = 0;
    for (int bin = 0; bin < BINS; bin++)
        parked_at[bin] = -width;
    for (int x = 0; x < count; x++) {
        if (x)
            coarse = slide(coarse, columns->coarse, x, width);
        int rank = search.rank;
        const int bin = find_bin(coarse, &rank);
        if (x && bin == in_use) {
            fine = slide(fine, columns->fine[in_use], x, width);
        } else {
            parked[in_use] = fine;
            parked_at[in_use] = x ? x - 1 : -width;
            in_use = bin;
            if (2 * (x - parked_at[bin]) > width) {
                fine = sum_columns(columns->fine[bin] + x, width);
            } else {
                fine = parked[bin];
                for (int next = parked_at[bin] + 1; next <= x; next++)
                    fine = slide(fine, columns->fine[bin], next, width);
            }
        }
        const int level = BINS * in_use + find_bin(fine, &rank);
        write_result(patch, search, left + x, y, level, rank);
    }
}

// A work-item takes STRIP columns of one band.
KERNEL(1, 1) search_levels(SEARCH_PARAMETERS)
{
    const Patch patch = FIND_PATCH(get_global_id(1) / search.bands);
    const int left = get_global_id(0) * STRIP, top = get_global_id(1) % search.bands * search.band;
    const int width = LEAST(STRIP, patch.size.x - left), all = width + 2 * search.radius_x;
    if (width <= 0 || top >= patch.size.y)
        return;
    Columns columns = {0};
    int sources[COLUMNS];
    for (int x = 0; x < all; x++)
        sources[x] = level_column(patch, left + x - search.radius_x);
    for (int y = top - search.radius_y; y <= top + search.radius_y; y++)
        for (int x = 0; x < all; x++)
            count(&columns, x, level_row(patch, y)[sources[x]], 1);

    for (int y = top; y < LEAST(top + search.band, patch.size.y); y++) {
        search_row(patch, search, &columns, left, width, y);
        const global Level *entering = level_row(patch, y + search.radius_y + 1);
        const global Level *leaving = level_row(patch, y - search.radius_y);
        for (int x = 0; x < all; x++) {
            const uint gained = entering[sources[x]], lost = leaving[sources[x]];
            count(&columns, x, gained, 1);
            count(&columns, x, lost, -1);
        }
    }
}

#else

// A work-group takes 32 columns down one band. A window's histogram is the sum of up to three: of
// the columns that all 32 windows share, of those that four neighbours share, and of the rest. So a
// work-item keeps at most 17 columns up to date. A histogram has 256 fine bins and 16 coarse ones,
// two to a word.
#define FINE_WORDS 128
#define WORDS (FINE_WORDS + 8)
#define SLOTS 7
#define SPAN(tier) ((tier) == 0 ? 1 : (tier) == 1 ? 4 : 32)
#define COPIES(tier) (32 / SPAN(tier))
#define START(tier) (WORDS * ((tier) == 0 ? 0 : (tier) == 1 ? 32 : 40))
#define SLOTS_OF(tier) ((tier) == 0 ? 3 : SLOTS)
#define EACH_SLOT(tier, slot)                                                                      \
    UNROLL                                                                                         \
    for (int tier = 0; tier < TIERS; tier++)                                                       \
        UNROLL                                                                                     \
    for (int slot = 0; slot < SLOTS_OF(tier); slot++)

INLINE local uint *word_of(local uint *words, int tier, uint word)
{
    return words + START(tier) + word * COPIES(tier) + (uint)get_local_id(0) / SPAN(tier);
}

// The column, from the work-group's first, that this work-item counts in a slot; or INT_MIN.
INLINE int slot_column(int tier, int slot, int radius)
{
    const int item = get_local_id(0), span = SPAN(tier), own = item & -span;
    const int index = item - own + slot * span, first = own + span - 1 - radius;
    if (tier == TIERS - 1)
        return first + index <= own + radius ? first + index : INT_MIN;
    const int parent = item & -SPAN(tier + 1), to_the_left = parent + SPAN(tier + 1) - own - span;
    return index < to_the_left ? first + index : parent + radius + 1 + index - to_the_left;
}

INLINE void count(local uint *words, int tier, uint bin, uint change)
{
    atomic_add(word_of(words, tier, bin / 2), change << bin % 2 * 16);
}

// The bin, among the 16 from `first_word`, that holds the rank; which becomes the rank within it.
INLINE int find_bin(local uint *words, int first_word, int *rank)
{
    int bin = 0, passed = 0, sum = 0;
    uint found = 0;
    UNROLL
    for (int i = 0; i < 8; i++) {
        uint pair = 0;
        UNROLL
        for (int tier = 0; tier < TIERS; tier++)
            pair += *word_of(words, tier, first_word + i);
        if (sum <= *rank) {
            bin = 2 * i;
            passed = sum;
            found = pair;
        }
        sum += pair * 0x10001 >> 16;
    }
    const int low = found & 0xffff, is_high = *rank - passed >= low;
    *rank -= passed + (is_high ? low : 0);
    return bin + is_high;
}

KERNEL(32, 1) search_levels(SEARCH_PARAMETERS)
{
    local uint words[START(TIERS - 1) + WORDS * COPIES(TIERS - 1)];
    const Patch patch = FIND_PATCH((int)get_global_id(1) / search.bands);
    const int left = get_group_id(0) * 32, x = get_global_id(0);
    const int top = (int)get_global_id(1) % search.bands * search.band;
    const int bottom = left < patch.size.x ? LEAST(top + search.band, patch.size.y) : 0;
    for (int i = get_local_id(0); i < sizeof words / sizeof *words; i += 32)
        words[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    // A slot without a column still loads one, so that no load waits for a branch.
    int columns[TIERS][SLOTS];
    bool used[TIERS][SLOTS];
    uint gained[TIERS][SLOTS], lost[TIERS][SLOTS];
    EACH_SLOT (tier, slot) {
        const int column = slot_column(tier, slot, search.radius_x);
        used[tier][slot] = column != INT_MIN;
        columns[tier][slot] = level_column(patch, used[tier][slot] ? left + column : left);
    }
    for (int y = top - search.radius_y; y <= top + search.radius_y && top < bottom; y++) {
        EACH_SLOT (tier, slot)
            gained[tier][slot] = level_row(patch, y)[columns[tier][slot]];
        EACH_SLOT (tier, slot) {
            if (used[tier][slot]) {
                count(words, tier, gained[tier][slot], 1);
                count(words, tier, 256 + gained[tier][slot] / 16, 1);
            }
        }
    }

    for (int y = top; y < bottom; y++) {
        EACH_SLOT (tier, slot) {
            gained[tier][slot] = level_row(patch, y + search.radius_y + 1)[columns[tier][slot]];
            lost[tier][slot] = level_row(patch, y - search.radius_y)[columns[tier][slot]];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        int rank = search.rank;
        const int coarse = find_bin(words, FINE_WORDS, &rank);
        const int level = 16 * coarse + find_bin(words, 8 * coarse, &rank);
        if (x < patch.size.x)
            write_result(patch, search, x, y, level, rank);
        barrier(CLK_LOCAL_MEM_FENCE);

        // Where nothing changes nothing is counted: flat areas would queue up on one word.
        EACH_SLOT (tier, slot) {
            const uint in = gained[tier][slot], out = lost[tier][slot];
            if (used[tier][slot] && in != out) {
                count(words, tier, in, 1);
                count(words, tier, out, -1);
            }
            if (used[tier][slot] && in / 16 != out / 16) {
                count(words, tier, 256 + in / 16, 1);
                count(words, tier, 256 + out / 16, -1);
            }
        }
    }
}

#endif
