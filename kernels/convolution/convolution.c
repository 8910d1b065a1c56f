#include "filter.h"
#include "matrix.h"

#include <math.h>

extern const char convolution_cl[];

static const ProgramSource dense_source = DENSE_SOURCE("convolution", convolution_cl);
static const ProgramSource separable_source = SEPARABLE_SOURCE("convolution", convolution_cl);

typedef struct ConvolutionOptions {
    OptionsHeader header;
    char *text[MAX_PLANES];
    float rdiv[MAX_PLANES], bias[MAX_PLANES];
    int mode[MAX_PLANES];
    int planes;
    Matrix matrices[MAX_PLANES];
} ConvolutionOptions;

static int prepare(void *untyped, const BurnishObserver *observer)
{
    ConvolutionOptions *options = untyped;
    int status = 0;
    for (int i = 0; i < MAX_PLANES && status >= 0; i++)
        status = matrix_parse(&options->matrices[i], options->text[i], (MatrixMode)options->mode[i],
                              (const char[]){(char)('0' + i), 'm', '\0'}, observer);
    return status;
}

static float factor_of(const ConvolutionOptions *options, int plane)
{
    const double sum = options->matrices[plane].sum;
    return options->rdiv[plane] != 0 ? options->rdiv[plane] : (float)(sum != 0 ? 1 / sum : 1);
}

static bool changes_nothing(const ConvolutionOptions *options, int plane)
{
    const Matrix *matrix = &options->matrices[plane];
    const int count = matrix->width * matrix->height;
    return matrix->weights[count / 2] == 1 && whole_weights_reach(matrix->weights, count) == 1 &&
           factor_of(options, plane) == 1 && options->bias[plane] == 0;
}

static void filter_plane(Pass *pass, const void *untyped, const Plane *input, const Plane *output)
{
    const ConvolutionOptions *options = untyped;
    const Matrix *matrix = &options->matrices[input->index];
    const cl_float2 knobs = {{factor_of(options, input->index), options->bias[input->index]}};
    const int count = matrix->width * matrix->height;
    if (matrix->is_separable && (count > 9 || matrix->width != matrix->height)) {
        const double reach = ldexp(whole_weights_reach(matrix->weights, count), input->depth);
        const Separable sum = {matrix->across, matrix->down, needs_integers(reach), knobs};
        separable_run(pass, &separable_source, &sum, input, output);
    } else {
        const Dense sum = {matrix->width, matrix->height, 1, matrix->weights, knobs};
        dense_run(pass, &dense_source, &sum, input, output);
    }
}

static void run(Pass *pass, const void *untyped, FilterFrames *frames)
{
    const ConvolutionOptions *options = untyped;
    int planes = options->planes;
    for (int i = 0; i < MAX_PLANES; i++)
        planes &= ~(changes_nothing(options, i) << i);
    filter_each_plane(pass, options, frames, planes, filter_plane);
}

#define MATRIX(i)                                                                                  \
    FILTER_OPTION(ConvolutionOptions, text[i], #i "m", STRING, {.str = "0 0 0 0 1 0 0 0 0"}, 0, 0, \
                  "the weights for plane " #i ", row by row")
#define RDIV(i)                                                                                    \
    FILTER_OPTION(ConvolutionOptions, rdiv[i], #i "rdiv", FLOAT, {.dbl = 0}, 0, INT_MAX,           \
                  "multiplies plane " #i "'s sum; 0 takes one over the sum of the weights")
#define BIAS(i)                                                                                    \
    FILTER_OPTION(ConvolutionOptions, bias[i], #i "bias", FLOAT, {.dbl = 0}, INT_MIN, INT_MAX,     \
                  "is then added to plane " #i ", in units of its samples")
#define MODE(i)                                                                                    \
    CHOICE_OPTION(ConvolutionOptions, mode[i], #i "mode", "mode", MODE_COLUMN,                     \
                  "the shape of plane " #i "'s matrix")
#define EACH_PLANE(OPTION) OPTION(0), OPTION(1), OPTION(2), OPTION(3)

static const AVOption options[] = {
    EACH_PLANE(MATRIX),
    EACH_PLANE(RDIV),
    EACH_PLANE(BIAS),
    EACH_PLANE(MODE),
    PLANES_OPTION(ConvolutionOptions),
    CHOICE("mode", "square", MODE_SQUARE),
    CHOICE("mode", "row", MODE_ROW),
    CHOICE("mode", "column", MODE_COLUMN),
    {0},
};

const Filter convolution_filter = {
    .name = "convolution",
    .summary = "Weigh each pixel's window by a matrix of your own",
    .example = "convolution='0 -1 0 -1 5 -1 0 -1 0'",
    .notes = "Equals FFmpeg's except at the edges, which FFmpeg mirrors. It also takes decimals, "
             "squares up to 31x31 and a negative bias, and obeys rdiv, which FFmpeg 5.1 ignores. "
             "Planes are Y, U and V, or G, B and R.",
    .options = options,
    .options_size = sizeof(ConvolutionOptions),
    .prepare = prepare,
    .run = run,
};
