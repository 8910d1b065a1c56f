// Which shot is shown when: playing, pausing, stepping and seeking.
#ifndef BURNISH_TRANSPORT_H
#define BURNISH_TRANSPORT_H

#include "projector.h"
#include "speaker.h"

// What the user wants of it.
typedef struct Wishes {
    bool is_paused, loops, is_muted, is_heard, needs_originals;
} Wishes;

// For the main thread.
typedef struct Transport {
    const BurnishInputInfo *info;
    Journal *journal;
    Projector *projector;
    Clock clock;
    Speaker speaker;
    ProjectorState state;
    Shot shot;

    Wishes wishes;
    bool is_paused;     // also at its end, and if it cannot play
    bool is_scrubbing;  // the clock waits until the drag is over
    bool is_at_end;     // it has played its last shot out
    bool has_gone_back; // by steps, so the sound is ahead
    int64_t awaited;    // the request whose first shot has not come yet; else 0
    int64_t target_us;  // of that request
    int steps;          // still to take; negative for back
    int64_t paused_at_us;
    int64_t lateness_us; // of the last shot
    int64_t shown, dropped;
    int64_t slowed_at_us; // when the clock last had to wait for the decoder
} Transport;

// `unopened` is its info until the projector, which the caller adds, has opened the input.
void transport_init(Transport *transport, const BurnishInputInfo *unopened, Journal *journal);

// Follows the wishes and takes the shots that are due; without any it only takes the projector's
// state. Returns whether there is something new to draw.
bool transport_update(Transport *transport, const Wishes *wishes);

// How long nothing needs doing, unless the projector says so.
int64_t transport_idle_us(Transport *transport);

// A still or an album only steps.
bool transport_can_play(const Transport *transport);
int64_t transport_position_us(const Transport *transport); // from the input's start

void transport_step(Transport *transport, int direction);
void transport_seek(Transport *transport, int64_t position_us, bool is_scrubbing);

#endif
