// A stretch of an input's frames, with those around it that the chain needs to leave no seam.
#ifndef BURNISH_STRETCH_H
#define BURNISH_STRETCH_H

#include "source.h"

// Statuses, which come without a message.
#define STRETCH_TOO_LATE FFERRTAG('L', 'A', 'T', 'E') // decoding must start from an earlier key
#define STRETCH_IS_PAST FFERRTAG('P', 'A', 'S', 'T')  // the input must be opened again

// Times are the video's. INT64_MIN and INT64_MAX are the input's own ends.
typedef struct Stretch {
    int64_t key;         // decoding starts here
    int64_t lead;        // filtering starts here
    int64_t lead_number; // of that frame, in the whole input
    int64_t start, end;  // results from the one, and before the other, are kept
    int64_t stop;        // the chain sees nothing from here on
    int before, after;   // frames that the chain needs around those kept
    bool can_seek;

    // What has been read.
    int64_t led, kept, trailed;
    bool has_begun;
} Stretch;

// Takes a started source there.
int stretch_enter(const Stretch *stretch, Source *source);

// As source_read(), but it gives frames only.
int stretch_read(Stretch *stretch, Source *source, Item *item);

#endif
