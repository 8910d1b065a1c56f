// Panels side by side along the bottom of the frame, each with BARS bars.

#define BARS 256

// A work-group takes one histogram, and gives each column of its panel as a share of the tallest.
KERNEL(GROUP, 1) measure_bars(INPUT(counts), OUTPUT(shares))
{
    local uint bars[BARS], tallest;
    const Plane shares = PLANE(shares);
    const global uint *counts = (const global uint *)row_at(PLANE(counts), get_global_id(1));
    if (get_local_id(0) == 0)
        tallest = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bar = get_local_id(0); bar < BARS; bar += GROUP) {
        uint sum = 0;
        for (int i = 0; i < BINS / BARS; i++)
            sum += counts[bar * (BINS / BARS) + i];
        atomic_max(&tallest, bars[bar] = sum);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // A narrow panel shows the tallest of the bars that share a column.
    for (int x = get_local_id(0); x < shares.width; x += GROUP) {
        uint most = 0;
        for (int bar = x * BARS / shares.width; bar * shares.width < (x + 1) * BARS; bar++)
            most = MOST(most, bars[bar]);
        ((global float *)row_at(shares, get_global_id(1)))[x] = (float)most / tallest;
    }
}

// `source` and `target` are one panel's part of a plane. Bars get `ink`, and the rest moves three
// quarters of the way to `paper`.
PIXEL_KERNEL draw_panel(INPUT(source), INPUT(shares), OUTPUT(target), int row, int ink, int paper)
{
    const Plane source = PLANE(source);
    const global float *shares = (const global float *)row_at(PLANE(shares), row);
    EACH_PIXEL (source, x, y) {
        // Chroma is only made pale: its ink is its paper.
        const bool is_bar = ink != paper && source.height - 1 - y < shares[x] * source.height;
        const int behind = (PIXEL_AT(source, x, y) + 3 * paper + 2) / 4;
        PIXEL_AT(PLANE(target), x, y) = is_bar ? ink : behind;
    }
}
