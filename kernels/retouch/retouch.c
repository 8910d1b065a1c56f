#include "specks.h"

extern const char cells_cl[], retouch_cl[];

static const ProgramSource source = {"retouch", {cells_cl, motion_field_cl, retouch_cl}, NULL};

enum {
    MAX_SIZE = 31
};

typedef enum Polarity {
    POLARITY_BOTH,
    POLARITY_DARK,
    POLARITY_BRIGHT,
} Polarity;

typedef struct RetouchOptions {
    OptionsHeader header;
    int size;
    float strength;
    int polarity, temporal, show;
} RetouchOptions;

typedef struct Job {
    const RetouchOptions *options;
    const Plane *links; // NULL if no other frame helps
} Job;

// Red; on gray, a chequer of black and white.
static cl_int2 paint_for(const View *view, int plane)
{
    const int yuv = plane == 0 ? 81 : plane == 1 ? 90 : 240;
    const int depth = view->planes[0].depth;
    const int white = (1 << depth) - 1;
    const int red = view->is_rgb ? (plane == 2) * white : yuv << (depth - 8);
    return view->count == 1 ? (cl_int2){{0, white}} : (cl_int2){{red, red}};
}

static void fill_plane(Pass *pass, const RetouchOptions *options, const View *view, int index,
                       const Plane *target, const Specks *specks, const Neighbours *neighbours)
{
    const Plane *plane = &view->planes[index];
    const cl_int2 shift = index ? view->chroma_shift : (cl_int2){{0, 0}};
    const cl_int2 paint = options->show ? paint_for(view, index) : (cl_int2){{-1, -1}};
    const cl_int has_neighbours = neighbours != NULL;
    const Plane *first = neighbours ? &neighbours->views[0].planes[index] : plane;
    const Plane *second = neighbours ? &neighbours->views[1].planes[index] : plane;
    const Plane *field = neighbours ? specks->motion.levels : plane;
    const Plane *found = neighbours ? &neighbours->found : plane;
    pass_launch_cells(
        pass, pass_kernel(pass, &source, NULL, "fill_specks", "-DDEPTH=%d", plane->depth),
        32 * divide_up(plane->shape.width, 256), plane->shape.height,
        ARGS(ARG_PLANE(plane), ARG_PLANE(target), ARG_PLANE(&specks->mask), ARG(shift),
             ARG_PLANE(first), ARG_PLANE(second), ARG_PLANE(field), ARG(specks->motion.frame_bytes),
             ARG_PLANE(found), ARG(has_neighbours), ARG(paint)));
}

static SpeckRules rules_for(const RetouchOptions *options, const AVFrame *frame)
{
    static const int signs[] = {[POLARITY_DARK] = -1, [POLARITY_BRIGHT] = 1};
    const int side = FFMIN(frame->width, frame->height);
    return (SpeckRules){options->size ? options->size : av_clip(side / 72, 8, MAX_SIZE),
                        options->size ? options->size : av_clip(side / 115, 5, MAX_SIZE),
                        options->strength, signs[options->polarity]};
}

static void retouch_field(Pass *pass, const void *untyped, const FilterFrames *frames, int field)
{
    const Job *job = untyped;
    const int fields = picture_fields(frames->input);
    const View input = picture_view(frames->input, field, fields);
    const View output = picture_view(frames->output, field, fields);
    const Neighbours found =
        job->links ? find_neighbours(pass, frames, job->links, field) : (Neighbours){0};
    const Neighbours *neighbours = job->links ? &found : NULL;
    const SpeckRules rules = rules_for(job->options, frames->input->frame);
    const Specks specks = find_specks(pass, &input, neighbours, &rules);
    for (int i = 0; i < input.count && input.planes[i].shape.height; i++)
        fill_plane(pass, job->options, &input, i, &output.planes[i], &specks, neighbours);
}

static void run(Pass *pass, const void *untyped, FilterFrames *frames)
{
    const RetouchOptions *options = untyped;
    filter_copy_others(pass, frames, 0);
    const bool is_temporal = options->temporal && (frames->past[0] || frames->future[0]);
    const Plane links = is_temporal ? link_frames(pass, frames) : (Plane){0};
    filter_each_field(pass, &(Job){options, is_temporal ? &links : NULL}, frames, retouch_field);
}

static const AVOption options[] = {
    FILTER_OPTION(RetouchOptions, size, "size", INT, {.i64 = 0}, 0, MAX_SIZE,
                  "the largest speck's radius; 0 takes 8 to 31, by the picture's size"),
    FILTER_OPTION(RetouchOptions, strength, "strength", FLOAT, {.dbl = 1}, 0.25, 4,
                  "higher finds fainter specks, and takes more real detail for specks"),
    CHOICE_OPTION(RetouchOptions, polarity, "polarity", "polarity", POLARITY_BRIGHT,
                  "which specks to remove"),
    {"temporal",
     "whether neighbouring frames help, where there are any",
     offsetof(RetouchOptions, temporal),
     AV_OPT_TYPE_INT,
     {.i64 = 1},
     0,
     1,
     0,
     "temporal"},
    FILTER_OPTION(RetouchOptions, show, "show", BOOL, {.i64 = 0}, 0, 1,
                  "paint what it finds, in place of repairing it"),
    CHOICE("polarity", "both", POLARITY_BOTH),
    CHOICE("polarity", "dark", POLARITY_DARK),
    CHOICE("polarity", "bright", POLARITY_BRIGHT),
    CHOICE("temporal", "off", 0),
    CHOICE("temporal", "auto", 1),
    {0},
};

const Filter retouch_filter = {
    .name = "retouch",
    .summary = "Remove dust, dirt, glare points and short hairs",
    .example = "retouch=size=12:strength=1.2",
    .notes = "Every other pixel stays exactly as it was.",
    .options = options,
    .options_size = sizeof(RetouchOptions),
    .past = NEIGHBOUR_REACH,
    .future = NEIGHBOUR_REACH,
    .run = run,
};
