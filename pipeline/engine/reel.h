// A few frames that play for ever: forwards and then backwards, so that there is no cut.
#ifndef BURNISH_REEL_H
#define BURNISH_REEL_H

#include <libavutil/frame.h>

enum {
    REEL_FRAMES = 8
};

// Zeroed is empty.
typedef struct Reel {
    AVFrame *frames[REEL_FRAMES];
    int count;
    int64_t played;
} Reel;

// After this many frames it repeats.
int reel_period(const Reel *reel);

AVFrame *reel_frame(const Reel *reel, int64_t number);

// Gives the frame the time of the next one to be played.
void reel_stamp(const Reel *reel, AVFrame *frame);

void reel_free(Reel *reel);

#endif
