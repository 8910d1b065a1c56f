// Panels side by side along the bottom of the frame, each with BARS bars.

#define BARS 256

// A work-group takes one histogram, and gives each bar as a share of the tallest.
KERNEL(GROUP, 1) measure_bars(INPUT(counts), OUTPUT(bars))
{
    local uint tallest;
    const global uint *counts = (const global uint *)row_at(PLANE(counts), get_global_id(1));
    uint own[BARS / GROUP] = {0}, most = 0;
    if (get_local_id(0) == 0)
        tallest = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < BINS / GROUP; i++)
        own[i / (BINS / BARS)] += counts[get_local_id(0) * (BINS / GROUP) + i];
    for (int i = 0; i < BARS / GROUP; i++)
        most = MOST(most, own[i]);
    atomic_max(&tallest, most);
    barrier(CLK_LOCAL_MEM_FENCE);
    global float *bars = (global float *)row_at(PLANE(bars), get_global_id(1));
    for (int i = 0; i < BARS / GROUP; i++)
        bars[get_local_id(0) * (BARS / GROUP) + i] = (float)own[i] / tallest;
}

// `source` and `target` are one panel's part of a plane. Bars get `ink`, and the rest moves three
// quarters of the way to `paper`.
PIXEL_KERNEL draw_panel(INPUT(source), INPUT(bars), OUTPUT(target), int row, int ink, int paper)
{
    const Plane source = PLANE(source);
    const global float *bars = (const global float *)row_at(PLANE(bars), row);
    EACH_PIXEL (source, x, y) {
        // A narrow panel shows the tallest of the bars that share a column.
        const int first = x * BARS / source.width, last = ((x + 1) * BARS - 1) / source.width;
        float share = 0;
        for (int bar = first; bar <= last; bar++)
            share = MOST(share, bars[bar]);
        const bool is_bar = source.height - 1 - y < share * source.height;
        PIXEL_AT(PLANE(target), x, y) = is_bar ? ink : (PIXEL_AT(source, x, y) + 3 * paper + 2) / 4;
    }
}
