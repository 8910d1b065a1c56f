#include "survey.h"

#include "recolour.h"

extern const char borders_cl[], survey_cl[];

static const ProgramSource survey_source = {"survey", {borders_cl, cell_cl, survey_cl}, NULL};

enum {
    CELL_FLOATS = 8,
    SIDES = 4
};

static int group_size(const Pass *pass)
{
    return pass_is_wide(pass) ? 1 : 256;
}

Plane survey(Pass *pass, const Picture *picture, const SurveyPlan *plan)
{
    const View view = picture_view(picture, 0, 1);
    const Plane *planes = view.planes;
    const int second = view.count > 1;
    const int third = 2 * second;
    const Plane cells =
        pass_scratch(pass, CELL_FLOATS * (SURVEY_CELLS * SURVEY_CELLS + 1), plan->fields, 32);
    const Matrix to_rgb = signal_matrix(picture->frame, planes->depth);
    const cl_float4 to_brightness = brightness_row(picture->frame);
    const cl_int4 area = roi_in_frame(pass, plan->roi, planes, plan->is_first);
    const cl_int2 range = frame_code_range(picture->frame);
    const cl_int finds_borders = plan->roi->finds_borders;
    const Kernel *kernel =
        pass_kernel(pass, &survey_source, NULL, "survey", "-DDEPTH=%d -DGROUP=%d -DSIDE=%d",
                    planes->depth, group_size(pass), SURVEY_CELLS);
    pass_launch(pass, kernel, group_size(pass) * (SIDES + SURVEY_CELLS), plan->fields,
                ARGS(ARG_PLANE(planes), ARG_PLANE(&planes[second]), ARG_PLANE(&planes[third]),
                     ARG_PLANE(&cells), ARG(view.chroma_shift), ARG(to_rgb), ARG(to_brightness),
                     ARG(area), ARG(plan->squarings), ARG(range), ARG(finds_borders)));
    return cells;
}

void judge(Pass *pass, const ProgramSource *source, const Plane *surveyed, const Plane *before,
           const Plane *memory, const Plane *table, cl_float4 knobs)
{
    const cl_int remembers = before != NULL;
    const Kernel *kernel = pass_kernel(
        pass, source, NULL, "judge",
        "-DDEPTH=8 -DGROUP=%d -DGROUP_SUM=float4 -DSIDE=%d -DWIDTH=SIDE -DHEIGHT=SIDE -DREACH=2",
        group_size(pass), SURVEY_CELLS);
    pass_launch(pass, kernel, group_size(pass), surveyed->shape.height,
                ARGS(ARG_PLANE(surveyed), ARG_PLANE(before ? before : surveyed), ARG_PLANE(memory),
                     ARG_PLANE(table), ARG(remembers), ARG(knobs)));
}

void correct_gains(Pass *pass, const ProgramSource *source, const SurveyPlan *plan, int side,
                   cl_float4 knobs, FilterFrames *frames)
{
    const Plane surveyed = survey(pass, frames->input, plan);
    const Plane memory = filter_carry(pass, frames, MEMORY_FLOATS, MEMORY_ROWS, 32);
    const Plane gains = pass_scratch(pass, 4 * side, side, 32);
    judge(pass, source, &surveyed, frames->carried, &memory, &gains, knobs);
    apply_gains(pass, &gains, frames);
}
