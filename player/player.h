// Shows a filtered input in a window, at its own speed.
#ifndef BURNISH_PLAYER_H
#define BURNISH_PLAYER_H

#include <burnish.h>

// Returns when the video ends or the user closes it; a single picture stays until then. Call it on
// the main thread.
int player_run(const BurnishInputParams *input, const BurnishEngineParams *engine);

#endif
