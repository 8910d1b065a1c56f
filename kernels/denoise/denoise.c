#include "filter.h"
#include "histogram/borders.h"
#include "motion/motion.h"
#include "motion/scene.h"
#include "noise/noise.h"

extern const char cells_cl[], reals_cl[], denoise_predict_cl[], denoise_levels_cl[], dct_cl[],
    noise_levels_cl[], block_lanes_cl[], denoise_cl[];

static const ProgramSource predicting = {
    "denoise_predict", {cells_cl, motion_field_cl, denoise_predict_cl}, NULL};
static const ProgramSource levelling = {
    "denoise_levels", {noise_levels_cl, denoise_levels_cl}, NULL};
static const ProgramSource filtering = {
    "denoise", {reals_cl, dct_cl, block_lanes_cl, noise_levels_cl, denoise_cl}, NULL};

enum {
    STATE_DEPTH = 16,
    STEP = 4, // between blocks of 8x8
    LEVEL_FLOATS = 32,
    WIDE_LANES = 16,
    GPU_LANES = 32,
    // Rows of cells for a work-group, which filters one row of blocks more.
    WIDE_RUN = 24,
    LEAST_GPU_RUN = 2,
    MOST_GPU_RUN = 8,
    GROUPS_A_UNIT = 14, // that fill a GPU
};

typedef struct DenoiseOptions {
    OptionsHeader header;
    float sigma, strength;
    int temporal, planes;
} DenoiseOptions;

// What one plane of one field remembers.
typedef struct Memory {
    Plane state;  // the mean over time
    Plane tracks; // a Track, of denoise.cl, for each block
    Plane levels; // of noise_levels.cl
} Memory;

typedef struct Memories {
    const DenoiseOptions *options;
    bool has_past;
    Memory last[2][3], next[2][3]; // for each field and plane
} Memories;

typedef struct Job {
    const DenoiseOptions *options;
    const Plane *input, *output;
    Memory next;
    const Memory *last; // NULL on a first frame; then so are the next two
    const Plane *vectors, *link;
    cl_int2 shift, range;
    bool is_chroma;
} Job;

// A plane in the carry's next bytes.
static Plane take_rows(const Plane *carry, int *used_bytes, int width, int height, int depth)
{
    Plane part = *carry;
    part.depth = depth;
    part.shape =
        (PlaneShape){*used_bytes, FFALIGN(width * depth / 8, ROW_ALIGNMENT), width, height};
    *used_bytes += part.shape.pitch * height;
    return part;
}

static int lay_out(const Plane *carry, const Picture *picture, Memory memories[2][3])
{
    int bytes = 0;
    const int fields = picture_fields(picture);
    for (int field = 0; field < fields; field++) {
        const View view = picture_view(picture, field, fields);
        for (int i = 0; i < view.count; i++) {
            const PlaneShape *shape = &view.planes[i].shape;
            Memory *memory = &memories[field][i];
            memory->state = take_rows(carry, &bytes, shape->width, shape->height, STATE_DEPTH);
            memory->tracks = take_rows(carry, &bytes, divide_up(shape->width, STEP),
                                       divide_up(shape->height, STEP), 32);
            memory->levels = take_rows(carry, &bytes, LEVEL_FLOATS, 1, 32);
        }
    }
    return bytes;
}

static cl_int2 all_codes(const Plane *plane)
{
    return (cl_int2){{0, (1 << plane->depth) - 1}};
}

// In the order of the rows that denoise_levels.cl names. The last two need a past.
static Plane measure_noise(Pass *pass, const Job *job, const Plane *residual)
{
    const Plane borders = find_borders(pass, job->input, job->range);
    NoiseSamples samples = {0};
    const int own = sample_noise(pass, &samples, job->input, &borders, job->range);
    NoiseChoice choices[] = {{own, USUAL_FLAT_SHARE},
                             {own, 0.03f},
                             {own, USUAL_FLAT_SHARE},
                             {0, USUAL_FLAT_SHARE},
                             {0, 0.6f}};
    if (!job->is_chroma)
        choices[2] = (NoiseChoice){
            sample_noise(pass, &samples, job->input, &borders, (cl_int2){{-1, INT_MAX}}), 0.25f};
    if (job->last)
        choices[3].sample = choices[4].sample =
            sample_noise(pass, &samples, residual, &borders, all_codes(residual));
    return noise_of_flattest(pass, &samples, choices, job->last ? 5 : 3);
}

static void set_levels(Pass *pass, const Job *job, const Plane *residual)
{
    const DenoiseOptions *options = job->options;
    const Plane *next = &job->next.levels;
    const Plane noises = options->sigma == 0 ? measure_noise(pass, job, residual) : *next;
    const cl_int has_past = job->last != NULL;
    const cl_float level = (float)(1 << (job->input->depth - 8));
    pass_launch(pass, pass_kernel(pass, &levelling, NULL, "set_levels", "-DDEPTH=8"), 1, 1,
                ARGS(ARG_PLANE(&noises), ARG_PLANE(has_past ? &job->last->levels : next),
                     ARG_PLANE(has_past ? job->link : next), ARG(has_past), ARG_PLANE(next),
                     ARG(options->sigma), ARG(options->strength), ARG(level)));
}

