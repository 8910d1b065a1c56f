#include "colour/recolour.h"
#include "colour/survey.h"

extern const char flicker_cl[], deflicker_cl[];

static const ProgramSource flicker_source = JUDGE_SOURCE("flicker", flicker_cl);
static const ProgramSource source = RECOLOUR_SOURCE("deflicker", deflicker_cl);

enum {
    ARITHMETIC,
    GEOMETRIC,
    HARMONIC,
    QUADRATIC,
    CUBIC,
    POWER,
    MEDIAN
};

typedef struct FlickerOptions {
    OptionsHeader header;
    int size, mode, bypass;
    Roi roi;
} FlickerOptions;

static int prepare(void *options, const BurnishObserver *observer)
{
    return roi_parse(&((FlickerOptions *)options)->roi, "deflicker", observer);
}

// As flicker.cl has them.
static cl_float4 knobs_for(const FlickerOptions *options, int ahead, bool is_new)
{
    const int powers[] = {
        [ARITHMETIC] = 1, [GEOMETRIC] = 0,         [HARMONIC] = -1, [QUADRATIC] = 2,
        [CUBIC] = 3,      [POWER] = options->size, [MEDIAN] = -2};
    return (cl_float4){{(float)options->size, (float)powers[options->mode], (float)ahead, is_new}};
}

static void run(Pass *pass, const void *untyped, FilterFrames *frames)
{
    const FlickerOptions *options = untyped;
    if (options->bypass) {
        filter_copy_others(pass, frames, 0);
        return;
    }
    int ahead = 0;
    while (ahead < MAX_REACH && frames->future[ahead])
        ahead++;
    // Each frame is surveyed once, as it comes into view.
    const SurveyPlan plan = {&options->roi, frames->number == 0, picture_fields(frames->input), 3};
    const int rows = MEMORY_ROWS * plan.fields;
    const Plane *before =
        frames->carried && frames->carried->shape.height == rows ? frames->carried : NULL;
    const bool has_new = !before || ahead == MAX_REACH;
    const Plane table = pass_scratch(pass, 4, plan.fields, 32);
    Plane memories[MAX_REACH + 1];
    for (int i = before ? ahead : 0; i <= ahead; i++) {
        const Plane surveyed = survey(pass, i ? frames->future[i - 1] : frames->input, &plan);
        memories[i] = i == ahead ? filter_carry(pass, frames, MEMORY_FLOATS, rows, 32)
                                 : pass_scratch(pass, MEMORY_FLOATS, rows, 32);
        judge(pass, &flicker_source, &surveyed, before, &memories[i], &table,
              knobs_for(options, i, has_new));
        before = &memories[i];
    }
    const cl_int2 range = frame_code_range(frames->input->frame);
    const Recolouring setup = {.knobs = {{{(float)range.s[0], (float)range.s[1]}}}};
    recolour(pass, &source, &setup, &table, frames);
}

static const AVOption options[] = {
    FILTER_OPTION(FlickerOptions, size, "size", INT, {.i64 = 5}, 2, 129,
                  "frames; more removes slower flicker"),
    FILTER_OPTION(FlickerOptions, size, "s", INT, {.i64 = 5}, 2, 129, NULL),
    CHOICE_OPTION(FlickerOptions, mode, "mode", "mode", MEDIAN,
                  "the mean of the frames' levels: arithmetic, geometric, harmonic, quadratic, "
                  "cubic, to the power of size, or their median"),
    CHOICE_OPTION(FlickerOptions, mode, "m", "mode", MEDIAN, NULL),
    FILTER_OPTION(FlickerOptions, bypass, "bypass", BOOL, {.i64 = 0}, 0, 1,
                  "1 leaves frames as they are"),
    ROI_OPTION(FlickerOptions),
    CHOICE("mode", "am", ARITHMETIC),
    CHOICE("mode", "gm", GEOMETRIC),
    CHOICE("mode", "hm", HARMONIC),
    CHOICE("mode", "qm", QUADRATIC),
    CHOICE("mode", "cm", CUBIC),
    CHOICE("mode", "pm", POWER),
    CHOICE("mode", "median", MEDIAN),
    {0},
};

const Filter deflicker_filter = {
    .name = "deflicker",
    .summary = "Steady brightness that changes from frame to frame",
    .example = "deflicker=size=10:mode=median",
    .notes = "FFmpeg's averages size frames, which leaves a fifth of random flicker. This takes "
             "four times as many different frames, at most 8 of them ahead, and never across a "
             "cut. Fades and moving things are left alone, a flash does not brighten its "
             "neighbours, black and clipped white stay, and "
             "colour is corrected as far as it flickers too.",
    .options = options,
    .options_size = sizeof(FlickerOptions),
    .prepare = prepare,
    .future = MAX_REACH,
    .settling = {.frames = 32, .option = "size", .per_unit = 8},
    .run = run,
};
