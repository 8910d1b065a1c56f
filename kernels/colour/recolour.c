#include "recolour.h"

extern const char gains_cl[];

void recolour(Pass *pass, const ProgramSource *source, const Recolouring *recolouring,
              const Plane *table, const FilterFrames *frames)
{
    const View view = picture_view(frames->input, 0, 1);
    const Plane *input = view.planes;
    const Plane *output = frames->output->planes;
    const int second = view.count > 1;
    const int third = 2 * second;
    const Kernel *kernel =
        pass_kernel(pass, source, NULL, "recolour_frame",
                    "-DDEPTH=%d -DSHIFT_X=%d -DSHIFT_Y=%d -DIS_GRAY=%d -DIS_RGB=%d", input->depth,
                    view.chroma_shift.s[0], view.chroma_shift.s[1], !second, view.is_rgb);
    const cl_int is_interlaced = picture_fields(frames->input) > 1;
    const int run = 8; // as in colour.cl
    // The second field may need a row of chroma that the plane lacks.
    const int rows = FFALIGN(input[second].shape.height, 1 + is_interlaced);
    pass_launch(pass, kernel, pass_is_wide(pass) ? 1 : divide_up(input[second].shape.width, run),
                rows,
                ARGS(ARG_PLANE(input), ARG_PLANE(&input[second]), ARG_PLANE(&input[third]),
                     ARG_PLANE(output), ARG_PLANE(&output[second]), ARG_PLANE(&output[third]),
                     ARG_PLANE(table ? table : input), ARG(*recolouring), ARG(is_interlaced)));
    filter_copy_others(pass, frames, COLOUR_PLANES);
}

void apply_gains(Pass *pass, const Plane *gains, const FilterFrames *frames)
{
    static const ProgramSource source = RECOLOUR_SOURCE("gains", gains_cl);
    const AVFrame *frame = frames->input->frame;
    const Matrix to = signal_matrix(frame, frames->input->planes->depth);
    const Matrix from = frames->input->plane_count > 1 ? matrix_inverse(to, 1)
                                                       : (Matrix){{{{1 / to.rows[0].s[0]}}}};
    const Recolouring setup = {to,
                               from,
                               {{{(float)gains->shape.width / 4 / (float)frame->width,
                                  (float)gains->shape.height / (float)frame->height}}}};
    recolour(pass, &source, &setup, gains, frames);
}
