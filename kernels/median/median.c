#include "filter.h"
#include "network.h"

extern const char median_network_cl[], median_histogram_cl[];

static const ProgramSource network_source = {"median", median_network_cl, network_write_macro};
static const ProgramSource histogram_source = {"median", median_histogram_cl, NULL};

enum {
    // Larger networks take too long to compile, and overflow a GPU's registers.
    MAX_NETWORK_RADIUS = 5,
    HISTOGRAM_MEMORY = 64 << 20,
};

typedef struct MedianOptions {
    const AVClass *class;
    int radius, planes, radius_v;
    float percentile;
} MedianOptions;

static void run_network(Pass *pass, NetworkShape shape, const Plane *input, const Plane *output)
{
    // A CPU's lanes are neighbouring pixels, so only rows can share work. A GPU's are two tiles.
    const bool wide = pass->context->device->wide;
    shape.tile_width = wide ? 1 : 4;
    shape.tile_height = !wide && shape.radius_x + shape.radius_y == 2 ? 8 : 4;
    const int item_rows = wide ? 32 : shape.tile_height;
    const Kernel *kernel = pass_kernel(
        pass, &network_source, &shape, "median",
        "-DDEPTH=%d -DRADIUS_X=%d -DRADIUS_Y=%d -DRANK=%d -DTILE_ROWS=%d -DITEM_ROWS=%d ",
        FFALIGN(input->depth, 8), shape.radius_x, shape.radius_y, shape.rank, shape.tile_height,
        item_rows);
    pass_launch(pass, kernel, wide ? 1 : divide_up(input->shape.width, 2 * shape.tile_width),
                divide_up(input->shape.height, item_rows),
                ARGS(ARG_PLANE(input), ARG_PLANE(output)));
}

static void run_histogram(Pass *pass, NetworkShape shape, const Plane *input, const Plane *output)
{
    const Device *device = pass->context->device;
    const int fine_bits = input->depth / 2;
    const int bins = (1 << input->depth) + (1 << (input->depth - fine_bits));
    const int wanted = device->wide ? 4 * (int)device->info.compute_units : INT_MAX;
    const int items = FFMIN3(input->shape.height, wanted, HISTOGRAM_MEMORY / (2 * bins));
    const Plane histograms = pass_scratch(pass, bins, items, 16);
    const Kernel *kernel = pass_kernel(pass, &histogram_source, NULL, "median",
                                       "-DDEPTH=%d -DFINE_BITS=%d", input->depth, fine_bits);
    pass_launch(pass, kernel, 1, items,
                ARGS(ARG_PLANE(input), ARG_PLANE(output), ARG_PLANE(&histograms),
                     ARG(shape.radius_x), ARG(shape.radius_y), ARG(shape.rank)));
}

static void filter_plane(Pass *pass, const void *untyped, const Plane *input, const Plane *output)
{
    const MedianOptions *options = untyped;
    NetworkShape shape = {.radius_x = options->radius,
                          .radius_y = options->radius_v ? options->radius_v : options->radius};
    const int window = (2 * shape.radius_x + 1) * (2 * shape.radius_y + 1);
    // In single precision and truncated, to pick the rank that FFmpeg picks.
    shape.rank = (int)((float)(window - 1) * options->percentile);
    if (FFMAX(shape.radius_x, shape.radius_y) <= MAX_NETWORK_RADIUS)
        run_network(pass, shape, input, output);
    else
        run_histogram(pass, shape, input, output);
}

static void run(Pass *pass, const void *options, FilterFrames *frames)
{
    filter_each_plane(pass, options, frames, ((const MedianOptions *)options)->planes,
                      filter_plane);
}

static const AVOption options[] = {
    FILTER_OPTION(MedianOptions, radius, "radius", INT, {.i64 = 1}, 1, 127,
                  "pixels to the left and right"),
    PLANES_OPTION(MedianOptions),
    FILTER_OPTION(MedianOptions, radius_v, "radiusV", INT, {.i64 = 0}, 0, 127,
                  "pixels above and below; 0 takes radius"),
    FILTER_OPTION(MedianOptions, percentile, "percentile", FLOAT, {.dbl = 0.5}, 0, 1,
                  "the value to pick: 0 is the darkest, 1 the brightest"),
    {0},
};

const Filter median_filter = {
    .name = "median",
    .summary = "Replace each pixel by the median of its window: removes specks, keeps edges",
    .example = "median=radius=2:planes=1",
    .notes = "Equals FFmpeg's bit for bit, except that a window larger than the frame is not "
             "shrunk, and that the fields of an interlaced frame are filtered apart.",
    .options = options,
    .options_size = sizeof(MedianOptions),
    .run = run,
};
