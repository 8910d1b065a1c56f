#include "histogram/borders.h"
#include "histogram/tone.h"

#include <libavutil/avstring.h>
#include <string.h>

extern const char autolevels_cl[];

static const ProgramSource source = TONE_SOURCE("autolevels", autolevels_cl);

typedef struct LevelsOptions {
    OptionsHeader header;
    float low, high, gain, smoothing;
    char *roi;
    bool finds_borders;
    cl_int2 corner, size; // of the roi
} LevelsOptions;

static int prepare(void *untyped, const BurnishObserver *observer)
{
    LevelsOptions *options = untyped;
    if (options->low >= options->high)
        return report_error(observer, AVERROR(EINVAL),
                            "autolevels: low (%g) must be below high (%g)", options->low,
                            options->high);
    options->finds_borders = !strcmp(options->roi, "auto");
    options->corner = (cl_int2){{0, 0}};
    options->size = (cl_int2){{INT_MAX, INT_MAX}};
    if (options->finds_borders || !strcmp(options->roi, "full"))
        return 0;
    int end = 0;
    av_sscanf(options->roi, "%5dx%5d+%5d+%5d%n", &options->size.s[0], &options->size.s[1],
              &options->corner.s[0], &options->corner.s[1], &end);
    if (end && !options->roi[end] && FFMIN(options->size.s[0], options->size.s[1]) > 0 &&
        FFMIN(options->corner.s[0], options->corner.s[1]) >= 0)
        return 0;
    return report_error(observer, AVERROR(EINVAL),
                        "autolevels: roi takes auto, full or WIDTHxHEIGHT+X+Y, not '%s'",
                        options->roi);
}

static void plan(Pass *pass, const void *untyped, Tone *tone)
{
    const LevelsOptions *options = untyped;
    const cl_int2 frame = tone->tiling.tile;
    for (int axis = 0; axis < 2; axis++) {
        const int room = frame.s[axis] - options->corner.s[axis];
        if (room <= 0 && pass->status >= 0)
            pass->status = report_error(pass->context->observer, AVERROR(EINVAL),
                                        "autolevels: the roi %s lies outside the frame of %dx%d",
                                        options->roi, frame.s[0], frame.s[1]);
        tone->tiling.tile.s[axis] = av_clip(room, 1, options->size.s[axis]);
    }
    tone->tiling.corner = options->corner;
    if (options->finds_borders)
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
    FILTER_OPTION(LevelsOptions, roi, "roi", STRING, {.str = "auto"}, 0, 0,
                  "what is measured: auto leaves out borders; full; or WIDTHxHEIGHT+X+Y"),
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
    .run = run,
};
