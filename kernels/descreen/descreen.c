// A survey of the spectrum finds the peaks. Each is fitted with a sine, which is subtracted right
// up to the frame's edges and costs the picture almost nothing. Only a peak that a sine does not
// explain gets a notch, and a second transform. Two kinds of pattern make no clear peak and have
// searches of their own: a coarse sine, and one whose phase wanders from row to row.
// The device decides; nothing returns to the host.
#include "filter.h"

#include <math.h>

extern const char cells_cl[], reals_cl[], fft_cl[], descreen_tiles_cl[], descreen_spectrum_cl[],
    descreen_peaks_cl[], descreen_sines_cl[], descreen_probes_cl[], descreen_judge_cl[],
    descreen_coarse_cl[], descreen_streak_cl[], descreen_pattern_cl[];

static const ProgramSource source = {"descreen",
                                     {cells_cl, reals_cl, fft_cl, descreen_tiles_cl,
                                      descreen_spectrum_cl, descreen_peaks_cl, descreen_sines_cl,
                                      descreen_probes_cl, descreen_judge_cl, descreen_coarse_cl,
                                      descreen_streak_cl, descreen_pattern_cl},
                                     NULL};

enum {
    MOST_BITS = 10,
    LEAST_SIDE = 32, // a smaller plane has too few frequencies to tell a peak from the picture
    MOST_PEAKS = 128,
    PROBES = 12,      // along each side, for how much of the plane a screen covers
    PROBED_PEAKS = 4, // the strongest, which may be lines of text
    THUMBNAIL_SIDE = 256,
    COARSEST_PEAK = 40, // pixels a period; beyond, pictures have peaks of their own
    VECTOR = 16,        // the most floats that a kernel loads at once
    EACH_ROWS = 8,      // as in vector.cl
    // As in descreen_streak.cl.
    BANDS = 32,
    MOST_SEGMENTS = 32,
};

typedef struct DescreenOptions {
    OptionsHeader header;
    float threshold, period;
    int planes;
} DescreenOptions;

// How tiles cover one side of a plane.
typedef struct Axis {
    cl_int bits;          // of the transform's size
    cl_int length, taper; // of the window; the rest of the transform is padding
    cl_int count, first, step;
} Axis;

typedef struct Tiling {
    Axis x, y;
} Tiling;

typedef struct Survey {
    Tiling tiling;
    Plane spectra, power;
} Survey;

// What is to be taken out of a plane.
typedef struct Findings {
    Tiling tiling;
    Plane counts, peaks, amplitudes, waves;
} Findings;

// Sine windows, within the plane.
static Axis survey_axis(int side)
{
    const int length = FFMIN(side, 1 << MOST_BITS) & ~1;
    const int count = divide_up(side - 1, length);
    const int step = count > 1 ? divide_up(side - length, count - 1) : length;
    return (Axis){av_ceil_log2(length), length, length / 2, count, 0, step};
}

// Flat windows, with margins that are thrown away.
static Axis notch_axis(int side)
{
    const int margin = av_clip(side / 8, 32, 64);
    const int count = divide_up(side, (1 << MOST_BITS) - 2 * margin);
    const int step = divide_up(side, count);
    const int length = step + 2 * margin;
    return (Axis){av_ceil_log2(length), length, margin / 2, count, -margin, step};
}

static int tile_count(const Tiling *tiling)
{
    return tiling->x.count * tiling->y.count;
}

// That a work-group transforms at once.
static int lines(const Pass *pass)
{
    return pass_is_wide(pass) ? 16 : 4;
}

static int spectrum_width(const Pass *pass, const Tiling *tiling)
{
    return (1 << tiling->x.bits) / 2 + lines(pass);
}

static Plane take_spectra(Pass *pass, const Tiling *tiling)
{
    return pass_scratch(pass, 2 * spectrum_width(pass, tiling),
                        tile_count(tiling) << tiling->y.bits, 32);
}

static const Kernel *find_kernel(Pass *pass, const Plane *plane, const char *entry)
{
    return pass_kernel(pass, &source, NULL, entry,
                       "-DDEPTH=%d -DLINES=%d -DMOST_PEAKS=%d -DPROBES=%d -DPROBED_PEAKS=%d",
                       plane->depth, lines(pass), MOST_PEAKS, PROBES, PROBED_PEAKS);
}

// Runs `count` transforms in each tile.
static void launch_lines(Pass *pass, const Kernel *kernel, const Tiling *tiling, int count,
                         const KernelArgument *arguments)
{
    if (kernel)
        pass_launch(pass, kernel, divide_up(count, lines(pass)) * (int)kernel->group[0],
                    tile_count(tiling), arguments);
}

