// Between a frame's samples and red, green and blue.
#ifndef BURNISH_RGB_MATRIX_H
#define BURNISH_RGB_MATRIX_H

#include "filter.h"

#include <libavutil/csp.h>

// Each row weighs three values and a constant one.
typedef struct Matrix {
    cl_float4 rows[3];
} Matrix;

// Both leave the constants out.
Matrix matrix_product(Matrix a, Matrix b);
Matrix matrix_inverse(Matrix matrix, float divisor); // of `matrix / divisor`

// Every white is taken as D65, so that it stays the screen's white.
Matrix xyz_of_rgb(const AVColorPrimariesDesc *about);

// From samples of the first three planes, at `depth`, to red, green and blue of 0 to 1. Gray takes
// the first plane only.
Matrix signal_matrix(const AVFrame *frame, int depth);

// From the same samples to luma of 0 to 1.
cl_float4 brightness_row(const AVFrame *frame);

#endif
