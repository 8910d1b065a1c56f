#include "tone.h"

extern const char tone_apply_cl[];

static const ProgramSource apply_source = {"tone", {tone_apply_cl}, NULL};

static bool is_tiled(const Tiling *tiling)
{
    return tiling->across * tiling->down > 1;
}

static const Kernel *apply_kernel(Pass *pass, const char *entry, int depth)
{
    return pass_kernel(pass, &apply_source, NULL, entry, "-DDEPTH=%d -DBINS=%d", depth,
                       histogram_bins(depth));
}

// A row for each curve; if tiled, a row for each cell between tile centres, with its four curves
// interleaved.
static Plane make_tables(Pass *pass, const ProgramSource *source, const Tone *tone,
                         const Plane *planes, int count, FilterFrames *frames)
{
    const Tiling *tiling = &tone->tiling;
    const int depth = tone->brightness->depth;
    const int bins = histogram_bins(depth);
    const int tiles = tiling->across * tiling->down;
    const Tally tally = pass_tally(pass, bins, tiles);
    for (int i = 0; i < count; i++)
        histogram_count(pass, &planes[i], tiling, tone->borders.memory ? &tone->borders : NULL,
                        &tally, 0);

    const Plane tables =
        is_tiled(tiling)
            ? pass_scratch(pass, 4 * (bins + 1), (tiling->across + 1) * (tiling->down + 1), depth)
            : pass_scratch(pass, bins + 1, 1, depth);
    const Plane state = filter_carry(pass, frames, 2 * (bins + 1), tiles, 32);
    const bool continues =
        frames->carried && frames->carried->shape.height == tiles && tone->smoothing > 0;
    const Plane *before = continues ? frames->carried : &tally.counts;
    const float keep = continues ? tone->smoothing / (1 + tone->smoothing) : 0;
    const int group = pass_is_wide(pass) ? 1 : 256;
    const Kernel *kernel = pass_kernel(pass, source, NULL, "make_curve",
                                       "-DDEPTH=%d -DBINS=%d -DGROUP=%d", depth, bins, group);
    const cl_int2 grid = {{tiling->across, tiling->down}};
    pass_launch(pass, kernel, group, tiles,
                ARGS(ARG_PLANE(&tally.counts), ARG_PLANE(before), ARG_PLANE(&state),
                     ARG_PLANE(&tables), ARG(grid), ARG(tone->range), ARG(tone->knobs), ARG(keep)));
    return tables;
}

void apply_curve(Pass *pass, const Plane *table, const Plane *input, const Plane *output)
{
    pass_launch_pixels(pass, apply_kernel(pass, "apply_curve", input->depth), input,
                       ARGS(ARG_PLANE(input), ARG_PLANE(table), ARG_PLANE(output)));
}

static void apply_tables(Pass *pass, const Tone *tone, const Plane *tables, const Plane *input,
                         const Plane *output)
{
    const Tiling *tiling = &tone->tiling;

    const cl_int2 grid = {{tiling->across, tiling->down}};
    const cl_float2 per_pixel = {{1 / (float)tiling->tile.s[0], 1 / (float)tiling->tile.s[1]}};
    if (is_tiled(tiling))
        pass_launch_pixels(pass, apply_kernel(pass, "blend_curves", input->depth), input,
                           ARGS(ARG_PLANE(input), ARG_PLANE(tables), ARG_PLANE(output), ARG(grid),
                                ARG(per_pixel)));
    else
        apply_curve(pass, tables, input, output);
}

void tone_run(Pass *pass, const ProgramSource *source, const void *options, FilterFrames *frames,
              TonePlan *plan)
{
    const AVFrame *frame = frames->input->frame;
    const Plane *input = frames->input->planes;
    const Plane *output = frames->output->planes;
    const int depth = input->depth;
    const bool is_rgb = frame_matrix(frame) == AVCOL_SPC_RGB;
    const int colours = is_rgb ? 3 : 1;
    const Plane brightness =
        is_rgb ? pass_scratch(pass, frame->width, frame->height, depth) : *input;
    if (is_rgb)
        pass_launch_pixels(pass, apply_kernel(pass, "find_brightness", depth), input,
                           ARGS(ARG_PLANE(&input[0]), ARG_PLANE(&input[1]), ARG_PLANE(&input[2]),
                                ARG_PLANE(&brightness)));
    Tone tone = {&brightness, frame_code_range(frame), frames->number == 0, whole_plane(input),
                 .smoothing = 0};
    plan(pass, options, &tone);

    if (is_rgb && !tone.is_linear) {
        const Plane tables = make_tables(pass, source, &tone, &brightness, 1, frames);
        const Plane after = pass_scratch(pass, frame->width, frame->height, depth);
        apply_tables(pass, &tone, &tables, &brightness, &after);
        pass_launch_pixels(pass, apply_kernel(pass, "scale_channels", depth), input,
                           ARGS(ARG_PLANE(&input[0]), ARG_PLANE(&input[1]), ARG_PLANE(&input[2]),
                                ARG_PLANE(&after), ARG_PLANE(&output[0]), ARG_PLANE(&output[1]),
                                ARG_PLANE(&output[2])));
    } else {
        const Plane tables = make_tables(pass, source, &tone, input, colours, frames);
        for (int i = 0; i < colours; i++)
            apply_tables(pass, &tone, &tables, &input[i], &output[i]);
    }
    filter_copy_others(pass, frames, is_rgb ? COLOUR_PLANES : 1);
}
