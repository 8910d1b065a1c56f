// A convolution's matrix: its text, and whether it can run as two passes.
#ifndef BURNISH_MATRIX_H
#define BURNISH_MATRIX_H

#include "weighted/dense.h"
#include "weighted/separable.h"

typedef enum MatrixMode {
    MODE_SQUARE,
    MODE_ROW,
    MODE_COLUMN,
} MatrixMode;

typedef struct Matrix {
    int width, height;
    double weights[MAX_DENSE_SIDE * MAX_DENSE_SIDE];
    double sum;
    bool is_separable;
    Taps across, down; // their product is the matrix; whole if its weights are
} Matrix;

// `name` is the option's, for messages.
int matrix_parse(Matrix *matrix, const char *text, MatrixMode mode, const char *name,
                 const BurnishObserver *observer);

#endif
