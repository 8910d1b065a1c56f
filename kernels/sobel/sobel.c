#include "filter.h"
#include "weighted/dense.h"

extern const char sobel_cl[];

static const ProgramSource source = DENSE_SOURCE("sobel", sobel_cl);

typedef struct SobelOptions {
    OptionsHeader header;
    int planes;
    float scale, delta;
} SobelOptions;

static void filter_plane(Pass *pass, const void *untyped, const Plane *input, const Plane *output)
{
    static const double gradients[] = {-1, 0, 1, -2, 0, 2, -1, 0, 1, -1, -2, -1, 0, 0, 0, 1, 2, 1};
    const SobelOptions *options = untyped;
    dense_run(pass, &source, &(Dense){3, 3, 2, gradients, {{options->scale, options->delta}}},
              input, output);
}

static void run(Pass *pass, const void *options, FilterFrames *frames)
{
    filter_each_plane(pass, options, frames, ((const SobelOptions *)options)->planes, filter_plane);
}

static const AVOption options[] = {
    PLANES_OPTION(SobelOptions),
    FILTER_OPTION(SobelOptions, scale, "scale", FLOAT, {.dbl = 1}, 0, 65535,
                  "multiplies the gradient's length"),
    FILTER_OPTION(SobelOptions, delta, "delta", FLOAT, {.dbl = 0}, -65535, 65535,
                  "is then added, in units of the samples"),
    {0},
};

const Filter sobel_filter = {
    .name = "sobel",
    .summary = "Show edges: the length of the gradient",
    .example = "sobel=planes=1:scale=0.5",
    .notes = "Rounds to nearest where FFmpeg's rounds down, and continues the edges that FFmpeg "
             "mirrors.",
    .options = options,
    .options_size = sizeof(SobelOptions),
    .run = run,
};
