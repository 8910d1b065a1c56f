// A weighted sum that is one list of weights down the columns times another along the rows.
#ifndef BURNISH_SEPARABLE_H
#define BURNISH_SEPARABLE_H

#include "number.h"
#include "pass.h"

enum {
    MAX_SEPARABLE_RADIUS = 28
};

typedef struct Taps {
    int radius;
    double weights[2 * MAX_SEPARABLE_RADIUS + 1];
} Taps;

typedef struct Separable {
    Taps across, down;
    bool whole;      // sum in 32-bit integers instead of floats
    cl_float2 knobs; // for finish()
} Separable;

extern const char separable_cl[];

// `finish` is the text that number.cl asks for.
#define SEPARABLE_SOURCE(name, finish)                                                             \
    {                                                                                              \
        name, {number_cl, finish, separable_cl}, NULL                                              \
    }

void separable_run(Pass *pass, const ProgramSource *source, const Separable *sum,
                   const Plane *input, const Plane *output);

#endif
