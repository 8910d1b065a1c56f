// Deriche's fourth-order fit makes a Gaussian the real part of two complex exponentials, each a
// one-pole recursion run forwards and backwards. In that form single precision holds at any sigma.
#include "gblur.h"

#include <complex.h>
#include <math.h>

extern const char gblur_recursive_cl[];

static const ProgramSource source = {"gblur", {gblur_recursive_cl}, NULL};

enum {
    BLOCK = 32,
    STATE_FLOATS = 4
};

// Each holds two complex numbers, one for each exponential.
typedef struct Recursion {
    cl_float4 powers[BLOCK + 1]; // of the pole
    cl_float4 steady;            // the state after an endless run of ones
    cl_float4 forward, backward; // from a state to its share of the result
} Recursion;

static void set_complex(cl_float4 *pair, int which, double complex value)
{
    cl_float *parts = which ? &pair->s[2] : &pair->s[0];
    parts[0] = (cl_float)creal(value);
    parts[1] = (cl_float)cimag(value);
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
    for (int k = 0; k < 2; k++) {
        double complex power = 1;
        for (int i = 0; i <= BLOCK; i++) {
            set_complex(&recursion.powers[i], k, power);
            power *= poles[k];
        }
        set_complex(&recursion.steady, k, 1 / (1 - poles[k]));
        set_complex(&recursion.forward, k, residues[k] * gain / area);
        set_complex(&recursion.backward, k, residues[k] * poles[k] * gain / area);
    }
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
                                 "-cl-denorms-are-zero -DDEPTH=%d -DSOURCE_BYTES=%d -DBLOCK=%d ",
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
