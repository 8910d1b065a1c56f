// A GPU's traversal. A recursion that forgets soon runs as separate tiles, all at once, each of
// which warms up on the pixels above it and to its left. One that does not runs exactly, as strips
// that hand their last columns on from launch to launch.
#include "iir.h"

extern const char iir_wavefront_cl[];

static const ProgramSource source = {"iir", {batch_cl, iir_common_cl, iir_wavefront_cl}, NULL};

enum {
    RUN = 8, // columns of a work-item
    LARGEST_GROUP = 256,
    EDGE_GROUP = 256,
    STRIP_GROUP = 128,
    STRIP_STEPS = 128,
};

_Static_assert(LONGEST_MEMORY <= LARGEST_GROUP * RUN * 3 / 4,
               "a tile must have columns that count");

static const Kernel *wavefront_kernel(Pass *pass, const Sweeps *sweeps, const char *entry,
                                      int group, int steps)
{
    return pass_kernel(pass, &source, NULL, entry,
                       "%s -DRUN=%d -DGROUP=%d -DSTRIP_STEPS=%d -DEDGE_GROUP=%d", sweeps->options,
                       RUN, group, steps, EDGE_GROUP);
}

static void run_tiles(Pass *pass, const Sweeps *sweeps)
{
    const int idle = divide_up(sweeps->warm_up[0], RUN);
    int group = 32;
    while (group < LARGEST_GROUP && group < 2 * idle)
        group *= 2;
    const int tile_columns = (group - idle) * RUN;
    // As few tiles as keep the device busy, since each has to warm up.
    int across = 0;
    int64_t area = 0;
    for (int i = 0; i < sweeps->input->count; i++) {
        const PlaneShape *shape = &sweeps->input->shapes[i];
        across = FFMAX(across, divide_up(shape->width, tile_columns));
        area += (int64_t)divide_up(shape->width, tile_columns) * shape->height;
    }
    const int wanted = pass_compute_units(pass) * FFMAX(160 / group, 1);
    // The planes' last tiles are not full, and must not make a second round.
    const int rows = (int)(area * (sweeps->count / sweeps->input->count) * 8 / 7 / wanted) + 1;
    const cl_int4 tile = {
        {idle, sweeps->warm_up[1], tile_columns, FFMAX(rows, (sweeps->warm_up[1] + group) / 10)}};
    pass_launch(pass, wavefront_kernel(pass, sweeps, "sweep_tiles", group, 0), across * group,
                sweeps->count * divide_up(sweeps->extent.s[1], tile.s[3]),
                ARGS(ARG_BATCH(sweeps->input), ARG_BATCH(sweeps->target), ARG(sweeps->count),
                     sweeps->weights, ARG(tile)));
}

static int strip_count(const Sweeps *sweeps)
{
    return divide_up(sweeps->extent.s[0], STRIP_GROUP * RUN);
}

static int strip_steps(const Sweeps *sweeps)
{
    return (strip_count(sweeps) - 1) * (STRIP_STEPS + STRIP_GROUP) + sweeps->extent.s[1] +
           STRIP_GROUP;
}

static void run_strips(Pass *pass, const Recursion *recursion, const Sweeps *sweeps)
{
    const int height = sweeps->extent.s[1];
    const int strips = strip_count(sweeps);
    const int order = FFMAX(recursion->a.columns - 1, 1);
    const int pending = FFMAX(recursion->a.rows, recursion->b.rows);
    const int bits = 8 * sweeps->number_bytes;
    const Plane tops = pass_scratch(pass, strips * STRIP_GROUP * RUN, sweeps->count, bits);
    const Plane seams = pass_scratch(pass, order * height, sweeps->count * (strips + 1), bits);
    const Plane paused =
        pass_scratch(pass, STRIP_GROUP * (pending * RUN + order), sweeps->count * strips, bits);
    pass_launch(pass, wavefront_kernel(pass, sweeps, "trace_edges", STRIP_GROUP, STRIP_STEPS),
                2 * EDGE_GROUP, sweeps->count,
                ARGS(ARG_BATCH(sweeps->input), ARG_BATCH(sweeps->target), sweeps->weights,
                     ARG_PLANE(&tops), ARG_PLANE(&seams), ARG(strips)));
    const Kernel *kernel = wavefront_kernel(pass, sweeps, "sweep_strips", STRIP_GROUP, STRIP_STEPS);
    for (int step = 0; step < strip_steps(sweeps); step += STRIP_STEPS)
        pass_launch(pass, kernel, strips * STRIP_GROUP, sweeps->count,
                    ARGS(ARG_BATCH(sweeps->input), ARG_BATCH(sweeps->target), sweeps->weights,
                         ARG_PLANE(&tops), ARG_PLANE(&seams), ARG_PLANE(&paused), ARG(step)));
}

void sweep_wavefront(Pass *pass, const Recursion *recursion, const Sweeps *sweeps)
{
    const int warm_up = FFMAX(sweeps->warm_up[0], sweeps->warm_up[1]);
    if (warm_up < LONGEST_MEMORY && warm_up * 3 / 2 < strip_steps(sweeps))
        run_tiles(pass, sweeps);
    else
        run_strips(pass, recursion, sweeps);
}
