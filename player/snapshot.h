// Saves shown frames as PNG, on a thread of its own.
#ifndef BURNISH_SNAPSHOT_H
#define BURNISH_SNAPSHOT_H

#include "journal.h"

typedef struct Snapshot {
    Journal *journal;
    pthread_t thread;
    bool is_running;
    AVFrame *frame;
    char stem[200];
} Snapshot;

// Writes the BGR0 frame as NAME-001.png, or the next number that is free, in the current folder.
void snapshot_save(Snapshot *snapshot, const AVFrame *frame, const char *path);
void snapshot_finish(Snapshot *snapshot);

#endif
