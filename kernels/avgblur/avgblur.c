#include "filter.h"

extern const char group_cl[], window_words_cl[], avgblur_mean_cl[], avgblur_small_cl[],
    avgblur_running_cl[];

static const ProgramSource small_source = {
    "avgblur", {window_words_cl, avgblur_mean_cl, avgblur_small_cl}, NULL};
static const ProgramSource running_source = {
    "avgblur", {group_cl, avgblur_mean_cl, avgblur_running_cl}, NULL};

enum {
    MAX_SMALL_RADIUS = 8, // on a GPU, up to here one pass beats two
    MAX_TINY_RADIUS = 5,
};

typedef struct BoxOptions {
    OptionsHeader header;
    int radius_x, planes, radius_y;
} BoxOptions;

typedef struct Box {
    cl_int2 radius;
    int area;
    int64_t most_in_column, most_in_window;
} Box;

static const char *window_type(const Box *box)
{
    return box->most_in_window > UINT32_MAX ? "ulong" : "uint";
}

static void run_on_cpu(Pass *pass, const Box *box, const Plane *input, const Plane *output)
{
    const int height = input->shape.height;
    const int band = FFMAX(divide_up(height, 4 * pass_compute_units(pass)), 16);
    const int items = divide_up(height, band);
    const int margin = FFALIGN(box->radius.s[0] + 1, 32) + 32;
    const Plane lines = pass_scratch(pass, input->shape.width + 2 * margin, 2 * items, 64);
    const bool is_tiny =
        box->radius.s[0] <= MAX_TINY_RADIUS && box->most_in_window + box->area < UINT16_MAX;
    const Kernel *kernel =
        is_tiny ? pass_kernel(pass, &running_source, NULL, "average",
                              "-DDEPTH=%d -DGROUP=1 -DCOLUMN_SUM=ushort -DGROUP_SUM=ushort "
                              "-DTINY_RADIUS=%d -DTINY_AREA=%d",
                              FFALIGN(input->depth, 8), box->radius.s[0], box->area)
                : pass_kernel(pass, &running_source, NULL, "average",
                              "-DDEPTH=%d -DGROUP=1 -DCOLUMN_SUM=uint -DGROUP_SUM=%s",
                              FFALIGN(input->depth, 8), window_type(box));
    pass_launch(pass, kernel, 1, items,
                ARGS(ARG_PLANE(input), ARG_PLANE(output), ARG_PLANE(&lines), ARG(box->radius),
                     ARG(box->area), ARG(band), ARG(margin)));
}

static void run_small_on_gpu(Pass *pass, const Box *box, const Plane *input, const Plane *output)
{
    const int tile_rows = 8;
    const Kernel *kernel =
        pass_kernel(pass, &small_source, NULL, "average",
                    "-DDEPTH=%d -DRADIUS_X=%d -DRADIUS_Y=%d -DTILE_ROWS=%d",
                    FFALIGN(input->depth, 8), box->radius.s[0], box->radius.s[1], tile_rows);
    pass_launch(pass, kernel, divide_up(input->shape.width, 8),
                divide_up(input->shape.height, tile_rows),
                ARGS(ARG_PLANE(input), ARG_PLANE(output)));
}

static void run_on_gpu(Pass *pass, const Box *box, const Plane *input, const Plane *output)
{
    const int width = input->shape.width;
    const int height = input->shape.height;
    const int column_bytes = box->most_in_column > UINT16_MAX ? 4 : 2;
    const int margin = FFALIGN(box->radius.s[0] + 1, 16);
    // The largest that fits 32 KB of local memory; half of it if that spans the row.
    const int largest = box->most_in_window > UINT32_MAX ? 192 : 256;
    const int group = width + 2 * margin <= 16 * 128 ? 128 : largest;
    const Plane sums = pass_scratch(pass, FFALIGN(width, 16), height, 8 * column_bytes);

    static const char *const entries[] = {"sum_columns", "average_rows"};
    const Kernel *kernels[FF_ARRAY_ELEMS(entries)];
    for (size_t i = 0; i < FF_ARRAY_ELEMS(entries); i++)
        kernels[i] =
            pass_kernel(pass, &running_source, NULL, entries[i],
                        "-DDEPTH=%d -DGROUP=%d -DCOLUMN_BYTES=%d -DCOLUMN_SUM=%s -DGROUP_SUM=%s",
                        FFALIGN(input->depth, 8), group, column_bytes,
                        column_bytes == 2 ? "ushort" : "uint", window_type(box));
    // Bands grow with the window, so that starting one stays a fixed share of its cost.
    const int band = FFALIGN(FFMAX(24, box->radius.s[1] / 4), 8);
    pass_launch(pass, kernels[0], divide_up(width, 4), divide_up(height, band),
                ARGS(ARG_PLANE(input), ARG_PLANE(&sums), ARG(box->radius.s[1]), ARG(band)));
    pass_launch(pass, kernels[1], group * divide_up(width, 16 * group - 2 * margin), height,
                ARGS(ARG_PLANE(&sums), ARG_PLANE(output), ARG(box->radius.s[0]), ARG(box->area),
                     ARG(margin)));
}

static void filter_plane(Pass *pass, const void *untyped, const Plane *input, const Plane *output)
{
    const BoxOptions *options = untyped;
    const int radius_x = options->radius_x;
    const int radius_y = options->radius_y ? options->radius_y : radius_x;
    const int area = (2 * radius_x + 1) * (2 * radius_y + 1);
    const int64_t white = (1 << input->depth) - 1;
    const Box box = {{{radius_x, radius_y}}, area, white * (2 * radius_y + 1), white * area};
    if (pass_is_wide(pass))
        run_on_cpu(pass, &box, input, output);
    else if (FFMAX(radius_x, radius_y) <= MAX_SMALL_RADIUS)
        run_small_on_gpu(pass, &box, input, output);
    else
        run_on_gpu(pass, &box, input, output);
}

static void run(Pass *pass, const void *options, FilterFrames *frames)
{
    filter_each_plane(pass, options, frames, ((const BoxOptions *)options)->planes, filter_plane);
}

static const AVOption options[] = {
    FILTER_OPTION(BoxOptions, radius_x, "sizeX", INT, {.i64 = 1}, 1, 1024,
                  "pixels to the left and right"),
    PLANES_OPTION(BoxOptions),
    FILTER_OPTION(BoxOptions, radius_y, "sizeY", INT, {.i64 = 0}, 0, 1024,
                  "pixels above and below; 0 takes sizeX"),
    {0},
};

const Filter avgblur_filter = {
    .name = "avgblur",
    .summary = "Box blur: the mean of each pixel's window",
    .example = "avgblur=sizeX=7",
    .notes = "The exact mean, rounded to nearest where FFmpeg's rounds down. A window larger than "
             "the frame is not shrunk.",
    .options = options,
    .options_size = sizeof(BoxOptions),
    .run = run,
};
