#include "batch/batch.h"
#include "histogram/borders.h"
#include "inverse.h"

#include <math.h>
#include <string.h>

extern const char batch_cl[], group_cl[], reals_cl[], transpose_cl[];
extern const char deblur_design_cl[], deblur_cells_cl[], deblur_noise_cl[], deblur_recursion_cl[],
    deblur_blend_cl[];

static const ProgramSource cells_source = {
    "deblur", {batch_cl, reals_cl, deblur_design_cl, deblur_cells_cl}, NULL};
static const ProgramSource noise_source = {
    "deblur", {batch_cl, group_cl, deblur_design_cl, deblur_noise_cl}, NULL};
static const ProgramSource recursion_source = {
    "deblur", {batch_cl, transpose_cl, deblur_design_cl, deblur_recursion_cl}, NULL};
static const ProgramSource blend_source = {
    "deblur", {batch_cl, reals_cl, deblur_design_cl, deblur_blend_cl}, NULL};

// As in the kernels.
enum {
    CELL = 8,
    BLOCK = 32,
    BOX_RADIUS = 2,
    BLEND_ROWS = 16,
    CHOICE_BYTES = sizeof(Inverse) + 3 * sizeof(float),
};

// What is left of a blur's width and height in the pixels of full and of subsampled planes.
static const double SCALES[][2] = {{1, 1}, {0.5, 1}, {0.5, 0.5}, {0.25, 0.25}};

typedef struct DeblurOptions {
    OptionsHeader header;
    float sigma, noise, chroma;
    int planes;
    Design designs[2][FF_ARRAY_ELEMS(SCALES)]; // for frames, and for fields
} DeblurOptions;

typedef struct Job {
    const DeblurOptions *options;
    Design designs[2]; // for the first plane, and for the others
    Plane uploaded, borders;
    cl_int2 frame_size;
    Plane choices; // a row for each plane or field
    const Plane *before;
} Job;

static int prepare(void *untyped, const BurnishObserver *observer)
{
    (void)observer;
    DeblurOptions *options = untyped;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(SCALES); i++) {
        const bool is_given = i > 0 && options->chroma >= 0;
        const double across = is_given ? options->chroma : options->sigma * SCALES[i][0];
        const double down = is_given ? options->chroma : options->sigma * SCALES[i][1];
        design_inverses(&options->designs[0][i], across, down);
        design_inverses(&options->designs[1][i], across, down / 2);
    }
    return 0;
}

// Rare layouts take the next smaller blur, which can do no harm.
static int chroma_scale(const Picture *picture)
{
    const cl_int2 shift = picture_view(picture, 0, 1).chroma_shift;
    return shift.s[0] > 1 ? 3 : shift.s[1] ? 2 : shift.s[0];
}

static const int *strides_of(const Job *job, const Batch *batch)
{
    return job->designs[!batch->lumas].strides;
}

static Plane rows_for(const Plane *choices, const Batch *batch)
{
    return plane_part(choices, 0, batch->first, CHOICE_BYTES, batch->count);
}

// Returns the noise near each corner of the cells.
static Batch choose_inverses(Pass *pass, const Job *job, const Batch *input)
{
    const int *strides = strides_of(job, input);
    Batch cells = *input;
    Batch corners = *input;
    for (int i = 0; i < input->count; i++) {
        const int columns = divide_up(input->shapes[i].width, CELL * strides[0]);
        const int rows = divide_up(input->shapes[i].height, CELL * strides[1]);
        cells.shapes[i] = (PlaneShape){.width = 4 * columns, .height = rows};
        corners.shapes[i] = (PlaneShape){.width = 2 * (columns + 1), .height = rows + 1};
    }
    batch_place_scratch(pass, &cells);
    batch_place_scratch(pass, &corners);

    const int group = pass_is_wide(pass) ? 1 : 256;
    const Kernel *measure =
        pass_kernel(pass, &cells_source, NULL, "measure_cells", "-DDEPTH=%d", input->depth);
    const Kernel *choose = pass_kernel(pass, &noise_source, NULL, "choose_inverse",
                                       "-DDEPTH=8 -DGROUP=%d -DGROUP_SUM=float4", group);
    const float rounding = ldexpf(0.29f, 8 - input->depth);
    const cl_int2 grid = batch_extent(&corners);
    const int continues = job->before != NULL;
    const Plane choices = rows_for(&job->choices, input);
    const Plane before = continues ? rows_for(job->before, input) : job->uploaded;
    pass_launch_cells(pass, measure, grid.s[0] / 2 - 1, input->count * (grid.s[1] - 1),
                      ARGS(ARG_BATCH(input), ARG_BATCH(&cells), ARG(input->count),
                           ARG(input->lumas), ARG_PLANE(&job->uploaded)));
    pass_launch(pass, choose, group, input->count * (grid.s[1] + 1),
                ARGS(ARG_BATCH(&cells), ARG_BATCH(&corners), ARG(input->count), ARG(input->lumas),
                     ARG_PLANE(&job->uploaded), ARG_PLANE(&before), ARG(continues),
                     ARG_PLANE(&choices), ARG_PLANE(&job->borders), ARG(job->frame_size),
                     ARG(job->options->noise), ARG(rounding)));
    return corners;
}

