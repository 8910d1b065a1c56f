// Yang's recursive bilateral filter, in tiles that learn of each other through short summaries.
#include "filter.h"

#include <math.h>

extern const char reals_cl[], transpose_cl[], bilateral_cl[];

static const ProgramSource source = {"bilateral", {reals_cl, transpose_cl, bilateral_cl}, NULL};

enum {
    SIDE = 16,         // of a tile
    SUMMARY_PARTS = 6, // as in bilateral.cl
};

typedef struct Decay {
    cl_float by_pixel, by_code; // as powers of two
    cl_float beyond;            // the weight of all that lies past an edge of the frame
} Decay;

typedef struct BilateralOptions {
    OptionsHeader header;
    float sigma_s, sigma_r;
    int planes;
} BilateralOptions;

static Decay make_decay(double sigma_s, double sigma_r, int depth)
{
    const double by_pixel = M_SQRT2 / FFMAX(sigma_s, 0.05);
    const double by_code = 1 / FFMAX(sigma_r * ((1 << depth) - 1), 0.01);
    return (Decay){(float)(-by_pixel / M_LN2), (float)(-by_code / M_LN2),
                   (float)(1 / expm1(by_pixel))};
}

static void filter_plane(Pass *pass, const void *untyped, const Plane *input, const Plane *output)
{
    const BilateralOptions *options = untyped;
    const double sigma_y = input->is_field ? options->sigma_s / 2 : options->sigma_s;
    const Decay across = make_decay(options->sigma_s, options->sigma_r, input->depth);
    const Decay down = make_decay(sigma_y, options->sigma_r, input->depth);
    const int columns = divide_up(input->shape.width, SIDE);
    const int rows = divide_up(input->shape.height, SIDE);
    const Plane of_rows = pass_scratch(pass, columns * SIDE * SUMMARY_PARTS, rows, 32);
    const Plane of_columns = pass_scratch(pass, columns * SIDE * SUMMARY_PARTS, rows, 32);

    static const char *const entries[] = {"summarise_rows", "summarise_columns", "smooth"};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(entries); i++)
        pass_launch(pass,
                    pass_kernel(pass, &source, NULL, entries[i], "-DDEPTH=%d -DSIDE=%d",
                                input->depth, SIDE),
                    pass_is_wide(pass) ? 1 : columns * SIDE, rows,
                    ARGS(ARG_PLANE(input), ARG_PLANE(&of_rows), ARG_PLANE(&of_columns),
                         ARG_PLANE(output), ARG(across), ARG(down)));
}

static void run(Pass *pass, const void *options, FilterFrames *frames)
{
    int planes = ((const BilateralOptions *)options)->planes;
    if (picture_view(frames->input, 0, 1).is_rgb && (planes & 7) == 1)
        planes |= 7;
    filter_each_plane(pass, options, frames, planes, filter_plane);
}

static const AVOption options[] = {
    FILTER_OPTION(BilateralOptions, sigma_s, "sigmaS", FLOAT, {.dbl = 0.1}, 0, 512,
                  "how far it smooths, in pixels of each plane"),
    FILTER_OPTION(BilateralOptions, sigma_r, "sigmaR", FLOAT, {.dbl = 0.1}, 0, 1,
                  "the step that it begins to keep as an edge, as a share of full scale"),
    FILTER_OPTION(BilateralOptions, planes, "planes", INT, {.i64 = 1}, 0, 15,
                  "planes to filter, as a sum: 1 Y, 2 U, 4 V, 8 alpha"),
    {0},
};

const Filter bilateral_filter = {
    .name = "bilateral",
    .summary = "Smooth, but not across edges",
    .example = "bilateral=3:0.1",
    .notes = "On RGB the planes are G, B and R, but 1 alone stands for all three, where FFmpeg "
             "would smooth only green. The fields of an interlaced frame are smoothed apart, with "
             "half the vertical sigmaS.",
    .options = options,
    .options_size = sizeof(BilateralOptions),
    .run = run,
};
