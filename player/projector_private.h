// Shared by projector.c, which is the window's side, and the thread's projector_start.c and
// projector_turn.c.
#ifndef BURNISH_PROJECTOR_PRIVATE_H
#define BURNISH_PROJECTOR_PRIVATE_H

#include "projector.h"

#include <stdatomic.h>

enum {
    QUEUE_LENGTH = 2
};

// What the chain's error means, by what the thread was doing.
typedef enum Activity {
    RUNNING,
    TUNING,
    RELOADING,
} Activity;

struct Projector {
    ProjectorParams params;
    pthread_t thread;
    bool has_thread;
    atomic_bool is_over; // it has been stopped, or has failed

    // The thread's own.
    BurnishReader *reader;
    BurnishEngine *engine, *plain_engine;
    Runner runner;
    Changes applying, undo;
    int64_t proven_at; // the count of results from which `undo` is not needed
    int64_t running_request, reloaded_us, starved_since_us, reader_dropped;
    bool has_kernels;
    bool is_stale; // the results differ from what `convert` would give
    bool
        has_stalled; // since the last shot, so the next ones are late through no fault of the chain
    bool is_in_pace; // the cue only renews the queue, and is not to be shown early
    _Atomic Activity activity;
    char refusal[256];

    // The rest is under the lock.
    pthread_mutex_t lock;
    pthread_cond_t signal;
    bool is_paused, needs_originals, has_cue, has_rows, is_applying;
    Cue cue;
    int64_t request;
    Changes changes, reversals;
    bool is_reversing; // no frame has passed since the last reversal
    Rows rows;
    Shot queue[QUEUE_LENGTH];
    int count;
    Shot late;               // only an original, made after its shot was shown
    AVBufferRef *shown_take; // while it lacks its original
    int64_t shown_serial, shown_position_us;
    ProjectorState state;
};

static inline void unlock(Projector *self)
{
    pthread_mutex_unlock(&self->lock);
}

static inline void lock(Projector *self)
{
    pthread_mutex_lock(&self->lock);
}

static inline void empty_queue(Projector *self)
{
    while (self->count)
        shot_free(&self->queue[--self->count]);
}

// Opens the reader and the engines, without the lock.
int projector_start(Projector *self);

void *projector_work(void *opaque);

#endif
