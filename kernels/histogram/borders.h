// Finds what frames a picture without being part of it: overscan, letterbox bars, sprocket holes.
#ifndef BURNISH_BORDERS_H
#define BURNISH_BORDERS_H

#include "pass.h"

// A scratch plane of four ints: the pixels of border at the left, top, right and bottom. `range`
// has the codes of black and white.
Plane find_borders(Pass *pass, const Plane *brightness, cl_int2 range);

#endif
