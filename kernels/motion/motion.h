// Where each block of a frame lies in other frames.
#ifndef BURNISH_MOTION_H
#define BURNISH_MOTION_H

#include "pyramid.h"

enum {
    MOTION_BLOCK = 8
};

// Kernels that read vectors put this text ahead of their own.
extern const char motion_field_cl[];

// The levels that block_motion() needs of a pyramid.
int motion_levels(const View *view);

// A vector for each block of each level of the first frame, into each other frame. See
// motion_field.cl.
typedef struct Motion {
    Plane levels[MAX_LEVELS];
    cl_int frame_bytes;
} Motion;

Motion block_motion(Pass *pass, const Pyramid *pyramid);

// The first frame's vectors into the third, the guide, which is a cleaner copy of the second. The
// second alone decides the whole pixels, and the vectors vary smoothly with the guide. So a
// recursion may pass its state as the guide, and still forgets where it started.
Plane guided_motion(Pass *pass, const Pyramid *pyramid);

#endif
