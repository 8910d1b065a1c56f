// Deriche's fourth-order fit makes a Gaussian the real part of two complex exponentials, each a
// second-order recursion run forwards and backwards. Its state is a level and that level's slope:
// with two past levels instead, single precision fails at large sigmas.
#include "gblur.h"

#include <complex.h>
#include <math.h>

extern const char gblur_recursive_cl[];

static const ProgramSource source = {"gblur", {gblur_recursive_cl}, NULL};

enum {
    BLOCK = 32,
    STATE_FLOATS = 4
};

// Each holds a level and a slope, or a factor for each, for both exponentials.
typedef struct Recursion {
    cl_float4 even[BLOCK / 2],
        odd[BLOCK / 2];               // what the sum and difference of two mirrored rows leave
    cl_float4 step;                   // how level and slope change the slope
    cl_float4 from_level, from_slope; // what each becomes across a block
    cl_float4 steady;                 // after an endless run of ones
    cl_float4 forward, backward;      // from a state to its share of the result
} Recursion;

typedef struct State {
    double level, slope;
} State;

static void set_pair(cl_float4 *pairs, int which, double level, double slope)
{
    cl_float *pair = which ? &pairs->s[2] : &pairs->s[0];
    pair[0] = (cl_float)level;
    pair[1] = (cl_float)slope;
}

static State coast(State state, State step, int rows)
{
    for (int i = 0; i < rows; i++) {
        state.slope = step.level * state.level + step.slope * state.slope;
        state.level += state.slope;
    }
    return state;
}

// The one-pole recursion's value is (1 - conj(pole)) * level + conj(pole) * slope.
static void set_share(cl_float4 *pairs, int which, double complex residue, double complex pole)
{
    set_pair(pairs, which, creal(residue * (1 - conj(pole))), creal(residue * conj(pole)));
}

static void design_section(Recursion *recursion, int k, double complex pole, double complex residue)
{
    const State step = {-pow(cabs(1 - pole), 2), pow(cabs(pole), 2)};
    State left_by[BLOCK] = {{1, 1}}; // a one, so many rows ago
    for (int i = 1; i < BLOCK; i++)
        left_by[i] = coast(left_by[i - 1], step, 1);
    for (int i = 0; i < BLOCK / 2; i++) {
        const State near = left_by[i];
        const State far = left_by[BLOCK - 1 - i];
        set_pair(&recursion->even[i], k, (near.level + far.level) / 2,
                 (near.slope + far.slope) / 2);
        set_pair(&recursion->odd[i], k, (near.level - far.level) / 2, (near.slope - far.slope) / 2);
    }
    const State from_level = coast((State){1, 0}, step, BLOCK);
    const State from_slope = coast((State){0, 1}, step, BLOCK);
    set_pair(&recursion->step, k, step.level, step.slope);
    set_pair(&recursion->from_level, k, from_level.level, from_level.slope);
    set_pair(&recursion->from_slope, k, from_slope.level, from_slope.slope);
    set_pair(&recursion->steady, k, -1 / step.level, 0);
    set_share(&recursion->forward, k, residue, pole);
    set_share(&recursion->backward, k, residue * pole, pole);
}

static Recursion design(double sigma, double gain)
{
    const double complex exponents[2] = {-1.783 + 0.6318 * I, -1.723 + 1.997 * I};
    const double complex residues[2] = {1.680 - 3.735 * I, -0.6803 + 0.2598 * I};
    double complex poles[2];
    double area = 0;
    for (int k = 0; k < 2; k++) {
        poles[k] = sigma > 0.1 ? cexp(exponents[k] / sigma) : 0;
        area += creal(residues[k] * (1 + poles[k]) / (1 - poles[k]));
    }
    Recursion recursion;
    for (int k = 0; k < 2; k++)
        design_section(&recursion, k, poles[k], residues[k] * gain / area);
    return recursion;
}

static void blur_down_and_transpose(Pass *pass, double sigma, const Plane *input,
                                    const Plane *output)
{
    const int lanes = pass_is_wide(pass) ? 16 : 1;
    const int items = divide_up(input->shape.width, lanes);
    const int blocks = divide_up(input->shape.height, BLOCK);
    const Recursion recursion = design(sigma, ldexp(1, output->depth - input->depth));
    const Plane sums = pass_scratch(pass, items * lanes * STATE_FLOATS, 2 * blocks, 32);
    const Plane states = pass_scratch(pass, items * lanes * STATE_FLOATS, 2 * blocks, 32);

    static const char *const entries[] = {"sum_blocks", "carry_states", "blur_blocks"};
    const Kernel *kernels[FF_ARRAY_ELEMS(entries)];
    for (size_t i = 0; i < FF_ARRAY_ELEMS(entries); i++)
        kernels[i] = pass_kernel(pass, &source, NULL, entries[i],
                                 "-cl-denorms-are-zero -DDEPTH=%d -DSOURCE_BYTES=%d -DBLOCK=%d",
                                 output->depth, divide_up(input->depth, 8), BLOCK);
    pass_launch(pass, kernels[0], items, blocks,
                ARGS(ARG_PLANE(input), ARG_PLANE(&sums), ARG(recursion)));
    pass_launch(pass, kernels[1], items, 2,
                ARGS(ARG_PLANE(input), ARG_PLANE(&sums), ARG_PLANE(&states), ARG(recursion)));
    pass_launch(pass, kernels[2], items, blocks,
                ARGS(ARG_PLANE(input), ARG_PLANE(&states), ARG_PLANE(output), ARG(recursion)));
}

void gaussian_recursive(Pass *pass, double sigma_x, double sigma_y, const Plane *input,
                        const Plane *output)
{
    const Plane transposed = pass_scratch(pass, input->shape.height, input->shape.width, 16);
    const Block *mark = pass->scratch;
    blur_down_and_transpose(pass, sigma_y, input, &transposed);
    pass_drop_scratch(pass, mark);
    blur_down_and_transpose(pass, sigma_x, &transposed, output);
}
