#include "borders.h"

extern const char borders_cl[];

static const ProgramSource source = {"borders", {borders_cl}, NULL};

Plane find_borders(Pass *pass, const Plane *brightness, cl_int2 range)
{
    const int group = pass_is_wide(pass) ? 1 : 256;
    const Plane borders = pass_scratch(pass, 4, 1, 32);
    const Kernel *kernel = pass_kernel(pass, &source, NULL, "find_borders", "-DDEPTH=%d -DGROUP=%d",
                                       brightness->depth, group);
    pass_launch(pass, kernel, group, 4,
                ARGS(ARG_PLANE(brightness), ARG_PLANE(&borders), ARG(range)));
    return borders;
}
