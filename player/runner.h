// Runs the chain from any place in the input, with the frames before it that temporal filters need.
#ifndef BURNISH_RUNNER_H
#define BURNISH_RUNNER_H

#include "clock.h"
#include "shot.h"

typedef enum CueKind {
    CUE_SEEK,   // the frame at that time, and the sound from there
    CUE_SCRUB,  // the same in a hurry: temporal filters get no past
    CUE_AFTER,  // the first frame from that time on, as an album may have gaps
    CUE_REDO,   // the result at that position, from the history if it can
    CUE_BEFORE, // the result before that one
    CUE_NEWEST, // whatever the reader gives next
} CueKind;

typedef struct Cue {
    CueKind kind;
    int64_t position_us;
} Cue;

// For one thread. It owns neither the reader nor the engine.
typedef struct Runner {
    History history;
    BurnishEngine *engine;
    const BurnishInputInfo *info;
    int past, future; // the chain's reach
    int64_t next;     // the take to send
    int64_t stop;     // the take before which the engine is drained

    Cue cue;
    int64_t asked_us; // the cue's position, before it moved to a take's
    bool is_locating; // the cue's take has not been read yet
    bool is_cueing;   // its result has not been given yet
    Shot candidate;   // the latest result that is not after the cue
    Shot following;   // the result that proved a candidate right

    AVBufferRef *last_sent;
    int64_t last_take_us, last_take_result_us; // of the latest take's first result
    int64_t shift_us;                          // from a result's own time to the clock's
    int64_t drift_us;                          // from a take's time to the clock's

    int64_t costs_us[3]; // of the latest takes, the newest first
    int64_t skipping_since_us;
    int64_t sent, skipped, results;
    bool has_failed; // the engine has; a cue revives it
} Runner;

void runner_init(Runner *runner, BurnishReader *reader, BurnishEngine *engine,
                 int64_t history_bytes, const BurnishObserver *observer);
void runner_uninit(Runner *runner);

int runner_cue(Runner *runner, Cue cue);

// Does about a frame's work, and may fill `shot`. While the clock runs, it skips takes that would
// be late. AVERROR(EAGAIN): the reader has nothing yet.
int runner_advance(Runner *runner, ClockReading clock, Shot *shot);

// The cue that passes over an album's picture on which the chain has failed. False if there is no
// picture beyond it.
bool runner_pass_over(Runner *runner, Cue *cue);

int64_t frame_period_us(const BurnishInputInfo *info);

// Whether a redo of `count` results would be over within a frame's time.
bool runner_is_quick(const Runner *runner, int count);

#endif
