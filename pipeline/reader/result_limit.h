// A frame limit that counts a chain's results, for chains that may change the number of frames.
#ifndef BURNISH_RESULT_LIMIT_H
#define BURNISH_RESULT_LIMIT_H

#include "input/source.h"

// Zeroed is no limit.
typedef struct ResultLimit {
    Demuxer *input;
    int64_t frames_left;
    int64_t reached_us; // the end of the last result
    PacketQueue held;   // other streams' packets, until the results have passed them
    bool has_ended;
} ResultLimit;

// Takes the limit from the source, which must not be running yet.
void result_limit_take_over(ResultLimit *limit, Source *source);

// Empties the item if it is past the limit, or must wait. The last frame ends the input too.
int result_limit_admit(ResultLimit *limit, Item *item);

// A packet that has waited long enough, which the caller frees; else NULL.
int result_limit_release(ResultLimit *limit, AVPacket **packet);

#endif