// Returns the planes transposed, with `margin` more pixels at each end of what were their columns,
// and `slack` more at the far end.
static Batch resonate(Pass *pass, const Plane *choices, const Batch *input, int margin, int slack)
{
    Batch output = *input;
    for (int i = 0; i < input->count; i++)
        output.shapes[i] = (PlaneShape){.width = input->shapes[i].height + 2 * margin + slack,
                                        .height = input->shapes[i].width};
    batch_place_scratch(pass, &output);
    const bool is_first = input->depth < 32;
    const Kernel *kernel = pass_kernel(pass, &recursion_source, NULL, "resonate",
                                       "-cl-denorms-are-zero -DDEPTH=%d -DAXIS=%s -DGROUP=%d",
                                       is_first && input->depth > 8 ? 16 : 8,
                                       is_first ? "DOWN" : "ACROSS", pass_is_wide(pass) ? 1 : 128);
    const cl_int2 extent = batch_extent(&output);
    pass_launch_cells(pass, kernel, extent.s[1], input->count * divide_up(extent.s[0], BLOCK),
                      ARGS(ARG_BATCH(input), ARG_BATCH(&output), ARG(input->count),
                           ARG_PLANE(choices), ARG(margin)));
    return output;
}

static void filter_batch(Pass *pass, const void *untyped, const Batch *input, const Batch *output)
{
    const Job *job = untyped;
    const int *strides = strides_of(job, input);
    const bool wide = pass_is_wide(pass);
    const int columns = wide ? 256 : 128;
    const int margin = wide ? 16 : BOX_RADIUS * strides[0];
    const int lead = margin + WINDOW_RADIUS * strides[0];

    const Plane choices = rows_for(&job->choices, input);
    const Batch corners = choose_inverses(pass, job, input);
    const Batch halfway =
        resonate(pass, &choices, input, (BOX_RADIUS + WINDOW_RADIUS) * strides[1], 0);
    const Batch resonant =
        resonate(pass, &choices, &halfway, lead, wide ? BOX_RADIUS * strides[0] : 0);

    const Kernel *kernel = pass_kernel(
        pass, &blend_source, NULL, "blend",
        "-cl-denorms-are-zero -DDEPTH=%d -DSTRIDE=%d -DCOLUMNS=%d -DMARGIN=%d -DLEAD=%d -DROWS=%d",
        input->depth, strides[0], columns, margin, lead, BLEND_ROWS);
    const cl_int2 extent = batch_extent(input);
    pass_launch(pass, kernel, divide_up(extent.s[0], columns - 2 * margin) * (wide ? 1 : columns),
                input->count * divide_up(extent.s[1], BLEND_ROWS * strides[1]) * strides[1],
                ARGS(ARG_BATCH(input), ARG_BATCH(&resonant), ARG_BATCH(&corners), ARG_BATCH(output),
                     ARG(input->count), ARG_PLANE(&choices), ARG(strides[1])));
}

static void run(Pass *pass, const void *untyped, FilterFrames *frames)
{
    const DeblurOptions *options = untyped;
    const int fields = picture_fields(frames->input);
    // The width tells the next frame which planes and fields the rows stand for.
    const int width = CHOICE_BYTES + 2 * options->planes + fields;
    const Design *designs = options->designs[fields - 1];
    Job job = {.options = options, .designs = {designs[0], designs[chroma_scale(frames->input)]}};
    job.uploaded = pass_upload(pass, job.designs, sizeof job.designs);
    job.borders = find_borders(pass, frames->input->planes, frame_code_range(frames->input->frame));
    job.frame_size = (cl_int2){{frames->input->frame->width, frames->input->frame->height}};
    job.choices = filter_carry(pass, frames, width, MAX_BATCH, 8);
    job.before = frames->carried && frames->carried->shape.width == width ? frames->carried : NULL;
    const bool strides_differ =
        memcmp(job.designs[0].strides, job.designs[1].strides, sizeof designs->strides) != 0;
    filter_each_batch(pass, &job, frames, options->planes, strides_differ, filter_batch);
}

static const AVOption options[] = {
    FILTER_OPTION(DeblurOptions, sigma, "sigma", FLOAT, {.dbl = 1}, 0, MAX_SIGMA,
                  "standard deviation of the blur, in pixels of the frame"),
    FILTER_OPTION(DeblurOptions, noise, "noise", FLOAT, {.dbl = 0}, 0, 32,
                  "standard deviation of the noise, in 8-bit levels; more is gentler, and 0 "
                  "measures it"),
    FILTER_OPTION(
        DeblurOptions, chroma, "chroma", FLOAT, {.dbl = -1}, -1, MAX_SIGMA,
        "sigma for subsampled chroma, in its own pixels; below 0 takes what a lens gives"),
    COLOUR_PLANES_OPTION(DeblurOptions),
    {0},
};

const Filter deblur_filter = {
    .name = "deblur",
    .summary = "Undo a Gaussian blur, such as that of a soft lens or scan",
    .example = "deblur=1.5",
    .notes = "It goes as far as grain and compression allow, and leaves alone what is sharp "
             "already, such as captions and the edges of black bars. Raise sigma until halos "
             "appear, then go back a little. gblur=S blurs chroma more than a lens does; "
             "deblur=S:chroma=S undoes that.",
    .options = options,
    .options_size = sizeof(DeblurOptions),
    .prepare = prepare,
    .settling = {.frames = 32},
    .run = run,
};
