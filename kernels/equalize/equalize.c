#include "histogram/tone.h"

extern const char equalize_cl[];

static const ProgramSource source = TONE_SOURCE("equalize", equalize_cl);

typedef struct EqualizeOptions {
    OptionsHeader header;
    float smoothing;
} EqualizeOptions;

static void plan(Pass *pass, const void *options, Tone *tone)
{
    (void)pass;
    tone->smoothing = ((const EqualizeOptions *)options)->smoothing;
}

static void run(Pass *pass, const void *options, FilterFrames *frames)
{
    tone_run(pass, &source, options, frames, plan);
}

static const AVOption options[] = {SMOOTH_OPTION(EqualizeOptions), {0}};

const Filter equalize_filter = {
    .name = "equalize",
    .summary = "Spread brightness evenly over the frame's range",
    .example = "equalize",
    .notes = "On a gray still it is OpenCV's equalizeHist. It changes luma only, and on RGB keeps "
             "hue and saturation.",
    .options = options,
    .options_size = sizeof(EqualizeOptions),
    .settling = SMOOTH_SETTLING,
    .run = run,
};
