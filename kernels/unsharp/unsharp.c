#include "filter.h"
#include "weighted/separable.h"

#include <math.h>

extern const char unsharp_cl[];

static const ProgramSource source = SEPARABLE_SOURCE("unsharp", unsharp_cl);

enum {
    LUMA,
    CHROMA,
    ALPHA,
    MASK_COUNT
};

typedef struct Mask {
    int width, height;
    float amount;
} Mask;

typedef struct UnsharpOptions {
    OptionsHeader header;
    Mask masks[MASK_COUNT];
    int planes;
} UnsharpOptions;

static int prepare(void *untyped, const BurnishObserver *observer)
{
    const UnsharpOptions *options = untyped;
    for (const Mask *mask = options->masks; mask < options->masks + MASK_COUNT; mask++)
        if (mask->width % 2 == 0 || mask->height % 2 == 0)
            return report_error(observer, AVERROR(EINVAL), "unsharp: sizes must be odd, not %dx%d",
                                mask->width, mask->height);
    return 0;
}

static Taps binomial(int size)
{
    Taps taps = {.radius = size / 2, .weights = {1}};
    for (int i = 1; i < size; i++)
        taps.weights[i] = taps.weights[i - 1] * (size - i) / i;
    return taps;
}

static void filter_plane(Pass *pass, const void *masks, const Plane *input, const Plane *output)
{
    const Mask *mask = &((const Mask *)masks)[input->index];
    const int weight_bits = mask->width + mask->height - 2;
    const int sum_bits = weight_bits + input->depth;
    const Separable sum = {binomial(mask->width), binomial(mask->height),
                           .whole = sum_bits > 24 && sum_bits <= 32,
                           .knobs = {{ldexpf(1, -weight_bits), mask->amount}}};
    separable_run(pass, &source, &sum, input, output);
}

static void run(Pass *pass, const void *untyped, FilterFrames *frames)
{
    const UnsharpOptions *options = untyped;
    const bool is_rgb = frame_matrix(frames->input->frame) == AVCOL_SPC_RGB;
    const Mask *colour = &options->masks[is_rgb ? LUMA : CHROMA];
    const Mask masks[MAX_PLANES] = {options->masks[LUMA], *colour, *colour, options->masks[ALPHA]};
    int planes = options->planes;
    for (int i = 0; i < MAX_PLANES; i++)
        planes &= ~((masks[i].amount == 0) << i);
    filter_each_plane(pass, masks, frames, planes, filter_plane);
}

// FFmpeg has a long and a short name for each.
#define TWO_NAMES(member, name, alias, type, value, min, max, help)                                \
    FILTER_OPTION(UnsharpOptions, member, name, type, value, min, max, help),                      \
        FILTER_OPTION(UnsharpOptions, member, alias, type, value, min, max, NULL)
#define MASK(index, part, letter, strength)                                                        \
    TWO_NAMES(masks[index].width, #part "_msize_x", letter "x", INT, {.i64 = 5}, 3, 23,            \
              "the blur's width for " #part "; odd"),                                              \
        TWO_NAMES(masks[index].height, #part "_msize_y", letter "y", INT, {.i64 = 5}, 3, 23,       \
                  "its height; odd"),                                                              \
        TWO_NAMES(masks[index].amount, #part "_amount", letter "a", FLOAT, {.dbl = (strength)},    \
                  -2, 5, "above 0 sharpens, below 0 blurs")

static const AVOption options[] = {
    MASK(LUMA, luma, "l", 1),
    MASK(CHROMA, chroma, "c", 0),
    MASK(ALPHA, alpha, "a", 0),
    PLANES_OPTION(UnsharpOptions),
    {0},
};

const Filter unsharp_filter = {
    .name = "unsharp",
    .summary = "Sharpen: add the difference from a blurred copy",
    .example = "unsharp=7:7:1.5",
    .notes = "Within 1 level of FFmpeg's, which rounds down and refuses the largest sizes. On RGB "
             "the luma options act on all three channels.",
    .options = options,
    .options_size = sizeof(UnsharpOptions),
    .prepare = prepare,
    .run = run,
};
