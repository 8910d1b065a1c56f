// Choosing blocks for their low energy would bias that energy. So a block's DCT is dealt into two
// halves, like the squares of a chessboard: each half chooses the blocks whose other half counts.

#define FEWEST 16 // blocks that count
#define OUTLIER 6 // times the energy of the half that chose it: a line that only one half sees
#define CLIPPED_PIXELS 8 // of a block
#define ROUNDING (1 / 12.0f)
#define LEFT_OUT INFINITY

// For each pixel, its weight in the eight frequencies.
constant float basis[8][8] __attribute__((aligned(32))) = {
    {0.353553f, 0.490393f, 0.461940f, 0.415735f, 0.353553f, 0.277785f, 0.191342f, 0.097545f},
    {0.353553f, 0.415735f, 0.191342f, -0.097545f, -0.353553f, -0.490393f, -0.461940f, -0.277785f},
    {0.353553f, 0.277785f, -0.191342f, -0.490393f, -0.353553f, 0.097545f, 0.461940f, 0.415735f},
    {0.353553f, 0.097545f, -0.461940f, -0.277785f, 0.353553f, 0.415735f, -0.191342f, -0.490393f},
    {0.353553f, -0.097545f, -0.461940f, 0.277785f, 0.353553f, -0.415735f, -0.191342f, 0.490393f},
    {0.353553f, -0.277785f, -0.191342f, 0.490393f, -0.353553f, -0.097545f, 0.461940f, -0.415735f},
    {0.353553f, -0.415735f, 0.191342f, 0.097545f, -0.353553f, 0.490393f, -0.461940f, 0.277785f},
    {0.353553f, -0.490393f, 0.461940f, -0.415735f, 0.353553f, -0.277785f, 0.191342f, -0.097545f},
};

// The coefficients that the even and the odd half have in each band.
#define EVEN_COEFFICIENTS (float3)(16, 12, 3)
#define ODD_COEFFICIENTS (float3)(12, 14, 4)

typedef union {
    float8 all;
    float at[8];
} Row;

// Off the grid of JPEG and MPEG, which flatten some of their own blocks altogether.
INLINE int block_start(int index, int count, int first, int end, int size)
{
    const int centre = first + (2 * index + 1) * (end - first) / (2 * count);
    return CLAMP(CLAMP((centre & ~7) - 4, first, end - 8), 0, size - 8);
}

// The energy in each band, and in all three: first of the even half, then of the odd one.
INLINE float8 band_energies(const Row *pixels)
{
    float diagonals[15] = {0};
    UNROLL
    for (int v = 0; v < 8; v++) {
        Row column_sums = {(float8)0}, row = {(float8)0};
        UNROLL
        for (int y = 0; y < 8; y++)
            column_sums.all += (pixels[y].all - pixels[0].at[0]) * basis[y][v];
        UNROLL
        for (int x = 0; x < 8; x++)
            row.all += column_sums.at[x] * *(constant float8 *)basis[x];
        row.all *= row.all;
        UNROLL
        for (int u = 0; u < 8; u++)
            diagonals[u + v] += row.at[u];
    }
    const float *d = diagonals;
    const float3 even = (float3)(d[8] + d[10] + d[12] + d[14], d[4] + d[6], d[2]);
    const float3 odd = (float3)(d[9] + d[11] + d[13], d[5] + d[7], d[3]);
    return (float8)(even, even.x + even.y + even.z, odd, odd.x + odd.y + odd.z);
}

INLINE float8 measure_block(Plane source, int left, int top, int2 range)
{
    Row block[8];
    int least = PIXEL_MAX, most = 0, at_least = 0, at_most = 0;
    UNROLL
    for (int i = 0; i < 64; i++) {
        const int value = PIXEL_AT(source, left + i % 8, top + i / 8);
        block[i / 8].at[i % 8] = value;
        least = LEAST(least, value);
        most = MOST(most, value);
    }
    UNROLL
    for (int i = 0; i < 64; i++) {
        at_least += block[i / 8].at[i % 8] == least;
        at_most += block[i / 8].at[i % 8] == most;
    }
    const bool is_clipped = (least <= range.x && at_least >= CLIPPED_PIXELS) ||
                            (most >= range.y && at_most >= CLIPPED_PIXELS);
    return is_clipped ? (float8)LEFT_OUT : band_energies(block);
}

