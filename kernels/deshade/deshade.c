#include "colour/survey.h"

extern const char deshade_cl[];

static const ProgramSource source = JUDGE_SOURCE("deshade", deshade_cl);

typedef struct ShadeOptions {
    OptionsHeader header;
    float sigma, strength, smoothing;
} ShadeOptions;

static void run(Pass *pass, const void *untyped, FilterFrames *frames)
{
    const ShadeOptions *options = untyped;
    const SurveyPlan plan = {&(Roi){.finds_borders = true}, .fields = 1, .squarings = 3};
    const cl_float4 knobs = {
        {options->sigma * SURVEY_CELLS / 100, options->strength, options->smoothing}};
    correct_gains(pass, &source, &plan, SURVEY_CELLS, knobs, frames);
}

static const AVOption options[] = {
    FILTER_OPTION(ShadeOptions, sigma, "sigma", FLOAT, {.dbl = 0}, 0, 50,
                  "the blur's width, as a percentage of each side; 0 suits it to the picture"),
    FILTER_OPTION(ShadeOptions, strength, "strength", FLOAT, {.dbl = 1}, 0, 1,
                  "how much of the shading is removed"),
    FILTER_OPTION(ShadeOptions, smoothing, "smooth", FLOAT, {.dbl = 12}, 0, 1000,
                  "frames over which it follows a change; it starts anew at a cut"),
    {0},
};

const Filter deshade_filter = {
    .name = "deshade",
    .summary = "Even out shadows, vignetting and slow colour casts",
    .example = "deshade=sigma=3:strength=0.8",
    .notes = "It divides each channel by a wide blur of the background, which leaves out borders, "
             "ink and objects. A page or a wall becomes as bright as its best lit part. A busy "
             "picture keeps its colours and most of its light and shade; give sigma, such as 3, to "
             "have it flattened too.",
    .options = options,
    .options_size = sizeof(ShadeOptions),
    .settling = SMOOTH_SETTLING,
    .run = run,
};
