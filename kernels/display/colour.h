// From a frame's colour tags to the numbers that the display kernel applies.
#ifndef BURNISH_COLOUR_H
#define BURNISH_COLOUR_H

#include "colour/rgb_matrix.h"

// How a signal becomes light, as in display.cl.
typedef enum Curve {
    CURVE_NONE, // the screen takes the signal as it is
    CURVE_POWER,
    CURVE_PQ,
    CURVE_HLG,
} Curve;

typedef struct Colouring {
    Matrix to_signal; // from samples, to 0 for black and 1 for white
    Matrix to_screen; // from the signal's light to BT.709's
    Curve curve;
    cl_float exponent; // of CURVE_POWER
    cl_float peak;     // the brightest light, where paper white is 1
} Colouring;

Colouring colouring_for(const AVFrame *frame, int depth);

#endif
