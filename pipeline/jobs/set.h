// Many inputs that each get an output of their own.
#ifndef BURNISH_SET_H
#define BURNISH_SET_H

#include "files/file_list.h"
#include "still_filter.h"

typedef enum InputKind {
    INPUT_UNOPENED, // a still, or else a clip
    INPUT_STREAM,
    INPUT_CLIP,
} InputKind;

typedef struct Set {
    const BurnishConvertParams *params;
    FileList inputs, outputs; // no outputs if they are discarded
    InputKind *kinds;         // for each input
    StillFilter filter;
    int workers; // on stills
    int *streams;
    int stream_count, clips_at_once;

    pthread_mutex_t lock;
    BurnishDevice *twins[BURNISH_MAX_JOBS * 2]; // further contexts on the devices
    int next, done, failed;
    BurnishProgress running; // the sums of all clips so far; the fraction of those under way
    int previewed;           // the clip that has the preview, or -1
    int64_t frames;          // of stills
    int fatal;               // a status that every other file would meet too
} Set;

BurnishConvertParams set_params_for(const Set *set, int index);

// The next input of that kind; -1 if there is none.
int set_take(Set *set, InputKind kind);

void set_count_file(Set *set, int status, InputKind kind);

// With the lock held.
void set_show_progress(const Set *set);

// Stills are spread over all cores, one to a thread. It marks the inputs that are clips.
void set_convert_stills(Set *set);

// Of `at_once` clips and streams, each with its own `member` number.
void set_convert_clip(Set *set, int index, int member, int at_once);

#endif
