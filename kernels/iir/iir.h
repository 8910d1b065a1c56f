// What iir's two traversals share.
#ifndef BURNISH_IIR_H
#define BURNISH_IIR_H

#include "batch/batch.h"
#include "recursion.h"

typedef struct Recursion {
    Coefficients b, a; // scaled so that a[0][0] is 1
    Memory memory;
    int directions;
} Recursion;

// One batch's work. Each plane and direction is a sweep of its own.
typedef struct Sweeps {
    int count;
    const Batch *input;
    const Batch *target; // pixels for one direction; for four, floats, one picture below another
    cl_int2 extent;      // of the largest plane
    // Columns and rows after which a start from nothing is forgotten; or ENDLESS.
    int warm_up[2];
    int number_bytes;
    KernelArgument weights;
    char options[160]; // for pass_kernel()
} Sweeps;

enum {
    ENDLESS = 1 << 24
};

extern const char batch_cl[], iir_common_cl[];

void sweep_rows(Pass *pass, const Recursion *recursion, const Sweeps *sweeps);
void sweep_wavefront(Pass *pass, const Recursion *recursion, const Sweeps *sweeps);

#endif
