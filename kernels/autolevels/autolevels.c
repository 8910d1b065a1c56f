#include "histogram/borders.h"
#include "histogram/roi.h"
#include "histogram/tone.h"

extern const char autolevels_cl[];

static const ProgramSource source = TONE_SOURCE("autolevels", autolevels_cl);

typedef struct LevelsOptions {
    OptionsHeader header;
    float low, high, gain, smoothing;
    Roi roi;
} LevelsOptions;

static int prepare(void *untyped, const BurnishObserver *observer)
{
    LevelsOptions *options = untyped;
    if (options->low >= options->high)
        return report_error(observer, AVERROR(EINVAL),
                            "autolevels: low (%g) must be below high (%g)", options->low,
                            options->high);
    return roi_parse(&options->roi, "autolevels", observer);
}

static void plan(Pass *pass, const void *untyped, Tone *tone)
{
    const LevelsOptions *options = untyped;
    const cl_int4 area = roi_in_frame(pass, &options->roi, tone->brightness, tone->is_first);
    tone->tiling.corner = (cl_int2){{area.s[0], area.s[1]}};
    tone->tiling.tile = (cl_int2){{area.s[2], area.s[3]}};
    if (options->roi.finds_borders)
        tone->borders = find_borders(pass, tone->brightness, tone->range);
    tone->knobs = (cl_float4){{options->low / 100, (100 - options->high) / 100, options->gain}};
    tone->is_linear = true;
    tone->smoothing = options->smoothing;
}

static void run(Pass *pass, const void *options, FilterFrames *frames)
{
    tone_run(pass, &source, options, frames, plan);
}

static const AVOption options[] = {
    FILTER_OPTION(LevelsOptions, low, "low", FLOAT, {.dbl = 0.1}, 0, 100,
                  "the percentile that becomes black"),
    FILTER_OPTION(LevelsOptions, high, "high", FLOAT, {.dbl = 99.9}, 0, 100,
                  "the percentile that becomes white"),
    FILTER_OPTION(LevelsOptions, gain, "gain", FLOAT, {.dbl = 4}, 1, 256,
                  "the most by which contrast grows, so that fades stay fades"),
    SMOOTH_OPTION(LevelsOptions),
    ROI_OPTION(LevelsOptions),
    {0},
};

const Filter autolevels_filter = {
    .name = "autolevels",
    .summary = "Stretch faded brightness to the frame's whole range",
    .example = "autolevels=low=0.5:high=99.5",
    .notes = "On YUV it changes luma only; on RGB all channels get the same stretch, which keeps "
             "hue. A border is black, white or flat, and at most two fifths of a side.",
    .options = options,
    .options_size = sizeof(LevelsOptions),
    .prepare = prepare,
    .settling = SMOOTH_SETTLING,
    .run = run,
};
