#include "gblur.h"

#include <math.h>

extern const char gblur_fir_cl[];

static const ProgramSource source = {"gblur", gblur_fir_cl, NULL};

enum {
    MAX_RADIUS = 28
}; // where the recursion overtakes it, on a GPU and on a CPU

typedef struct Weights {
    cl_float across[MAX_RADIUS + 1], down[MAX_RADIUS + 1];
} Weights;

// The tails that are cut off move a result by at most a fifth of a level, of up to 10 bits.
static int radius_for(double sigma, int depth)
{
    const double tails = 0.2 / (1 << FFMIN(depth, 10));
    int radius = 0;
    // Samples of a narrow Gaussian outweigh its area, so the first one cut off is checked too.
    while (radius <= MAX_RADIUS && sigma > 0 &&
           (erfc((radius + 0.5) / (sigma * M_SQRT2)) > tails ||
            2 * exp(-0.5 * pow((radius + 1) / sigma, 2)) > tails * fmax(1, 2.5 * sigma)))
        radius++;
    // Each radius is a program of its own; steps keep a slider from compiling at every move.
    return radius <= 12 ? radius : FFALIGN(radius, 4);
}

static void fill_weights(cl_float *weights, double sigma, int radius)
{
    double exact[MAX_RADIUS + 1] = {1};
    double sum = 1;
    for (int i = 1; i <= radius; i++) {
        exact[i] = exp(-0.5 * (i / sigma) * (i / sigma));
        sum += 2 * exact[i];
    }
    for (int i = 0; i <= radius; i++)
        weights[i] = (cl_float)(exact[i] / sum);
}

bool gaussian_fir(Pass *pass, double sigma_x, double sigma_y, const Plane *input,
                  const Plane *output)
{
    const bool wide = pass->context->device->wide;
    const int radius_x = radius_for(sigma_x, input->depth);
    const int radius_y = radius_for(sigma_y, input->depth);
    if (FFMAX(radius_x, radius_y) > MAX_RADIUS)
        return false;
    Weights weights = {0};
    fill_weights(weights.across, sigma_x, radius_x);
    fill_weights(weights.down, sigma_y, radius_y);

    const int group = wide ? 1 : 128;
    const int margin = FFALIGN(radius_x, wide ? 16 : 4);
    const int tile_columns = wide ? 512 : 4 * group - 2 * margin;
    const int tile_rows = 8;
    const int item_rows = wide ? 32 : tile_rows;
    const Kernel *kernel =
        pass_kernel(pass, &source, NULL, "blur",
                    "-DDEPTH=%d -DMAX_RADIUS=%d -DRADIUS_X=%d -DRADIUS_Y=%d -DGROUP=%d -DMARGIN=%d "
                    "-DTILE_COLUMNS=%d -DTILE_ROWS=%d -DITEM_ROWS=%d",
                    FFALIGN(input->depth, 8), MAX_RADIUS, radius_x, radius_y, group, margin,
                    tile_columns, tile_rows, item_rows);
    pass_launch(pass, kernel, wide ? 1 : group * divide_up(input->shape.width, tile_columns),
                divide_up(input->shape.height, item_rows),
                ARGS(ARG_PLANE(input), ARG_PLANE(output), ARG(weights)));
    return true;
}
