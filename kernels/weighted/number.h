// Whether weighted sums run in floats or in integers. number.cl has the types.
#ifndef BURNISH_NUMBER_H
#define BURNISH_NUMBER_H

#include <math.h>
#include <stdbool.h>

extern const char number_cl[];

// The most that a sum of pixels of one can reach, either way; infinite unless all weights are
// whole.
static inline double whole_weights_reach(const double *weights, int count)
{
    double reach = 0;
    for (int i = 0; i < count; i++)
        reach += weights[i] == rint(weights[i]) ? fabs(weights[i]) : INFINITY;
    return reach;
}

// Whether sums that reach so far need 32-bit integers to be exact, and fit them. Floats are faster.
static inline bool needs_integers(double reach)
{
    return reach > 0x1p24 && reach < 0x1p31;
}

#endif
