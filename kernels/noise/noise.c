#include "noise.h"

#include <libavutil/common.h>

extern const char group_cl[], noise_cl[];

static const ProgramSource source = {"noise", {group_cl, noise_cl}, NULL};

enum {
    BLOCK = 8,
    BLOCK_FLOATS = 8,
    MOST_ACROSS = 64,
    MOST_DOWN = 32,
};

static const Kernel *noise_kernel(Pass *pass, const char *entry, int depth, int group)
{
    return pass_kernel(pass, &source, NULL, entry,
                       "-DDEPTH=%d -DGROUP=%d -DGROUP_SUM=float4 -DMOST_BLOCKS=%d", depth, group,
                       MOST_ACROSS * MOST_DOWN);
}

Plane estimate_noise(Pass *pass, const Plane *plane, const Plane *borders, cl_int2 range)
{
    return estimate_noise_from(pass, plane, borders, range, 1 / 6.0f);
}

Plane estimate_noise_from(Pass *pass, const Plane *plane, const Plane *borders, cl_int2 range,
                          float share)
{
    const int group = pass_is_wide(pass) ? 1 : 128;
    const cl_int2 grid = {{FFMIN(plane->shape.width / BLOCK, MOST_ACROSS),
                           FFMIN(plane->shape.height / BLOCK, MOST_DOWN)}};
    const int count = grid.s[0] * grid.s[1];
    const int has_borders = borders != NULL;
    const Plane energies = pass_scratch(pass, BLOCK_FLOATS * MOST_ACROSS * MOST_DOWN, 1, 32);
    const Plane noise = pass_scratch(pass, NOISE_BANDS, 1, 32);
    if (count > 0)
        pass_launch(pass, noise_kernel(pass, "measure_blocks", plane->depth, group),
                    pass_is_wide(pass) ? 1 : grid.s[0], grid.s[1],
                    ARGS(ARG_PLANE(plane), ARG_PLANE(borders ? borders : plane), ARG(has_borders),
                         ARG_PLANE(&energies), ARG(grid), ARG(range)));
    pass_launch(pass, noise_kernel(pass, "average_flattest", plane->depth, group), group, 1,
                ARGS(ARG_PLANE(&energies), ARG(count), ARG(share), ARG_PLANE(&noise)));
    return noise;
}
