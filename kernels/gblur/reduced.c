// A wide blur leaves nothing that every row is needed for. So a cubic B-spline reduces the rows,
// the recursion blurs what is left, and the same spline expands the result.
#include "gblur.h"

#include <libavutil/common.h>
#include <math.h>

extern const char reals_cl[], gblur_reduced_cl[];

static const ProgramSource source = {"gblur", {reals_cl, gblur_reduced_cl}, NULL};

enum {
    LEAST_STEP = 2,
    MOST_STEP = 16,
    EDGE_KNOTS = 2, // beyond each end; the outermost sees only the edge row, as all further would
    BAND_KNOTS = 32,
};

bool gaussian_reduced(Pass *pass, double sigma_x, double sigma_y, const Plane *input,
                      const Plane *output)
{
    // The splines' error grows with the fourth power of the step. These keep it to a tenth of a
    // level, of up to 10 bits.
    const cl_int step = FFMIN((int)(sigma_y / (input->depth > 8 ? 3 : 2)), MOST_STEP);
    // A GPU's time for such a blur goes to its launches.
    if (!pass_is_wide(pass) || step < LEAST_STEP)
        return false;
    const int knots = divide_up(input->shape.height - 1, step) + 1 + 2 * EDGE_KNOTS;
    const Plane reduced = pass_scratch(pass, input->shape.width, knots, 16);
    const Plane blurred = pass_scratch(pass, input->shape.width, knots, 16);
    char defines[96];
    snprintf(defines, sizeof defines, "-DDEPTH=%d -DMOST_STEP=%d -DEDGE_KNOTS=%d -DBAND_KNOTS=%d",
             input->depth, MOST_STEP, EDGE_KNOTS, BAND_KNOTS);

    pass_launch(pass, pass_kernel(pass, &source, NULL, "reduce", "%s", defines), 1,
                divide_up(knots, BAND_KNOTS),
                ARGS(ARG_PLANE(input), ARG_PLANE(&reduced), ARG(step)));
    // Each spline has a variance of a third of a step squared.
    gaussian_recursive(pass, sigma_x, sqrt(pow(sigma_y / step, 2) - 2.0 / 3), &reduced, &blurred);
    pass_launch(pass, pass_kernel(pass, &source, NULL, "expand", "%s", defines), 1,
                divide_up(input->shape.height, step),
                ARGS(ARG_PLANE(&blurred), ARG_PLANE(output), ARG(step)));
    return true;
}
