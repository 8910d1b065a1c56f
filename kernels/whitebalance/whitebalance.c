#include "colour/survey.h"

extern const char whitebalance_cl[];

static const ProgramSource source = JUDGE_SOURCE("whitebalance", whitebalance_cl);

typedef struct BalanceOptions {
    OptionsHeader header;
    float strength, smoothing;
    Roi roi;
} BalanceOptions;

static int prepare(void *options, const BurnishObserver *observer)
{
    return roi_parse(&((BalanceOptions *)options)->roi, "whitebalance", observer);
}

static void run(Pass *pass, const void *untyped, FilterFrames *frames)
{
    const BalanceOptions *options = untyped;
    const SurveyPlan plan = {&options->roi, frames->number == 0, .fields = 1, .squarings = 5};
    const cl_float4 knobs = {{options->strength, options->smoothing, options->roi.is_rectangle}};
    if (frames->input->plane_count == 1)
        filter_each_plane(pass, NULL, frames, 0, NULL);
    else
        correct_gains(pass, &source, &plan, 1, knobs, frames);
}

static const AVOption options[] = {
    FILTER_OPTION(BalanceOptions, strength, "strength", FLOAT, {.dbl = 1}, 0, 1,
                  "how much of the cast is removed"),
    FILTER_OPTION(BalanceOptions, smoothing, "smooth", FLOAT, {.dbl = 24}, 0, 1000,
                  "frames over which it follows a change; it starts anew at a cut"),
    ROI_OPTION(BalanceOptions),
    {0},
};

const Filter whitebalance_filter = {
    .name = "whitebalance",
    .summary = "Remove a colour cast",
    .example = "whitebalance=strength=0.8",
    .notes = "It takes the picture's brightest, palest parts for neutral, and keeps their luma. "
             "Clipped highlights and white titles have no say, and stay white. A frame of one "
             "strong colour is left alone. Where nothing bright is neutral, point roi at something "
             "that is.",
    .options = options,
    .options_size = sizeof(BalanceOptions),
    .prepare = prepare,
    .settling = SMOOTH_SETTLING,
    .run = run,
};
