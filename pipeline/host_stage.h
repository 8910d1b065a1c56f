// A stretch of the chain that runs on the host, through libavfilter. It may change the frames'
// size, layout and number.
#ifndef BURNISH_HOST_STAGE_H
#define BURNISH_HOST_STAGE_H

#include "link.h"
#include "stage.h"

// Without links it turns frames upright. The links and the observer must outlive the stage. On
// failure too, `*stage` is NULL or to be closed.
int host_stage_open(Stage **stage, const Link *links, int link_count, bool has_sound,
                    const BurnishObserver *observer);

#endif
