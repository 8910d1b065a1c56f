// One filter inside a ring, with the window of frames that it sees.
#ifndef BURNISH_STEP_H
#define BURNISH_STEP_H

#include "chain/link.h"
#include "host_pool.h"

typedef struct Step {
    Link *link;
    HostPool *output_pool; // set if the filter writes straight into host frames
    // Oldest first; the frame to filter is at filter->past.
    Picture *window[2 * MAX_REACH + 1];
    int64_t number; // of the next frame that it filters
    Picture *carried;
    int carried_format, carried_width, carried_height; // of the frame that left it
} Step;

// Takes over `input` and returns the filter's next output: NULL while it waits for later frames, or
// if the pass has failed. After the clip's end `input` is NULL.
Picture *step_advance(Step *step, Pass *pass, Picture *input);

// Whether it holds frames that it has not filtered yet.
bool step_is_waiting(const Step *step);

void step_uninit(Step *step);

#endif
