// A stretch of the chain that runs on the host, through libavfilter. It may change the frames'
// size, layout and number.
#ifndef BURNISH_HOST_STAGE_H
#define BURNISH_HOST_STAGE_H

#include "chain/link.h"
#include "stage.h"

// Writes the libavfilter chain that this frame needs; nothing lets it pass untouched.
typedef void HostChore(const AVFrame *frame, AVBPrint *graph);

// One does a chore of ours, and the other runs the user's filters. The links and the observer must
// outlive the stage. On failure too, `*stage` is NULL or to be closed.
int host_stage_open(Stage **stage, HostChore *chore, const BurnishObserver *observer);
int host_stage_open_links(Stage **stage, const Link *links, int link_count, bool has_sound,
                          const BurnishObserver *observer);

#endif
