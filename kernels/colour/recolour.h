// Filters that give each pixel a new colour from its own: one launch for all planes.
#ifndef BURNISH_RECOLOUR_H
#define BURNISH_RECOLOUR_H

#include "filter.h"
#include "rgb_matrix.h"

// For the filter's own text to use as it likes.
typedef struct Recolouring {
    Matrix to, from;
    cl_float4 knobs[4];
} Recolouring;

extern const char reals_cl[], colour_cl[], recolour_cl[];

// `text` is what recolour.cl asks for.
#define RECOLOUR_SOURCE(name, text)                                                                \
    {                                                                                              \
        name, {reals_cl, colour_cl, text, recolour_cl}, NULL                                       \
    }

// `table` may be NULL. Alpha is copied.
void recolour(Pass *pass, const ProgramSource *source, const Recolouring *recolouring,
              const Plane *table, const FilterFrames *frames);

// Multiplies red, green and blue. `gains` has a float4 for each cell of an even grid over the
// frame; they are blended between the cells' centres.
void apply_gains(Pass *pass, const Plane *gains, const FilterFrames *frames);

#endif
