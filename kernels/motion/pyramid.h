// The brightness of a few frames in 8 bits, at full size and halved again and again.
#ifndef BURNISH_PYRAMID_H
#define BURNISH_PYRAMID_H

#include "pass.h"

enum {
    MAX_LEVELS = 12,
    // Around each level the picture is mirrored for this many pixels, so reads need no checks.
    PYRAMID_MARGIN = 32,
};

// All of it lies in one buffer, with one pitch.
typedef struct Pyramid {
    Plane levels[MAX_LEVELS]; // of the first frame, from the largest
    int level_count;
    int frame_count;
    cl_int frame_bytes; // from a pixel of one frame to the same of the next
} Pyramid;

// After the frames there is room for `spare` more, for the caller to fill.
Pyramid pyramid_make(Pass *pass, const View views[], int count, int spare, int levels);

#endif