static void denoise_plane(Pass *pass, const Job *job)
{
    const PlaneShape *shape = &job->input->shape;
    const int depth = job->input->depth;
    const int lanes = pass_is_wide(pass) ? WIDE_LANES : GPU_LANES;
    const int strips = divide_up(shape->width, STEP * (lanes - 1));
    // A margin of one motion block all round, and room for the last strip's idle lanes to read.
    const int columns = divide_up(shape->width, MOTION_BLOCK) + 2;
    const int rows = divide_up(shape->height, MOTION_BLOCK) + 2;
    const Plane pairs = pass_scratch(pass, columns * MOTION_BLOCK, rows * MOTION_BLOCK + 4, 32);
    const Plane tracks = pass_scratch(pass, 2 * columns, 2 * rows + 1, 32);
    const Plane residual = pass_scratch(pass, shape->width, shape->height, depth);
    const Memory *last = job->last ? job->last : &job->next;
    const cl_int has_past = job->last != NULL;
    pass_launch_cells(pass, pass_kernel(pass, &predicting, NULL, "predict", "-DDEPTH=%d", depth),
                      columns, rows,
                      ARGS(ARG_PLANE(job->input), ARG_PLANE(&last->state), ARG_PLANE(&last->tracks),
                           ARG_PLANE(has_past ? job->vectors : job->input), ARG(job->shift),
                           ARG_PLANE(has_past ? job->link : job->input), ARG(has_past),
                           ARG_PLANE(&pairs), ARG_PLANE(&tracks), ARG_PLANE(&residual)));
    set_levels(pass, job, &residual);
    // A plane that leaves a GPU idle takes as long as one run.
    const int filling_run = divide_up(strips * divide_up(shape->height, STEP),
                                      GROUPS_A_UNIT * pass_compute_units(pass));
    const cl_int run =
        pass_is_wide(pass) ? WIDE_RUN : av_clip(filling_run, LEAST_GPU_RUN, MOST_GPU_RUN);
    pass_launch(pass, pass_kernel(pass, &filtering, NULL, "filter_blocks", "-DDEPTH=%d", depth),
                strips * (pass_is_wide(pass) ? 1 : lanes), divide_up(shape->height, STEP * run),
                ARGS(ARG_PLANE(&pairs), ARG_PLANE(&tracks), ARG_PLANE(&job->next.levels),
                     ARG_PLANE(job->output), ARG_PLANE(&job->next.state),
                     ARG_PLANE(&job->next.tracks), ARG(run)));
}

static Plane follow(Pass *pass, const View *view, const View *before, const Memory last[3])
{
    View views[3] = {*view, *before, *view};
    for (int i = 0; i < view->count; i++)
        views[2].planes[i] = last[i].state;
    const Pyramid pyramid = pyramid_make(pass, views, 3, 0, motion_levels(view));
    return guided_motion(pass, &pyramid);
}

static void denoise_field(Pass *pass, const void *untyped, const FilterFrames *frames, int field)
{
    const Memories *memories = untyped;
    const DenoiseOptions *options = memories->options;
    const Memory *last = memories->has_past ? memories->last[field] : NULL;
    const int fields = picture_fields(frames->input);
    const View from = picture_view(frames->input, field, fields);
    const View to = picture_view(frames->output, field, fields);
    const Plane link = pass_scratch(pass, 2, 1, 32);
    Plane vectors = {0};
    if (last) {
        const View before = picture_view(frames->past[0], field, fields);
        compare_frames(pass, before.planes, from.planes, &link);
        vectors = follow(pass, &from, &before, last);
    }
    for (int i = 0; i < from.count && from.planes[i].shape.height; i++) {
        // Motion needs the state of brightness, even if that is not shown.
        const bool is_chroma = i && !from.is_rgb;
        if (is_chroma && !(options->planes >> i & 1))
            continue;
        const Job job = {
            .options = options,
            .input = &from.planes[i],
            .output = &to.planes[i],
            .next = memories->next[field][i],
            .last = last ? &last[i] : NULL,
            .vectors = &vectors,
            .link = &link,
            .is_chroma = is_chroma,
            .shift = i ? from.chroma_shift : (cl_int2){{0, 0}},
            .range =
                is_chroma ? all_codes(&from.planes[i]) : frame_code_range(frames->input->frame),
        };
        const Block *mark = pass->scratch;
        denoise_plane(pass, &job);
        pass_drop_scratch(pass, mark);
    }
}

static void run(Pass *pass, const void *untyped, FilterFrames *frames)
{
    const DenoiseOptions *options = untyped;
    const Picture *input = frames->input;
    Memories memories = {.options = options};
    const int bytes = lay_out(&(Plane){0}, input, memories.next);
    // The carry's height tells the next frame what it holds.
    const int content = picture_fields(input) + 2 * options->planes;
    const Plane carry = filter_carry(pass, frames, divide_up(bytes, content), content, 8);
    lay_out(&carry, input, memories.next);
    memories.has_past =
        options->temporal && frames->carried && frames->carried->shape.height == content;
    if (memories.has_past)
        lay_out(frames->carried, input, memories.last);
    filter_each_field(pass, &memories, frames, denoise_field);
    filter_copy_others(pass, frames, options->planes);
}

static const AVOption options[] = {
    FILTER_OPTION(
        DenoiseOptions, sigma, "sigma", FLOAT, {.dbl = 0}, 0, 100,
        "the noise's standard deviation; 0 measures it, and its coarseness, in each plane"),
    FILTER_OPTION(DenoiseOptions, strength, "strength", FLOAT, {.dbl = 1}, 0.1, 4,
                  "a factor on the noise that is assumed"),
    FILTER_OPTION(DenoiseOptions, temporal, "temporal", BOOL, {.i64 = 1}, 0, 1,
                  "whether earlier frames help"),
    COLOUR_PLANES_OPTION(DenoiseOptions),
    {0},
};

const Filter denoise_filter = {
    .name = "denoise",
    .summary = "Remove noise and grain, with the help of earlier frames",
    .example = "denoise=strength=0.8",
    .notes = "It looks at no later frame, so it adds no delay to a camera.",
    .options = options,
    .options_size = sizeof(DenoiseOptions),
    .past = 1,
    .settling = {.frames = 32, .option = "strength", .per_unit = 48},
    .run = run,
};
