// Non-local means. For each offset in the search window, sliding sums compare all patches at once.
#include "batch/batch.h"

#include <math.h>

extern const char batch_cl[], cells_cl[], reals_cl[], nlmeans_cl[];

static const ProgramSource source = {"nlmeans", {batch_cl, cells_cl, reals_cl, nlmeans_cl}, NULL};

enum {
    ROWS = 16,     // of a tile
    COLUMNS = 128, // of a tile, with the margins that its patches need
    VECTOR = 16,   // the most floats that a kernel loads at once
};

typedef struct MeansOptions {
    OptionsHeader header;
    float strength;
    int patch, chroma_patch, window, chroma_window;
} MeansOptions;

typedef struct Likeness {
    cl_float rate;  // at which a weight falls with the patches' distance, as a power of two
    cl_float limit; // the distance from which it counts as nothing
} Likeness;

static Likeness make_likeness(double strength, int depth)
{
    const double scale = 100 * strength * strength;
    const double squared_level = 1 << 2 * (depth - 8);
    return (Likeness){(float)(-1 / (M_LN2 * scale * squared_level)),
                      (float)(floor(log(255) * scale) * squared_level)};
}

static void filter_batch(Pass *pass, const void *untyped, const Batch *input, const Batch *output)
{
    const MeansOptions *options = untyped;
    const bool is_chroma = !input->lumas;
    const int patch =
        (is_chroma && options->chroma_patch ? options->chroma_patch : options->patch) / 2;
    const int reach =
        (is_chroma && options->chroma_window ? options->chroma_window : options->window) / 2;
    const Likeness likeness = make_likeness(options->strength, input->depth);

    // A CPU's tile is a whole number of vectors wide, and a GPU's is eight equal runs.
    const int tile_width = pass_is_wide(pass) ? COLUMNS : (COLUMNS - 2 * patch) / 8 * 8;
    const int margin = patch + reach;
    Batch padded = {.count = input->count};
    for (int i = 0; i < input->count; i++) {
        const PlaneShape *shape = &input->shapes[i];
        // Loads run up to a vector to the right of what is used, and a row below.
        padded.shapes[i].width =
            divide_up(shape->width, tile_width) * tile_width + 2 * margin + VECTOR;
        padded.shapes[i].height = FFALIGN(shape->height, ROWS) + 2 * margin + 1;
    }
    batch_place_scratch(pass, &padded);

    char defines[96];
    snprintf(defines, sizeof defines, "-DDEPTH=%d -DPATCH=%d -DROWS=%d -DTILE_WIDTH=%d",
             input->depth, patch, ROWS, tile_width);
    const cl_int2 all = batch_extent(&padded);
    pass_launch_cells(pass, pass_kernel(pass, &source, NULL, "pad", "%s", defines), all.s[0],
                      all.s[1] * input->count,
                      ARGS(ARG_BATCH(input), ARG_BATCH(&padded), ARG(input->count), ARG(margin)));
    const cl_int2 extent = batch_extent(input);
    pass_launch(
        pass, pass_kernel(pass, &source, NULL, "average", "%s", defines),
        divide_up(extent.s[0], tile_width) * (pass_is_wide(pass) ? 1 : COLUMNS),
        divide_up(extent.s[1], ROWS) * input->count,
        ARGS(ARG_BATCH(&padded), ARG_BATCH(output), ARG(input->count), ARG(reach), ARG(likeness)));
}

static void run(Pass *pass, const void *untyped, FilterFrames *frames)
{
    MeansOptions options = *(const MeansOptions *)untyped;
    if (picture_view(frames->input, 0, 1).is_rgb)
        options.chroma_patch = options.chroma_window = 0;
    filter_each_batch(pass, &options, frames, COLOUR_PLANES,
                      options.chroma_patch || options.chroma_window, filter_batch);
}

static const AVOption options[] = {
    FILTER_OPTION(MeansOptions, strength, "s", FLOAT, {.dbl = 1}, 1, 30,
                  "strength; about the sigma of the noise"),
    FILTER_OPTION(MeansOptions, patch, "p", INT, {.i64 = 7}, 0, 99,
                  "side of the patches that are compared"),
    FILTER_OPTION(MeansOptions, chroma_patch, "pc", INT, {.i64 = 0}, 0, 99,
                  "the same for chroma; 0 takes p"),
    FILTER_OPTION(MeansOptions, window, "r", INT, {.i64 = 15}, 0, 99,
                  "side of the window that is searched"),
    FILTER_OPTION(MeansOptions, chroma_window, "rc", INT, {.i64 = 0}, 0, 99,
                  "the same for chroma; 0 takes r"),
    {0},
};

const Filter nlmeans_filter = {
    .name = "nlmeans",
    .summary = "Denoise by averaging the pixels whose surroundings look alike",
    .example = "nlmeans=8",
    .notes =
        "Even sides grow by one. Unlike FFmpeg's it keeps depths above 8 bits and alpha, "
        "filters the fields of an interlaced frame apart, and on RGB uses p and r for all three "
        "channels.",
    .options = options,
    .options_size = sizeof(MeansOptions),
    .run = run,
};
