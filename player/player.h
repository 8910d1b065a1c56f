// The windows of `burnish play` and `burnish convert --preview`. Call these on the main thread.
#ifndef BURNISH_PLAYER_H
#define BURNISH_PLAYER_H

#include <burnish.h>

typedef struct PlayerParams {
    BurnishInputParams input;
    BurnishEngineParams engine;
    bool starts_paused, loops;
} PlayerParams;

// What was seen, once a frame has been shown.
typedef struct PlayerOutcome {
    char *chain;    // as it was left, for av_free(); else NULL
    char stem[200]; // for a file made from the input
    bool is_still, is_album, is_live;
} PlayerOutcome;

// Returns when the user closes it, or when a video ends that nobody has touched.
int player_run(const PlayerParams *params, PlayerOutcome *outcome);

// As burnish_convert(), and shows the results as far as there is time to spare.
int preview_convert(const BurnishConvertParams *params);

#endif
