// All the streams, which take their orders together. One is selected: it is heard and measured.
#ifndef BURNISH_GRID_H
#define BURNISH_GRID_H

#include "player.h"
#include "stream.h"

typedef struct Grid {
    Stream *streams;
    int count;
    int selected;
    bool is_chosen;   // by the user, so the selection stays on a stream that has failed
    bool is_enlarged; // only the selected stream is drawn
    Wishes wishes;
} Grid;

#define FOR_EACH_STREAM(stream, grid)                                                              \
    for (Stream * (stream) = (grid)->streams; (stream) < (grid)->streams + (grid)->count;          \
         (stream)++)

static inline Stream *grid_selection(const Grid *grid)
{
    return &grid->streams[grid->selected];
}

// `journal` gets what concerns them all. Close the grid even if this fails.
int grid_open(Grid *grid, const PlayerParams *params, Journal *journal, Bell *bell);

// Gives the chain as it stands, for av_free(); NULL if nothing was shown.
char *grid_close(Grid *grid);

// No clock starts until it `is_shown`. Returns whether to draw again.
bool grid_update(Grid *grid, bool is_shown);

// How long nothing needs doing, unless the bell rings.
int64_t grid_idle_us(const Grid *grid);

int grid_count(const Grid *grid, Condition condition);
bool grid_can_play(const Grid *grid);

// No stream has anything left to play, and one was a video.
bool grid_is_played_out(const Grid *grid);

// Orders, in grid_orders.c

void grid_select(Grid *grid, int index); // it wraps round
void grid_toggle_enlarged(Grid *grid);

void grid_toggle_pause(Grid *grid);
void grid_toggle_loop(Grid *grid);
void grid_step(Grid *grid, int direction);
void grid_seek(Grid *grid, int64_t position_us, bool is_scrubbing);
void grid_seek_by(Grid *grid, int seconds, int pictures); // each from where it is

// A stream that is not open yet gets the change when it is.
void grid_change(Grid *grid, const Change *change);

// Replaces `rows` if they have changed. What one stream has had to take back, all do.
bool grid_take_rows(Grid *grid, Rows *rows);

#endif
