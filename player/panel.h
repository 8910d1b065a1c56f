// The chain's list beside the picture: a switch for each filter, and a slider for each option.
#ifndef BURNISH_PANEL_H
#define BURNISH_PANEL_H

#include "canvas.h"
#include "grid.h"

enum {
    PANEL_WIDTH = 300
};

// A change shows in its row at once, and goes to every stream.
typedef struct Panel {
    Grid *grid;
    Rows rows;
    int selected; // -1 for none
    int scroll;
    bool follows_selection;
    bool is_folded[BURNISH_MAX_FILTERS];
    bool is_typing; // the selected row's value
    bool replaces;  // the next letter replaces all of it
    char typed[sizeof((BurnishOptionInfo){0}).text];
} Panel;

void panel_draw(Panel *panel, Canvas *canvas, SDL_Rect area);

// Takes up the streams' rows, and returns whether they are new.
bool panel_update(Panel *panel);

bool panel_shows(const Panel *panel, int row);
const Row *panel_selection(const Panel *panel); // or NULL
void panel_select(Panel *panel, int row);
void panel_move_selection(Panel *panel, int direction);

// These work on the selected row.
void panel_slide(Panel *panel, double share);
void panel_adjust(Panel *panel, int direction, bool is_fine);
void panel_reset(Panel *panel);
void panel_enter(Panel *panel); // switches a filter; starts or ends typing a value
void panel_type(Panel *panel, const char *text);
void panel_erase(Panel *panel);

void panel_switch(Panel *panel, int link);

#endif
