// The windows of `burnish play` and `burnish convert --preview`. Call these on the main thread.
#ifndef BURNISH_PLAYER_H
#define BURNISH_PLAYER_H

#include <burnish.h>

typedef struct PlayerParams {
    const BurnishInputParams *inputs; // a tile for each; cancelling the first ends the player
    int input_count;
    BurnishDevice *const *devices; // ends with NULL; the inputs take them in turn
    BurnishEngineParams engine;
    bool starts_paused, loops;
} PlayerParams;

// What was seen, once a frame has been shown.
typedef struct PlayerOutcome {
    char *chain; // as it was left, for av_free(); else NULL
    bool has_live_input;
    // Of the first input.
    char stem[200]; // for a file made from it
    bool is_still, is_album;
} PlayerOutcome;

// Returns when the user closes it, when every input has failed, or when the videos end and nobody
// has touched them. It fails if an input did.
int player_run(const PlayerParams *params, PlayerOutcome *outcome);

// As burnish_convert(), and shows the results as far as there is time to spare.
int preview_convert(const BurnishConvertParams *params);

#endif
