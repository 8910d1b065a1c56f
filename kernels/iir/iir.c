#include "iir.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

extern const char iir_average_cl[];

static const ProgramSource average_source = {"iir", {batch_cl, iir_average_cl}, NULL};

typedef struct IirOptions {
    OptionsHeader header;
    char *b, *a;
    int directions, planes;
    Recursion recursion;
} IirOptions;

static int prepare(void *untyped, const BurnishObserver *observer)
{
    IirOptions *options = untyped;
    Recursion *recursion = &options->recursion;
    Coefficients *b = &recursion->b;
    Coefficients *a = &recursion->a;
    int status = coefficients_parse(b, options->b, MAX_INPUT_SIDE, "b", observer);
    if (status >= 0)
        status = coefficients_parse(a, options->a, MAX_FEEDBACK_SIDE, "a", observer);
    if (status < 0)
        return status;
    if (options->directions != 1 && options->directions != 4)
        return report_error(observer, AVERROR(EINVAL), "iir: directions takes 1 or 4, not %d",
                            options->directions);
    const double divisor = a->at[0][0];
    if (fabs(divisor) < 1e-9)
        return report_error(observer, AVERROR(EINVAL),
                            "iir: the first number of a divides the result, so it cannot be %g",
                            divisor);
    for (int i = 0; i < MAX_INPUT_SIDE; i++) {
        for (int j = 0; j < MAX_INPUT_SIDE; j++) {
            b->at[i][j] /= divisor;
            a->at[i][j] /= divisor;
        }
    }
    if (!feedback_is_stable(a))
        return report_error(observer, AVERROR(EINVAL),
                            "iir: a is unstable, so the result could grow without limit; make its "
                            "later numbers smaller beside the first");
    recursion->directions = options->directions;
    return feedback_memory(a, &recursion->memory) < 0 ? report_no_memory(observer) : 0;
}

// Whether rounding errors stay well within the promised accuracy, even if all of them add up.
static bool floats_suffice(const Recursion *recursion, int depth)
{
    const double gain = recursion->memory.whole;
    const double input = coefficients_magnitude(&recursion->b);
    const double terms = input + coefficients_magnitude(&recursion->a) * gain * input;
    return ldexp(FLT_EPSILON * terms * gain, FFMIN(depth, 10)) < 0.25;
}

// So that each axis costs at most a tenth of a code.
static int warm_up(const Recursion *recursion, int axis, int depth)
{
    const double largest = ldexp(coefficients_magnitude(&recursion->b), depth);
    for (int i = 1; i < LONGEST_MEMORY; i++)
        if (largest * recursion->memory.beyond[axis][i] <= 0.1)
            return i - 1 + (axis ? recursion->b.rows - 1 : 0);
    return ENDLESS;
}

// As `Weights` in iir_common.cl.
typedef union Weights {
    cl_float singles[MAX_INPUT_SIDE * MAX_INPUT_SIDE + MAX_FEEDBACK_SIDE * MAX_FEEDBACK_SIDE + 1];
    cl_double doubles[MAX_INPUT_SIDE * MAX_INPUT_SIDE + MAX_FEEDBACK_SIDE * MAX_FEEDBACK_SIDE + 1];
} Weights;

static void add_weight(Weights *weights, Sweeps *sweeps, double value)
{
    const size_t index = sweeps->weights.size / (size_t)sweeps->number_bytes;
    if (sweeps->number_bytes == sizeof(cl_float))
        weights->singles[index] = (cl_float)value;
    else
        weights->doubles[index] = value;
    sweeps->weights = (KernelArgument){(index + 1) * (size_t)sweeps->number_bytes, weights};
}

static void pack_weights(Weights *weights, Sweeps *sweeps, const Recursion *recursion)
{
    const Coefficients *parts[] = {&recursion->b, &recursion->a};
    for (int part = 0; part < 2; part++)
        for (int i = 0; i < parts[part]->rows; i++)
            for (int j = 0; j < parts[part]->columns; j++)
                add_weight(weights, sweeps, parts[part]->at[i][j]);
    add_weight(weights, sweeps, coefficients_sum(parts[0]) / coefficients_sum(parts[1]));
}

static void filter_batch(Pass *pass, const void *untyped, const Batch *input, const Batch *output)
{
    const Recursion *recursion = untyped;
    const int depth = input->depth;
    Batch results = *input;
    if (recursion->directions > 1) {
        for (int i = 0; i < input->count; i++)
            results.shapes[i].height *= recursion->directions;
        batch_place_scratch(pass, &results);
    }
    Sweeps sweeps = {
        .count = input->count * recursion->directions,
        .input = input,
        .target = recursion->directions > 1 ? &results : output,
        .extent = batch_extent(input),
        .warm_up = {warm_up(recursion, 0, depth), warm_up(recursion, 1, depth)},
        .number_bytes = floats_suffice(recursion, depth) ? sizeof(cl_float) : sizeof(cl_double),
    };
    Weights weights;
    pack_weights(&weights, &sweeps, recursion);
    snprintf(sweeps.options, sizeof sweeps.options,
             "-cl-denorms-are-zero -DDEPTH=%d -DNUMBER_BYTES=%d -DB_ROWS=%d -DB_COLUMNS=%d "
             "-DA_ROWS=%d -DA_COLUMNS=%d -DDIRECTIONS=%d",
             depth, sweeps.number_bytes, recursion->b.rows, recursion->b.columns, recursion->a.rows,
             recursion->a.columns, recursion->directions);
    (pass_is_wide(pass) ? sweep_rows : sweep_wavefront)(pass, recursion, &sweeps);
    if (recursion->directions > 1)
        pass_launch_cells(pass,
                          pass_kernel(pass, &average_source, NULL, "average", "-DDEPTH=%d", depth),
                          divide_up(sweeps.extent.s[0], 8), input->count * sweeps.extent.s[1],
                          ARGS(ARG_BATCH(&results), ARG_BATCH(output), ARG(input->count)));
}

static void run(Pass *pass, const void *untyped, FilterFrames *frames)
{
    const IirOptions *options = untyped;
    filter_each_batch(pass, &options->recursion, frames, options->planes, false, filter_batch);
}

static const AVOption options[] = {
    FILTER_OPTION(IirOptions, b, "b", STRING, {.str = "0.25"}, 0, 0,
                  "weights of the input, up to 9x9, with a bar between rows"),
    FILTER_OPTION(IirOptions, a, "a", STRING, {.str = "1 -0.5|-0.5 0.25"}, 0, 0,
                  "weights of the feedback, up to 5x5"),
    FILTER_OPTION(IirOptions, directions, "directions", INT, {.i64 = 1}, 1, 4,
                  "1, or 4 to average the recursion's mirror images, which shifts nothing"),
    COLOUR_PLANES_OPTION(IirOptions),
    {0},
};

const Filter iir_filter = {
    .name = "iir",
    .summary = "Two-dimensional recursive filter with your own coefficients",
    .example = "iir=b='0.25':a='1 -0.5|-0.5 0.25':directions=4",
    .notes =
        "a[0,0] y[m,n] is the sum of b[i,j] x[m-i,n-j], less that of the other a[i,j] "
        "y[m-i,n-j], with i counting rows down and j columns right. Brightness and colour are "
        "kept if a and b have the same sum. Unstable coefficients are refused. Those that decay "
        "very slowly run in double precision, which the device must have.",
    .options = options,
    .options_size = sizeof(IirOptions),
    .prepare = prepare,
    .run = run,
};
