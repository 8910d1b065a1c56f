// A dense convolution whose loops have their length at run time, or when they are compiled.
#include "experiments.h"

extern const char untuned_convolution_cl[];

enum {
    MAX_SIDE = 15
};

typedef struct Matrix {
    cl_int side, sum;
    cl_int weights[MAX_SIDE * MAX_SIDE];
} Matrix;

// Any weights will do that are not separable.
static Matrix make_matrix(const Lab *lab)
{
    Matrix matrix = {.side = FFMIN(lab->number | 1, MAX_SIDE)};
    for (int i = 0; i < matrix.side * matrix.side; i++)
        matrix.sum += matrix.weights[i] = 1 + i * i % 11 % 9;
    return matrix;
}

static void in_plain_c(Lab *lab, const AVFrame *input, AVFrame *output)
{
    const Matrix matrix = make_matrix(lab);
    const int radius = matrix.side / 2;
    for (int y = 0; y < input->height; y++) {
        for (int x = 0; x < input->width; x++) {
            const cl_int *weight = matrix.weights;
            int sum = matrix.sum / 2;
            for (int row = y - radius; row <= y + radius; row++)
                for (int column = x - radius; column <= x + radius; column++)
                    sum += *weight++ * row_of(input, row)[av_clip(column, 0, input->width - 1)];
            row_of(output, y)[x] = (uint8_t)(sum / matrix.sum);
        }
    }
}

static void launch(Lab *lab, bool unrolled, const Plane *input, const Plane *output)
{
    static const ProgramSource source = {"untuned_convolution", {untuned_convolution_cl}, NULL};
    const Matrix matrix = make_matrix(lab);
    const Kernel *kernel = pass_kernel(&lab->pass, &source, NULL, "convolve",
                                       "-DDEPTH=8 -DKNOWN_SIDE=%d", unrolled ? matrix.side : 0);
    pass_launch(&lab->pass, kernel, input->shape.width, input->shape.height,
                ARGS(ARG_PLANE(input), ARG_PLANE(output), ARG(lab->constants), ARG(matrix.side),
                     ARG(matrix.sum)));
}

static void rolled(Lab *lab, const Plane *input, const Plane *output)
{
    launch(lab, false, input, output);
}

static void unrolled(Lab *lab, const Plane *input, const Plane *output)
{
    launch(lab, true, input, output);
}

void try_unrolling(Lab *lab)
{
    Matrix matrix = make_matrix(lab);
    cl_int code = CL_SUCCESS;
    lab->constants = clCreateBuffer(lab->device->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                    sizeof matrix.weights, matrix.weights, &code);
    pass_check(&lab->pass, code, "upload the weights");
    lab_on_host(lab, "c", in_plain_c);
    lab_on_device(lab, "rolled", rolled);
    lab_on_device(lab, "unrolled", unrolled);
    if (lab->constants)
        clReleaseMemObject(lab->constants);
    AVBPrint chain;
    av_bprint_init(&chain, 0, AV_BPRINT_SIZE_AUTOMATIC);
    for (int i = 0; i < matrix.side * matrix.side; i++)
        av_bprintf(&chain, "%s%d", i ? " " : "convolution=", matrix.weights[i]);
    try_chain(lab, chain.str);
}
