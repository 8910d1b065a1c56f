// The progress line: frames, speed and time left.
#ifndef BURNISH_PROGRESS_H
#define BURNISH_PROGRESS_H

#include "job.h"

typedef struct Progress {
    const Job *job;
    int64_t frames;
    bool is_live;
    double first_frame_at, shown_at; // in the job's seconds
} Progress;

// A BurnishConvertParams' `progress`.
void progress_update(void *opaque, const BurnishProgress *now);
void progress_finish(const Progress *progress, int status);

#endif
