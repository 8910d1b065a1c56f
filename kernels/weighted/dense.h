// Weighted sums with a weight of its own for each pixel of the window. The weights are compiled in.
#ifndef BURNISH_DENSE_H
#define BURNISH_DENSE_H

#include "number.h"
#include "pass.h"

enum {
    MAX_DENSE_SIDE = 31
};

typedef struct Dense {
    int width, height;     // odd
    int matrices;          // finish() gets a sum for each
    const double *weights; // matrix by matrix, row by row
    cl_float2 knobs;       // for finish()
} Dense;

extern const char window_words_cl[], dense_cl[];
int dense_write_weights(AVBPrint *code, const void *untyped);

// `finish` is the text that number.cl asks for.
#define DENSE_SOURCE(name, finish)                                                                 \
    {                                                                                              \
        name, {number_cl, finish, window_words_cl, dense_cl}, dense_write_weights                  \
    }

// Sums of whole weights are exact while they fit 31 bits.
void dense_run(Pass *pass, const ProgramSource *source, const Dense *sum, const Plane *input,
               const Plane *output);

#endif
