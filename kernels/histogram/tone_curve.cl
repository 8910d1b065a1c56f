// A work-group makes one tile's curve. A curve has BINS + 1 knots: knot k is for the last code of
// bin k - 1. A row of the state holds the knots, and then the share of the pixels up to each.

// Pixels that move further than this share of all codes, on average, mean a cut.
#define CUT 0.08f

#if WIDE
#define GPU_UNROLL
#else
#define GPU_UNROLL UNROLL
#endif

#define OWN_KNOT(i) ((int)get_local_id(0) + (i)*GROUP)

INLINE void store_knots(global pixel *table, int step, const pixel *own)
{
    GPU_UNROLL
    for (int i = 0; i <= SHARE; i++)
        if (OWN_KNOT(i) <= BINS)
            table[OWN_KNOT(i) * step] = own[i];
}

// Writes a tile's curve where it is one of the four corners of a cell. A cell at the frame's edge
// has the same tile at two or four of them.
INLINE void store_in_cells(Plane tables, int2 grid, const pixel *own)
{
    const int2 tile = (int2)((uint)get_global_id(1) % grid.x, (uint)get_global_id(1) / grid.x);
    for (uint y = tile.y ? 2 * tile.y + 1 : 0; y <= 2 * tile.y + 2 + (tile.y == grid.y - 1); y++) {
        for (uint x = tile.x ? 2 * tile.x + 1 : 0; x <= 2 * tile.x + 2 + (tile.x == grid.x - 1);
             x++)
            store_knots(&PIXEL_AT(tables, y % 2 * 2 + x % 2, y / 2 * (grid.x + 1) + x / 2), 4, own);
    }
}

// This work-item's share of the counts. Pixels beyond black and white count as black and white.
INLINE void load_counts(uint *own, const global uint *counts, int2 range, local uint *scratch)
{
    const int2 ends = range / BIN_CODES;
    uint darker = 0, brighter = 0;
    for (int i = 0; i < SHARE; i++) {
        own[i] = counts[OWN_BIN(i)];
        darker += OWN_BIN(i) < ends.x ? own[i] : 0;
        brighter += OWN_BIN(i) > ends.y ? own[i] : 0;
    }
    darker = sum_all(darker, scratch);
    brighter = sum_all(brighter, scratch);
    for (int i = 0; i < SHARE; i++) {
        own[i] = OWN_BIN(i) < ends.x || OWN_BIN(i) > ends.y ? 0 : own[i];
        own[i] += (OWN_BIN(i) == ends.x ? darker : 0) + (OWN_BIN(i) == ends.y ? brighter : 0);
    }
}

KERNEL(GROUP, 1)
make_curve(INPUT(counts), INPUT(before), OUTPUT(state), OUTPUT(tables), int2 grid, int2 range,
           float4 knobs, float keep)
{
    local uint up_to[BINS], scratch[GROUP_SCRATCH];
    const int tile = get_global_id(1);
    uint own[SHARE], sum = 0;
    load_counts(own, (const global uint *)row_at(PLANE(counts), tile), range, scratch);
#ifdef ADJUSTS_COUNTS
    adjust_counts(own, range, knobs, scratch);
#endif
    for (int i = 0; i < SHARE; i++)
        own[i] = sum += own[i];
    sum = sum_before(sum, scratch);
    for (int i = 0; i < SHARE; i++)
        up_to[OWN_BIN(i)] = sum + own[i];
    barrier(CLK_LOCAL_MEM_FENCE);

    const Totals totals = {up_to, up_to[BINS - 1], range.x, range.y};
    const global float *before = (const global float *)row_at(PLANE(before), tile);
    global float *state = (global float *)row_at(PLANE(state), tile);
    // Unconditional loads, all ahead of their use: one work-group cannot hide their latency.
    float moved = 0, old_knots[SHARE + 1];
    GPU_UNROLL
    for (int i = 0; i <= SHARE; i++) {
        const int knot = LEAST(OWN_KNOT(i), BINS);
        old_knots[i] = before[keep > 0 ? knot : 0];
        const float share = (float)pixels_up_to(totals, knot - 1) * (1.0f / totals.all);
        moved += fabs(share - before[keep > 0 ? BINS + 1 + knot : 0]);
    }
    const bool is_cut =
        sum_all(keep > 0 ? (uint)(moved * 0x1p16f) : 0, scratch) > CUT * BINS * 0x1p16f;

    const float4 surveyed = survey(totals, knobs);
    pixel knots[SHARE + 1];
    GPU_UNROLL
    for (int i = 0; i <= SHARE; i++) {
        const int knot = OWN_KNOT(i);
        if (knot > BINS)
            break;
        float code = curve_at(totals, surveyed, knot - 1, knot * BIN_CODES - 1);
        code = CLAMP(code, totals.black, totals.white);
        if (keep > 0 && !is_cut)
            code += (old_knots[i] - code) * keep;
        state[knot] = code;
        state[BINS + 1 + knot] = (float)pixels_up_to(totals, knot - 1) * (1.0f / totals.all);
        knots[i] = as_int(code + MANTISSA_ONE);
    }
    if (grid.x * grid.y == 1)
        store_knots((global pixel *)PLANE(tables).start, 1, knots);
    else
        store_in_cells(PLANE(tables), grid, knots);
}
