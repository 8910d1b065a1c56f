// What measuring a chain needs from its engine.
#ifndef BURNISH_ENGINE_TIMING_H
#define BURNISH_ENGINE_TIMING_H

#include "burnish.h"

// Makes every filter work on every frame, whatever its `enable` says.
int engine_enable_all(BurnishEngine *engine);

// The time that the kernels take for one input frame, when `repeats` run back to back. Each ring
// works on what the host stages before it make of the frame. Afterwards the engine can only be
// timed again or closed.
int engine_time_kernels(BurnishEngine *engine, const AVFrame *frame, int repeats, double *seconds);

#endif
