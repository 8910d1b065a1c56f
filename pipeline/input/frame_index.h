// The times of an input's frames, from one pass over its packets with no decoding.
#ifndef BURNISH_FRAME_INDEX_H
#define BURNISH_FRAME_INDEX_H

#include "demuxer.h"
#include "files/digest.h"

// Rising, in the video's time base. Zeroed is empty.
typedef struct Times {
    int64_t *items;
    int count;
} Times;

typedef struct FrameIndex {
    Times frames; // inside the cut
    Times keys;   // where decoding can start
    Digest fingerprint;
    const char *obstacle; // why it cannot be cut, to follow its name; or NULL
    bool can_seek;        // else a place is found by reading up to it
    bool is_damaged;
} FrameIndex;

// Reads the demuxer to its end. Needs frame_index_free() whatever it returns.
int frame_index_read(FrameIndex *index, Demuxer *demuxer);
void frame_index_free(FrameIndex *index);

// How many are earlier than `time`.
int times_before(const Times *times, int64_t time);

#endif
