// A run of our filters on the device. Frames go round several in-order queues, so that one frame's
// upload, another's kernels and a third's download overlap. The results do not depend on how many.
#ifndef BURNISH_RING_H
#define BURNISH_RING_H

#include "chain/chain.h"
#include "reel.h"
#include "stage.h"

int ring_default_queues(const Device *device);

// The links and the observer must outlive the ring. On failure too, `*stage` is NULL or to be
// closed.
int ring_open(Stage **stage, Device *device, Link *links, int link_count, int queues,
              const BurnishObserver *observer);

// The time that the kernels take for one frame on the device, when `repeats` run back to back.
// Temporal filters get the reel's frames in turn, and others one frame again and again, as their
// peers do. Afterwards the ring can only be timed again or closed.
int ring_time_kernels(Stage *stage, Reel *reel, int repeats, double *seconds);

#endif