static void launch_group(Pass *pass, const Kernel *kernel, const KernelArgument *arguments)
{
    pass_launch(pass, kernel, 1, 1, arguments);
}

// Without `notches` it leaves the tiles' spectra; with them, the rows' spectra of what they hold.
static void transform(Pass *pass, const Plane *input, const Plane *picture, const Plane *counts,
                      const Survey *survey, const Plane *notches)
{
    const Tiling *tiling = &survey->tiling;
    const int is_float = picture->depth == 32;
    const int is_notching = notches != NULL;
    // In a survey, a sine's peak is its amplitude in 8-bit levels.
    const float scale = notches ? ldexpf(1, -tiling->x.bits - tiling->y.bits)
                                : ldexpf((float)(M_PI * M_PI), 7 - input->depth) /
                                      (float)(tiling->x.length * tiling->y.length);
    launch_lines(pass, find_kernel(pass, input, "transform_rows"), tiling,
                 divide_up(tiling->y.length, 2),
                 ARGS(ARG_PLANE(picture), ARG_PLANE(&survey->spectra), ARG_PLANE(counts),
                      ARG(*tiling), ARG(is_float), ARG(is_notching)));
    launch_lines(pass, find_kernel(pass, input, "transform_columns"), tiling,
                 spectrum_width(pass, tiling),
                 ARGS(ARG_PLANE(&survey->spectra), ARG_PLANE(notches ? notches : counts),
                      ARG_PLANE(counts), ARG(*tiling), ARG(scale), ARG(is_notching)));
}

static Tiling survey_tiling(const Plane *picture)
{
    return (Tiling){survey_axis(picture->shape.width), survey_axis(picture->shape.height)};
}

// The survey of the input itself also clears the counts.
static Survey take_survey(Pass *pass, const Plane *input, const Plane *picture, const Plane *counts)
{
    const Tiling tiling = survey_tiling(picture);
    const Survey survey = {
        tiling, take_spectra(pass, &tiling),
        pass_scratch(pass, (1 << tiling.x.bits) / 2 + 1, 1 << tiling.y.bits, 32)};
    const int is_first = picture == input;
    transform(pass, input, picture, counts, &survey, NULL);
    pass_launch_cells(pass, find_kernel(pass, input, "mean_power"), survey.power.shape.width,
                      survey.power.shape.height,
                      ARGS(ARG_PLANE(&survey.spectra), ARG_PLANE(&survey.power), ARG_PLANE(counts),
                           ARG(tiling), ARG(is_first)));
    return survey;
}

static void find_peaks(Pass *pass, const Plane *input, const Survey *survey, const Findings *found,
                       float prominence, float least_frequency)
{
    const PlaneShape *bins = &survey->power.shape;
    // Five words each, and no two within two bins of each other.
    const Plane candidates =
        pass_scratch(pass, 5 * divide_up(bins->width, 3), divide_up(bins->height, 3), 32);
    const Plane merged = pass_scratch(pass, candidates.shape.width, candidates.shape.height, 32);
    pass_launch_cells(pass, find_kernel(pass, input, "find_peaks"), bins->width, bins->height,
                      ARGS(ARG_PLANE(&survey->power), ARG_PLANE(&candidates),
                           ARG_PLANE(&found->counts), ARG(survey->tiling), ARG(prominence),
                           ARG(least_frequency)));
    pass_launch_cells(pass, find_kernel(pass, input, "merge_peaks"), 32, 128,
                      ARGS(ARG_PLANE(&candidates), ARG_PLANE(&merged), ARG_PLANE(&found->counts),
                           ARG(survey->tiling)));
    pass_launch(pass, find_kernel(pass, input, "measure_peaks"), MOST_PEAKS, 1,
                ARGS(ARG_PLANE(&survey->spectra), ARG_PLANE(&survey->power), ARG_PLANE(&merged),
                     ARG_PLANE(&found->counts), ARG_PLANE(&found->peaks),
                     ARG_PLANE(&found->amplitudes), ARG(survey->tiling)));
    pass_launch_cells(pass, find_kernel(pass, input, "probe_pattern"), PROBES,
                      PROBES * PROBED_PEAKS,
                      ARGS(ARG_PLANE(input), ARG_PLANE(&found->peaks), ARG_PLANE(&found->counts),
                           ARG(prominence)));
    launch_group(pass, find_kernel(pass, input, "judge_peaks"),
                 ARGS(ARG_PLANE(&found->peaks), ARG_PLANE(&found->counts), ARG(prominence)));
}

