// A chain at work: its stages in a row, each feeding the next.
#ifndef BURNISH_ENGINE_H
#define BURNISH_ENGINE_H

#include "chain/chain.h"
#include "stage.h"

struct BurnishEngine {
    BurnishObserver observer;
    Device *device; // that the rings hold
    Chain chain;
    Stage *stages[BURNISH_MAX_FILTERS + 2];
    int stage_count;
    int stages_ended; // how many, from the first, have been sent their end
    AVFrame *passing;
    AVRational frame_rate;
    int64_t first_number; // of the first frame since the last reset
};

// As burnish_engine_open(), for a chain that is already parsed. It takes over `chain`, on failure
// too, and ignores the device and chain in `params`.
int engine_open(BurnishEngine **engine, Device *device, Chain *chain,
                const BurnishEngineParams *params);

// Of the frames that go into stage `index`.
AVRational engine_rate_before(const BurnishEngine *engine, int index);

// Refuses a size past the limits; `name` says whose it is.
int check_frame_size(const char *name, int width, int height, const BurnishObserver *observer);

#endif
