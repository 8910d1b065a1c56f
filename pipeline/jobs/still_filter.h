// Filtering for many threads that each have one still at a time.
//
// They decode into ordinary memory, so that none waits for the driver to start, and take turns on a
// few engines. Pinning a buffer costs several times as much as copying a picture into one that is
// pinned already, so each engine keeps its buffers and results are copied out.
#ifndef BURNISH_STILL_FILTER_H
#define BURNISH_STILL_FILTER_H

#include "host_pool.h"

#include <burnish.h>

enum {
    STILL_ENGINES = 3
};

typedef struct StillFilter {
    BurnishEngineParams params;
    HostPool memory; // ordinary
    pthread_mutex_t lock;
    pthread_cond_t changed;
    BurnishEngine *idle[STILL_ENGINES];
    int idle_count, busy_count;
    int failures;                  // in a row
    int64_t free_bytes, all_bytes; // of the host's memory that stills may take
} StillFilter;

// One thread's hold on it. Zeroed but for `filter`, it holds nothing.
typedef struct StillClaim {
    StillFilter *filter;
    int64_t bytes;
} StillClaim;

// It must not move afterwards.
void still_filter_init(StillFilter *filter, const BurnishEngineParams *params);
void still_filter_uninit(StillFilter *filter);

// A DecoderParams' `allocate`, with a StillClaim. It waits until the host has room for the still.
int still_allocate(void *claim, AVFrame *frame, int width, int height);
void still_release(StillClaim *claim);

// Replaces the frame with its result.
int still_filter_run(StillFilter *filter, AVFrame *frame);

// Whether later stills would fail too.
bool still_filter_has_failed(StillFilter *filter);

#endif
