// The two nearest different frames of the same scene: one on each side if there are, else two from
// one side. The device chooses, so the host never waits for it.
#ifndef BURNISH_NEIGHBOURS_H
#define BURNISH_NEIGHBOURS_H

#include "filter.h"

// For a filter's `past` and `future`: two different frames where each is shown three times.
enum {
    NEIGHBOUR_REACH = 6
};

typedef struct Neighbours {
    View views[2]; // copies; the same frame twice if there is only one
    Plane found;   // ints: how many there are, and their distances; 0 is the frame itself
} Neighbours;

// How each frame in reach follows the one before, for each field. This is the filter's carry, which
// only saves comparing them again.
Plane link_frames(Pass *pass, FilterFrames *frames);

Neighbours find_neighbours(Pass *pass, const FilterFrames *frames, const Plane *links, int field);

#endif
