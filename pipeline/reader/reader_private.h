// Shared by reader.c, which has the threads, and reader_public.c, which is for watching.
#ifndef BURNISH_READER_PRIVATE_H
#define BURNISH_READER_PRIVATE_H

#include "reader.h"

#include "result_limit.h"
#include "viewer.h"

#include <libavutil/threadmessage.h>

typedef struct Worker {
    pthread_t thread;
    bool running;
    AVThreadMessageQueue *output; // its end or failure arrives here after its last item
} Worker;

struct BurnishReader {
    BurnishObserver observer;
    bool (*cancelled)(void *opaque);
    void *cancel_opaque;
    atomic_bool closing;
    Source source;
    Feed feed;
    Viewer *viewer; // reads the source, for burnish_reader_open()
    Stretch *stretch;
    bool is_live;
    bool has_begun;
    int64_t early_losses; // before the first frame was read
    BurnishEngine *engine;
    AVRational result_rate; // set before the first result is passed on
    ResultLimit limit;
    BurnishReaderState state;
    _Atomic int64_t lost; // the source's live losses
    Worker decoding, filtering;
};

// Needs burnish_reader_close() whatever it returns.
int reader_create(BurnishReader **reader, const BurnishInputParams *input,
                  const BurnishObserver *observer, bool is_watched);
AVIOInterruptCB reader_interrupt(BurnishReader *reader);
int reader_open_engine(BurnishReader *reader, const BurnishEngineParams *engine);
int reader_start_workers(BurnishReader *reader);

#endif
