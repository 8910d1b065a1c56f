// Copies a frame on several cores. One core takes longer over a cold 1080p frame than a GPU takes
// to filter it.
#ifndef BURNISH_COPIER_H
#define BURNISH_COPIER_H

#include <libavutil/frame.h>
#include <pthread.h>
#include <stdbool.h>

enum {
    COPIER_MOST_HELPERS = 3
};

// Zeroed is ready for use. It must not move after that.
typedef struct Copier {
    bool has_started, is_closing;
    pthread_t helpers[COPIER_MOST_HELPERS];
    int helper_count;
    pthread_mutex_t lock;
    pthread_cond_t has_work, is_done;
    AVFrame *target;
    const AVFrame *source;
    int unclaimed, unfinished; // stripes
} Copier;

// As av_frame_copy(), for frames of one size and a format without a palette.
void copier_run(Copier *copier, AVFrame *target, const AVFrame *source);
void copier_uninit(Copier *copier);

#endif
