// The latest decoded frames, kept so that the chain can run over them again.
#ifndef BURNISH_HISTORY_H
#define BURNISH_HISTORY_H

#include <burnish.h>

enum {
    HISTORY_LENGTH = 256
};

// A decoded frame. It lives in an AVBufferRef, which goes through the chain as `opaque_ref`.
typedef struct Take {
    AVFrame *frame;
    int64_t time_us;
    int64_t arrival_us;  // if it is live
    int64_t sent_us;     // when it last went into the chain
    const char *picture; // its file, or NULL
} Take;

// Takes are numbered as they are read; it holds those from `first` up to `end`.
typedef struct History {
    BurnishReader *reader;
    const BurnishObserver *observer;
    AVBufferRef *takes[HISTORY_LENGTH];
    int64_t first, end;
    int64_t most_bytes;
    int wanted;              // how many to keep
    int affordable;          // how many fit in memory; 0 before the first
    bool has_start, has_end; // of the input
} History;

static inline Take *take_in(const AVBufferRef *reference)
{
    return (Take *)reference->data;
}

AVBufferRef *history_at(const History *history, int64_t number);

// The last take that is not after `time_us`; `first - 1` if there is none.
int64_t history_find(const History *history, int64_t time_us);

// Adds the reader's next frame, without waiting for it.
int history_read(History *history);
int history_seek(History *history, int64_t time_us);
void history_clear(History *history);

#endif
