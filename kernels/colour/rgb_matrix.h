// Between a frame's samples and red, green and blue.
#ifndef BURNISH_RGB_MATRIX_H
#define BURNISH_RGB_MATRIX_H

#include "filter.h"

// Each row weighs three values and a constant one.
typedef struct ColourMatrix {
    cl_float4 rows[3];
} ColourMatrix;

// From the samples of the first three planes to red, green and blue, which run from 0 to 1.
// Gray takes the first plane only.
ColourMatrix matrix_to_rgb(const AVFrame *frame);

ColourMatrix matrix_from_rgb(const AVFrame *frame);

// To luma, from 0 to 1.
cl_float4 brightness_row(const AVFrame *frame);

#endif
