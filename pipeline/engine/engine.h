// A chain at work: its stages in a row, each feeding the next.
#ifndef BURNISH_ENGINE_H
#define BURNISH_ENGINE_H

#include "chain/chain.h"
#include "converter.h"
#include "frame_shape.h"
#include "host_pool.h"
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
    int64_t first_number;   // of the first frame since the last reset
    int64_t sent, received; // since then
    HostPool copies;        // of frames whose memory is only lent

    // For results in the caller's planes.
    Converter converter;
    HostPool converted;

    bool has_filtered_still, told_of_stills;
};

// As burnish_engine_open(), for a chain that is already parsed. It takes over `chain`, on failure
// too, and ignores the device and chain in `params`.
int engine_open(BurnishEngine **engine, Device *device, Chain *chain,
                const BurnishEngineParams *params);

// An engine that gives frames of the same shape at the same times, with little work and no files.
// It borrows the other's options. On failure too, `*trial` is to be closed.
int engine_open_trial(BurnishEngine **trial, const BurnishEngine *engine,
                      const BurnishObserver *observer);

// As burnish_engine_receive(), but at the end the filters' files stay open.
int engine_pull(BurnishEngine *engine, AVFrame *frame, bool wait);

// Gives a frame that has no time that of the next to be sent.
void engine_stamp(const BurnishEngine *engine, AVFrame *frame);

// Of the frames that go into stage `index`.
AVRational engine_rate_before(const BurnishEngine *engine, int index);

#endif
