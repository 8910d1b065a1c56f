// All that `burnish play` has on the main thread.
#ifndef BURNISH_SESSION_H
#define BURNISH_SESSION_H

#include "actions.h"
#include "overlays.h"
#include "panel.h"
#include "snapshot.h"
#include "transport.h"

enum {
    BAR_HEIGHT = 52
};

// Counts as they stood when the figures were last worked out.
typedef struct Tally {
    int64_t time_us, shown, read, filtered, dropped, lost;
} Tally;

typedef struct Session {
    Bell bell;
    Journal journal;
    Transport transport;
    Canvas canvas;
    Viewport viewport;
    Panel panel;
    Snapshot snapshot;

    View view;
    bool holds_original, hides_controls, shows_histogram, shows_figures, shows_help;
    Spot held;       // under the left button
    bool is_touched; // by a key or a click, so the window stays at the end
    bool quits, needs_drawing;

    Figures figures;
    Tally tally;
    int64_t latency_sum_us, latency_count;
    int slow_tallies; // in a row
    bool has_warned_of_speed;
    Notice notice;
    char title[512];
} Session;

void session_handle(Session *session, const SDL_Event *event); // controls.c
void session_draw(Session *session);                           // screen.c

#endif
