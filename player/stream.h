// One input as the main thread has it, and how it is faring.
#ifndef BURNISH_STREAM_H
#define BURNISH_STREAM_H

#include "meter.h"
#include "viewport.h"

// The worst first.
typedef enum Condition {
    STREAM_FAILED,
    STREAM_OPENING,
    STREAM_LOST, // a live input, which is waited for
    STREAM_STALLED,
    STREAM_WORKING, // for a while now, on a seek or a change
    STREAM_SLOW,
    STREAM_ENDED,
    STREAM_FINE,
} Condition;

typedef struct Stream {
    BurnishInputInfo unopened; // stands in for the reader's, with only a name
    Journal journal;
    Transport transport;
    Meter meter;
    Viewport viewport;
    bool has_caption; // which tells its condition, as it is one of several
    int failure;
    Condition condition;
    Notice notice;
} Stream;

// Returns at once. It sets the params' clock and journal. Close the stream even if this fails.
int stream_open(Stream *stream, ProjectorParams params);

// Gives the chain as it stands, for av_free(); NULL if it showed nothing.
char *stream_close(Stream *stream);

// Takes up what the projector has, but no shot without `wishes`. Returns whether to draw again.
bool stream_update(Stream *stream, const Wishes *wishes);

// It is open and has not failed, so its transport takes orders.
bool stream_is_running(const Stream *stream);
bool stream_is_seekable_video(const Stream *stream);

// The file of the picture that is shown, or else the input's name.
const char *stream_picture_name(const Stream *stream);

#endif
