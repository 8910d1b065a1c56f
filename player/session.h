// All that `burnish play` has on the main thread.
#ifndef BURNISH_SESSION_H
#define BURNISH_SESSION_H

#include "actions.h"
#include "grid.h"
#include "panel.h"
#include "snapshot.h"

enum {
    BAR_HEIGHT = 52
};

typedef struct Session {
    Bell bell;
    Journal journal; // for what concerns no single stream
    Grid grid;
    Canvas canvas;
    Panel panel;
    Snapshot snapshot;

    bool has_chain; // and so a panel
    View view;
    bool holds_original, hides_controls, shows_histogram, shows_figures, shows_help;
    Spot held;       // under the left button
    bool is_touched; // by a key or a click, so the window stays at the end
    bool quits, needs_drawing;
    int64_t started_us, next_draw_us;

    SDL_Point tile_picture; // the size of picture that tiles are shaped for
    bool has_warned_of_speed;
    Notice notice;
    char title[512];
} Session;

void session_handle(Session *session, const SDL_Event *event); // controls.c
void session_draw(Session *session);                           // screen.c
void session_draw_bar(Session *session, SDL_Rect bar);         // bar.c

#endif
