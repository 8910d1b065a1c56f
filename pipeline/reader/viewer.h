// The frames of an input that is being watched. Unlike a source it can seek, goes through an album,
// and waits for a live input that is lost.
#ifndef BURNISH_VIEWER_H
#define BURNISH_VIEWER_H

#include "input/source.h"
#include "listener.h"

// It must not move while it is open.
typedef struct Viewer {
    Source *source; // the caller's, which it opens and closes as needed
    Feed *feed;
    Listener listener;
    BurnishInputInfo info;
    BurnishInputParams params; // its own copy
    BurnishDevice *device;
    AVIOInterruptCB interrupt;
    BurnishObserver observer, filtered; // the caller's, and the source's
    FileList album;
    int next_picture;
    int64_t skipped_us;
    int64_t target_us; // of a seek whose frame is still to be found; else AV_NOPTS_VALUE
    Item ahead;        // the frame that followed it
    int64_t opened_at_us, last_end_us;
    int64_t former_losses; // frames, of a live input before it was last opened
    atomic_bool is_reopened, is_waiting;
} Viewer;

// Needs viewer_close() whatever it returns.
int viewer_open(Viewer *viewer, Source *source, Feed *feed, const BurnishInputParams *input,
                const BurnishEngineParams *engine, AVIOInterruptCB interrupt);
void viewer_close(Viewer *viewer);

// Frames only. One thread at a time may call these two.
int viewer_read(Viewer *viewer, Item *item);
int viewer_seek(Viewer *viewer, int64_t time_us);

// The file that is shown at that time, or NULL.
const char *viewer_picture_at(const Viewer *viewer, int64_t time_us);

#endif