static void find_streak(Pass *pass, const Plane *input, const Survey *survey, const Findings *found,
                        float prominence, float least_frequency)
{
    const int rows = FFALIGN(input->shape.height, VECTOR);
    const Plane bands = pass_scratch(pass, survey->power.shape.width, BANDS, 32);
    const Plane segments = pass_scratch(pass, rows, 2 * MOST_SEGMENTS, 32);
    pass_launch_cells(pass, find_kernel(pass, input, "sum_bands"), bands.shape.width, BANDS,
                      ARGS(ARG_PLANE(&survey->power), ARG_PLANE(&bands)));
    launch_group(pass, find_kernel(pass, input, "choose_streak"),
                 ARGS(ARG_PLANE(&survey->power), ARG_PLANE(&bands), ARG_PLANE(&found->peaks),
                      ARG_PLANE(&found->counts), ARG(survey->tiling), ARG(prominence),
                      ARG(least_frequency)));
    pass_launch_cells(pass, find_kernel(pass, input, "sum_segments"), MOST_SEGMENTS, rows,
                      ARGS(ARG_PLANE(input), ARG_PLANE(&found->counts), ARG_PLANE(&segments)));
    pass_launch(pass, find_kernel(pass, input, "fit_waves"),
                pass_is_wide(pass) ? rows / VECTOR : rows, 1,
                ARGS(ARG_PLANE(input), ARG_PLANE(&segments), ARG_PLANE(&found->counts),
                     ARG_PLANE(&found->waves)));
    launch_group(pass, find_kernel(pass, input, "confirm_streak"),
                 ARGS(ARG_PLANE(input), ARG_PLANE(&found->waves), ARG_PLANE(&found->peaks),
                      ARG_PLANE(&found->counts), ARG(found->tiling)));
}

static void find_coarse_sine(Pass *pass, const Plane *input, const Findings *found,
                             float prominence, float least_frequency)
{
    const cl_int2 block = {{divide_up(input->shape.width, THUMBNAIL_SIDE),
                            divide_up(input->shape.height, THUMBNAIL_SIDE)}};
    const int width = input->shape.width / block.s[0];
    const int height = input->shape.height / block.s[1];
    const Plane room = pass_scratch(pass, width + VECTOR, height, 32);
    const Plane picture = plane_part(&room, 0, 0, width, height);
    const Plane slopes = pass_scratch(pass, width, height, 32);
    pass_launch_cells(pass, find_kernel(pass, input, "shrink"), width + VECTOR, height,
                      ARGS(ARG_PLANE(input), ARG_PLANE(&found->peaks),
                           ARG_PLANE(&found->amplitudes), ARG_PLANE(&found->counts),
                           ARG_PLANE(&room), ARG(found->tiling), ARG(block)));
    pass_launch_cells(pass, find_kernel(pass, input, "level_slopes"), width, height,
                      ARGS(ARG_PLANE(&picture), ARG_PLANE(&slopes)));
    const Survey survey = take_survey(pass, input, &slopes, &found->counts);
    launch_group(pass, find_kernel(pass, input, "find_coarse_sine"),
                 ARGS(ARG_PLANE(&picture), ARG_PLANE(&survey.power), ARG_PLANE(&found->peaks),
                      ARG_PLANE(&found->amplitudes), ARG_PLANE(&found->counts), ARG(survey.tiling),
                      ARG(found->tiling), ARG(block), ARG(prominence), ARG(least_frequency)));
}

static Findings find_patterns(Pass *pass, const DescreenOptions *options, const Plane *input)
{
    const Tiling tiling = survey_tiling(input);
    // The widths are the words of Counts, Peak, float2 and Wave.
    const Findings found = {tiling, pass_scratch(pass, 9 + PROBED_PEAKS, 1, 32),
                            pass_scratch(pass, 7 * MOST_PEAKS, 1, 32),
                            pass_scratch(pass, 2 * tile_count(&tiling), MOST_PEAKS, 32),
                            pass_scratch(pass, 4 * FFALIGN(input->shape.height, VECTOR), 1, 32)};
    const Block *mark = pass->scratch;
    const Survey survey = take_survey(pass, input, input, &found.counts);
    const float prominence = powf(10, options->threshold / 10);
    const float least_frequency = 1 / options->period;
    const int coarsest =
        FFMAX(COARSEST_PEAK, 3 * FFMAX(input->shape.width, input->shape.height) / THUMBNAIL_SIDE);
    const float least_peak = FFMAX(least_frequency, 1 / (float)coarsest);
    find_peaks(pass, input, &survey, &found, prominence, least_peak);
    find_streak(pass, input, &survey, &found, prominence, least_peak);
    find_coarse_sine(pass, input, &found, prominence, least_frequency);
    pass_drop_scratch(pass, mark);
    return found;
}

