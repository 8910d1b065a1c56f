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

static int group_size(const Pass *pass)
{
    return pass_is_wide(pass) ? 1 : 128;
}

static const Kernel *noise_kernel(Pass *pass, const char *entry, int depth)
{
    return pass_kernel(pass, &source, NULL, entry,
                       "-DDEPTH=%d -DGROUP=%d -DGROUP_SUM=float4 -DMOST_BLOCKS=%d", depth,
                       group_size(pass), MOST_ACROSS * MOST_DOWN);
}

NoiseSample sample_noise(Pass *pass, const Plane *plane, const Plane *borders, cl_int2 range)
{
    const cl_int2 grid = {{FFMIN(plane->shape.width / BLOCK, MOST_ACROSS),
                           FFMIN(plane->shape.height / BLOCK, MOST_DOWN)}};
    const int count = grid.s[0] * grid.s[1];
    const int has_borders = borders != NULL;
    const Plane energies = pass_scratch(pass, BLOCK_FLOATS * MOST_ACROSS * MOST_DOWN, 1, 32);
    if (count > 0)
        pass_launch(pass, noise_kernel(pass, "measure_blocks", plane->depth),
                    pass_is_wide(pass) ? 1 : grid.s[0], grid.s[1],
                    ARGS(ARG_PLANE(plane), ARG_PLANE(borders ? borders : plane), ARG(has_borders),
                         ARG_PLANE(&energies), ARG(grid), ARG(range)));
    return (NoiseSample){energies, count, plane->depth};
}

Plane noise_of_flattest(Pass *pass, const NoiseSample *sample, float share)
{
    const Plane noise = pass_scratch(pass, NOISE_BANDS, 1, 32);
    pass_launch(
        pass, noise_kernel(pass, "average_flattest", sample->depth), group_size(pass), 1,
        ARGS(ARG_PLANE(&sample->energies), ARG(sample->count), ARG(share), ARG_PLANE(&noise)));
    return noise;
}

Plane estimate_noise(Pass *pass, const Plane *plane, const Plane *borders, cl_int2 range)
{
    const NoiseSample sample = sample_noise(pass, plane, borders, range);
    return noise_of_flattest(pass, &sample, USUAL_FLAT_SHARE);
}
