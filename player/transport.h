// Which shot is shown when: playing, pausing, stepping and seeking.
#ifndef BURNISH_TRANSPORT_H
#define BURNISH_TRANSPORT_H

#include "projector.h"
#include "speaker.h"

// For the main thread.
typedef struct Transport {
    const BurnishInputInfo *info;
    Journal *journal;
    Projector *projector;
    Clock clock;
    Speaker speaker;
    ProjectorState state;
    Shot shot;

    bool is_paused, loops;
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

// Takes the shots that are due, and returns whether there is something new to draw.
bool transport_update(Transport *transport);

// How long nothing needs doing, unless the projector says so.
int64_t transport_idle_us(Transport *transport);

// A still or an album only steps.
bool transport_can_play(const Transport *transport);
int64_t transport_position_us(const Transport *transport); // from the input's start

void transport_toggle_pause(Transport *transport);
void transport_step(Transport *transport, int direction);
void transport_seek(Transport *transport, int64_t position_us, bool is_scrubbing);

#endif
