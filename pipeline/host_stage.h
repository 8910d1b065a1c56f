// A stretch of the chain that runs on the host, through libavfilter. It may change the frames'
// size, layout and number.
#ifndef BURNISH_HOST_STAGE_H
#define BURNISH_HOST_STAGE_H

#include "chain.h"
#include "stage.h"

// The observer must outlive the stage. On failure too, `*stage` is NULL or to be closed.
int host_stage_open(Stage **stage, HostGraph *describe, const BurnishObserver *observer);

#endif
