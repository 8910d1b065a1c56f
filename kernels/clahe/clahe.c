#include "histogram/tone.h"

#include <math.h>

extern const char clahe_cl[];

static const ProgramSource source = TONE_SOURCE("clahe", clahe_cl);

typedef struct ClaheOptions {
    OptionsHeader header;
    double clip;
    int tiles;
    float smoothing;
} ClaheOptions;

static void plan(Pass *pass, const void *untyped, Tone *tone)
{
    (void)pass;
    const ClaheOptions *options = untyped;
    const PlaneShape *shape = &tone->brightness->shape;
    const int tiles = options->tiles;
    // As in OpenCV: unless both sides divide evenly, tiles are larger both ways.
    const int extra = shape->width % tiles || shape->height % tiles;
    tone->tiling = (Tiling){.tile = {{shape->width / tiles + extra, shape->height / tiles + extra}},
                            .across = tiles,
                            .down = tiles};

    const int levels = ((tone->range.s[1] - tone->range.s[0]) >> (tone->brightness->depth - 8)) + 1;
    const double pixels = (double)tone->tiling.tile.s[0] * tone->tiling.tile.s[1];
    const double limit = options->clip > 0 ? floor(options->clip * pixels / levels) : pixels;
    tone->knobs.s[0] = (float)av_clipd(limit, 1, pixels);
    tone->smoothing = options->smoothing;
}

static void run(Pass *pass, const void *options, FilterFrames *frames)
{
    tone_run(pass, &source, options, frames, plan);
}

static const AVOption options[] = {
    FILTER_OPTION(ClaheOptions, clip, "clip", DOUBLE, {.dbl = 2}, 0, 256,
                  "limits the gain in contrast; 0 sets no limit"),
    FILTER_OPTION(ClaheOptions, tiles, "tiles", INT, {.i64 = 8}, 1, 32, "tiles along each side"),
    SMOOTH_OPTION(ClaheOptions),
    {0},
};

const Filter clahe_filter = {
    .name = "clahe",
    .summary = "Raise local contrast: equalise tile by tile, within a limit",
    .example = "clahe=clip=3:tiles=8",
    .notes = "On a gray still it is within 1 level of OpenCV's CLAHE. It changes luma only, and on "
             "RGB keeps hue and saturation.",
    .options = options,
    .options_size = sizeof(ClaheOptions),
    .settling = SMOOTH_SETTLING,
    .run = run,
};
