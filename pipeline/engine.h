// A chain at work: its stages in a row, each feeding the next.
#ifndef BURNISH_ENGINE_H
#define BURNISH_ENGINE_H

#include "chain.h"

// As burnish_engine_open(), for a chain that is already parsed. It takes over `chain`, on failure
// too, and ignores the device and chain in `params`.
int engine_open(BurnishEngine **engine, Device *device, Chain *chain,
                const BurnishEngineParams *params);

// After AVERROR_EOF: takes a new stream, which the filters see nothing of the last one in.
void engine_restart(BurnishEngine *engine);

// Refuses a size past the limits; `name` says whose it is.
int check_frame_size(const char *name, int width, int height, const BurnishObserver *observer);

#endif
