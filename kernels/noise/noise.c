#include "noise.h"

#include <libavutil/common.h>
#include <string.h>

extern const char group_cl[], noise_cl[];

static const ProgramSource source = {"noise", {group_cl, noise_cl}, NULL};

enum {
    BLOCK = 8,
    BLOCK_FLOATS = 8,
    MOST_ACROSS = 64,
    MOST_DOWN = 32,
    MOST_SAMPLES = 3,
    MOST_CHOICES = 5, // as in noise.cl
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

int sample_noise(Pass *pass, NoiseSamples *samples, const Plane *plane, const Plane *borders,
                 cl_int2 range)
{
    const cl_int2 grid = {{FFMIN(plane->shape.width / BLOCK, MOST_ACROSS),
                           FFMIN(plane->shape.height / BLOCK, MOST_DOWN)}};
    const int floats = BLOCK_FLOATS * MOST_ACROSS * MOST_DOWN;
    if (!samples->count)
        *samples = (NoiseSamples){pass_scratch(pass, floats, MOST_SAMPLES, 32), 0,
                                  grid.s[0] * grid.s[1], plane->depth};
    const Plane energies = plane_part(&samples->energies, 0, samples->count, floats, 1);
    const int has_borders = borders != NULL;
    if (samples->blocks > 0)
        pass_launch(pass, noise_kernel(pass, "measure_blocks", plane->depth),
                    pass_is_wide(pass) ? 1 : grid.s[0], grid.s[1],
                    ARGS(ARG_PLANE(plane), ARG_PLANE(borders ? borders : plane), ARG(has_borders),
                         ARG_PLANE(&energies), ARG(grid), ARG(range)));
    return samples->count++;
}

Plane noise_of_flattest(Pass *pass, const NoiseSamples *samples, const NoiseChoice *choices,
                        int count)
{
    NoiseChoice all[MOST_CHOICES] = {0};
    memcpy(all, choices, (size_t)count * sizeof *all);
    const Plane noises = pass_scratch(pass, NOISE_BANDS, count, 32);
    pass_launch(
        pass, noise_kernel(pass, "average_flattest", samples->depth), group_size(pass), count,
        ARGS(ARG_PLANE(&samples->energies), ARG(samples->blocks), ARG(all), ARG_PLANE(&noises)));
    return noises;
}

Plane estimate_noise(Pass *pass, const Plane *plane, const Plane *borders, cl_int2 range)
{
    NoiseSamples samples = {0};
    const NoiseChoice usual = {sample_noise(pass, &samples, plane, borders, range),
                               USUAL_FLAT_SHARE};
    return noise_of_flattest(pass, &samples, &usual, 1);
}