KERNEL(WIDE ? 1 : 32, 1)
measure_blocks(INPUT(source), INPUT(borders), int has_borders, OUTPUT(energies), int2 grid,
               int2 range)
{
    const Plane source = PLANE(source);
    const int4 border = has_borders ? *(const global int4 *)PLANE(borders).start : (int4)0;
    const int row = get_global_id(1);
    const int top = block_start(row, grid.y, border.y, source.height - border.w, source.height);
    for (int i = get_global_id(0); i < grid.x; i += get_global_size(0)) {
        const int left = block_start(i, grid.x, border.x, source.width - border.z, source.width);
        ((global float8 *)PLANE(energies).start)[row * grid.x + i] =
            measure_block(source, left, top, range);
    }
}

#define OWN_BLOCKS (MOST_BLOCKS / GROUP)

// How many blocks have an energy below each limit: two for the even half, and two for the odd.
INLINE float4 count_below(const float2 *totals, float4 limits, local float4 *scratch)
{
    int4 count = 0;
    for (int i = 0; i < OWN_BLOCKS; i++)
        count -= totals[i].xxyy < limits;
    return sum_all((float4)(count.x, count.y, count.z, count.w), scratch);
}

// For each half, the energy that `wanted` blocks stay below. The bits of a float rise with it.
INLINE float2 find_limits(const float2 *totals, float wanted, local float4 *scratch)
{
    int2 low = as_int(0x1p-4f);
    for (int step = 81 << 22; step >= 1 << 18; step /= 3) {
        const int4 thirds = low.xxyy + (int4)(step, 2 * step, step, 2 * step) / 3;
        const int4 too_few = count_below(totals, as_float4(thirds), scratch) < wanted;
        low -= (too_few.even + too_few.odd) * (step / 3);
    }
    return as_float2(low + (1 << 18));
}

typedef struct {
    struct {
        int sample;
        float share;
    } at[5];
} Choices;

// A work-group takes one choice.
KERNEL(GROUP, 1) average_flattest(INPUT(energies), int count, Choices choices, OUTPUT(noises))
{
    local float4 scratch[GROUP_SCRATCH];
    const int choice = get_global_id(1);
    const float share = choices.at[choice].share;
    const global float8 *blocks =
        (const global float8 *)row_at(PLANE(energies), choices.at[choice].sample);
    const int item = get_local_id(0);
    float2 totals[OWN_BLOCKS];
    for (int i = 0; i < OWN_BLOCKS; i++)
        totals[i] = i * GROUP + item < count ? blocks[i * GROUP + item].s37 : (float2)LEFT_OUT;

    // A few constant blocks are a caption or a matte; many are a picture without noise.
    const float4 census = count_below(totals, (float4)(FLT_MIN, LEFT_OUT, 0, 0), scratch);
    const float ignored = 3 * census.x < census.y ? census.x : 0;
    const float wanted = LEAST(MOST((census.y - ignored) * share, FEWEST), census.y - ignored);
    const float2 limits = find_limits(totals, ignored + wanted, scratch);

    float4 even = 0, odd = 0; // the sums for each band, and the count
    for (int i = 0; i < OWN_BLOCKS; i++) {
        const float2 total = totals[i];
        const int2 counts = (total.yx < limits.yx) & (total < OUTLIER * limits.yx);
        if (ignored > 0 && total.x == 0)
            continue;
        if (counts.x)
            even += (float4)(blocks[i * GROUP + item].s012, 1);
        if (counts.y)
            odd += (float4)(blocks[i * GROUP + item].s456, 1);
    }
    even = sum_all(even, scratch);
    odd = sum_all(odd, scratch);
    const float3 coefficients = even.w * EVEN_COEFFICIENTS + odd.w * ODD_COEFFICIENTS;
    const float3 variance = (even.xyz + odd.xyz) / fmax(coefficients, 1.0f);
    if (item == 0)
        vstore3(sqrt(fmax(variance, ROUNDING)), 0, (global float *)row_at(PLANE(noises), choice));
}
