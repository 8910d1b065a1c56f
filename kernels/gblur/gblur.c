#include "gblur.h"

#include "filter.h"

typedef struct BlurOptions {
    OptionsHeader header;
    float sigma, sigma_v;
    int steps, planes;
} BlurOptions;

static void filter_plane(Pass *pass, const void *untyped, const Plane *input, const Plane *output)
{
    const BlurOptions *options = untyped;
    const double sigma_x = options->sigma;
    const double sigma_v = options->sigma_v < 0 ? options->sigma : options->sigma_v;
    const double sigma_y = input->is_field ? sigma_v / 2 : sigma_v;
    if (!gaussian_fir(pass, sigma_x, sigma_y, input, output) &&
        !gaussian_reduced(pass, sigma_x, sigma_y, input, output))
        gaussian_recursive(pass, sigma_x, sigma_y, input, output);
}

static void run(Pass *pass, const void *options, FilterFrames *frames)
{
    filter_each_plane(pass, options, frames, ((const BlurOptions *)options)->planes, filter_plane);
}

static const AVOption options[] = {
    FILTER_OPTION(BlurOptions, sigma, "sigma", FLOAT, {.dbl = 0.5}, 0, 1024,
                  "standard deviation, in pixels of each plane"),
    FILTER_OPTION(BlurOptions, steps, "steps", INT, {.i64 = 1}, 1, 6,
                  "accepted for FFmpeg's sake; it has no effect"),
    PLANES_OPTION(BlurOptions),
    FILTER_OPTION(BlurOptions, sigma_v, "sigmaV", FLOAT, {.dbl = -1}, -1, 1024,
                  "vertical standard deviation; below 0 takes sigma"),
    {0},
};

const Filter gblur_filter = {
    .name = "gblur",
    .summary = "Gaussian blur",
    .example = "gblur=sigma=3",
    .notes = "A true Gaussian, where FFmpeg's is an approximation that `steps` improves. The "
             "fields of an interlaced frame are blurred apart, with half the vertical sigma.",
    .options = options,
    .options_size = sizeof(BlurOptions),
    .run = run,
};
