#include "filter.h"
#include "network.h"
#include "search.h"

extern const char window_words_cl[], median_network_cl[];

static const ProgramSource network_source = {
    "median", {window_words_cl, median_network_cl}, network_write_macro};

enum {
    // Larger networks take too long to compile, and overflow a GPU's registers.
    MAX_NETWORK_RADIUS = 6,
};

typedef struct MedianOptions {
    OptionsHeader header;
    int radius, planes, radius_v;
    float percentile;
} MedianOptions;

static void run_network(Pass *pass, NetworkShape shape, const Plane *input, const Plane *output)
{
    // A CPU's lanes are neighbouring pixels, so only rows can share work. A GPU's are two tiles.
    const bool wide = pass_is_wide(pass);
    shape.tile_width = wide ? 1 : 4;
    // A GPU's registers hold fewer rows of the largest window.
    shape.tile_height = !wide && shape.radius_x + shape.radius_y > 10 ? 2 : 4;
    const int item_rows = wide ? 32 : shape.tile_height;
    const Kernel *kernel = pass_kernel(
        pass, &network_source, &shape, "median",
        "-DDEPTH=%d -DRADIUS_X=%d -DRADIUS_Y=%d -DRANK=%d -DTILE_ROWS=%d -DITEM_ROWS=%d",
        FFALIGN(input->depth, 8), shape.radius_x, shape.radius_y, shape.rank, shape.tile_height,
        item_rows);
    pass_launch(pass, kernel, wide ? 1 : divide_up(input->shape.width, 2 * shape.tile_width),
                divide_up(input->shape.height, item_rows),
                ARGS(ARG_PLANE(input), ARG_PLANE(output)));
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
        search_rank(pass, shape.radius_x, shape.radius_y, shape.rank, input, output);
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
    .example = "median=radius=2",
    .notes = "Equals FFmpeg's bit for bit, except that a window larger than the frame is not "
             "shrunk, and that the fields of an interlaced frame are filtered apart.",
    .options = options,
    .options_size = sizeof(MedianOptions),
    .run = run,
};
