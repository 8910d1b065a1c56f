#include "separable.h"

typedef union Weight {
    cl_float real;
    cl_int whole;
} Weight;

typedef struct Weights {
    Weight across[2 * MAX_SEPARABLE_RADIUS + 1], down[2 * MAX_SEPARABLE_RADIUS + 1];
} Weights;

static void convert_taps(Weight *weights, const Taps *taps, bool whole)
{
    for (int i = 0; i <= 2 * taps->radius; i++)
        weights[i] = whole ? (Weight){.whole = (cl_int)taps->weights[i]}
                           : (Weight){.real = (cl_float)taps->weights[i]};
}

static bool is_symmetric(const Taps *taps)
{
    for (int i = 0; i < taps->radius; i++)
        if (taps->weights[i] != taps->weights[2 * taps->radius - i])
            return false;
    return true;
}

void separable_run(Pass *pass, const ProgramSource *source, const Separable *sum,
                   const Plane *input, const Plane *output)
{
    Weights weights = {0};
    convert_taps(weights.across, &sum->across, sum->whole);
    convert_taps(weights.down, &sum->down, sum->whole);

    const bool wide = pass_is_wide(pass);
    const int group = wide ? 1 : 128;
    const int margin = FFALIGN(sum->across.radius, wide ? 16 : 4);
    const int tile_columns = wide ? 512 : 4 * group - 2 * margin;
    const int tile_rows = 8;
    const int item_rows = wide ? 32 : tile_rows;
    const Kernel *kernel = pass_kernel(
        pass, source, NULL, "separable",
        "-DDEPTH=%d -DWHOLE=%d -DMAX_RADIUS=%d -DRADIUS_X=%d -DRADIUS_Y=%d -DSYMMETRIC=%d "
        "-DGROUP=%d -DMARGIN=%d -DTILE_COLUMNS=%d -DTILE_ROWS=%d -DITEM_ROWS=%d",
        input->depth, sum->whole, MAX_SEPARABLE_RADIUS, sum->across.radius, sum->down.radius,
        is_symmetric(&sum->across), group, margin, tile_columns, tile_rows, item_rows);
    pass_launch(pass, kernel, wide ? 1 : group * divide_up(input->shape.width, tile_columns),
                divide_up(input->shape.height, item_rows),
                ARGS(ARG_PLANE(input), ARG_PLANE(output), ARG(weights), ARG(sum->knobs)));
}