// These kernels all return at once if no peak needs a notch.
static void notch(Pass *pass, const Findings *found, const Plane *rest, const Plane *output)
{
    const Tiling tiling = {notch_axis(output->shape.width), notch_axis(output->shape.height)};
    const Survey tiles = {.tiling = tiling, .spectra = take_spectra(pass, &tiling)};
    const Plane notches = pass_scratch(pass, spectrum_width(pass, &tiling), 1 << tiling.y.bits, 32);
    pass_launch_cells(pass, find_kernel(pass, output, "draw_notches"), notches.shape.width,
                      notches.shape.height,
                      ARGS(ARG_PLANE(&found->peaks), ARG_PLANE(&found->counts), ARG_PLANE(&notches),
                           ARG(tiling)));
    transform(pass, output, rest, &found->counts, &tiles, &notches);
    launch_lines(pass, find_kernel(pass, output, "subtract_notches"), &tiling,
                 divide_up(tiling.y.step, 2),
                 ARGS(ARG_PLANE(rest), ARG_PLANE(&tiles.spectra), ARG_PLANE(&found->counts),
                      ARG_PLANE(output), ARG(tiling)));
}

static void filter_plane(Pass *pass, const DescreenOptions *options, const Plane *input,
                         const Plane *output)
{
    const PlaneShape *shape = &input->shape;
    if (FFMIN(shape->width, shape->height) < LEAST_SIDE) {
        pass_copy_plane(pass, input, output);
        return;
    }
    const Findings found = find_patterns(pass, options, input);
    const Plane rest = pass_scratch(pass, shape->width, shape->height, 32);
    pass_launch_cells(pass, find_kernel(pass, input, "subtract_sines"), shape->width,
                      divide_up(shape->height, EACH_ROWS),
                      ARGS(ARG_PLANE(input), ARG_PLANE(&found.peaks), ARG_PLANE(&found.amplitudes),
                           ARG_PLANE(&found.waves), ARG_PLANE(&found.counts), ARG_PLANE(&rest),
                           ARG_PLANE(output), ARG(found.tiling)));
    notch(pass, &found, &rest, output);
}

static void filter_field(Pass *pass, const void *untyped, const FilterFrames *frames, int field)
{
    const DescreenOptions *options = untyped;
    const int fields = picture_fields(frames->input);
    const View input = picture_view(frames->input, field, fields);
    const View output = picture_view(frames->output, field, fields);
    const Block *mark = pass->scratch;
    for (int i = 0; i < input.count && input.planes[i].shape.height; i++) {
        if (options->planes >> i & 1)
            filter_plane(pass, options, &input.planes[i], &output.planes[i]);
        pass_drop_scratch(pass, mark);
    }
}

static void run(Pass *pass, const void *options, FilterFrames *frames)
{
    filter_each_field(pass, options, frames, filter_field);
    filter_copy_others(pass, frames, ((const DescreenOptions *)options)->planes);
}

static const AVOption options[] = {
    FILTER_OPTION(DescreenOptions, threshold, "threshold", FLOAT, {.dbl = 13}, 6, 40,
                  "dB by which a peak must stand above the spectrum around it"),
    FILTER_OPTION(DescreenOptions, period, "period", FLOAT, {.dbl = 512}, 2, 4096,
                  "the coarsest pattern to remove, in pixels of each plane"),
    COLOUR_PLANES_OPTION(DescreenOptions),
    {0},
};

const Filter descreen_filter = {
    .name = "descreen",
    .summary = "Remove regular patterns: print screens, herringbone",
    .example = "descreen=threshold=10",
    .notes = "A picture with no such pattern passes unchanged, and so do lines of legible text. A "
             "pattern must repeat more than three times. A fine, "
             "regular texture that fills "
             "much of the frame, such as cloth, counts as one. A printed screen must cover a fifth "
             "of the frame, so crop a page to its picture. With the screen goes all "
             "detail finer than its dots, so text beside the picture turns soft. Planes or fields "
             "of under 32 pixels a side are left as they are.",
    .options = options,
    .options_size = sizeof(DescreenOptions),
    .run = run,
};
