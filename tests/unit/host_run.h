// A short clip through libavfilter's filters, which needs no device.
#ifndef BURNISH_TEST_HOST_RUN_H
#define BURNISH_TEST_HOST_RUN_H

#include "ffmpeg_compat.h"
#include "support.h"

enum {
    FRAMES = 12,
    MOST_RESULTS = 2 * FRAMES,
    RATE = 25,
};

typedef struct Run {
    const char *chain;
    enum AVPixelFormat format; // zero is yuv420p
    int width, height;
    enum AVFieldOrder order;
    enum AVColorSpace matrix; // zero for none
    bool is_full_range, has_sound;

    AVFrame *inputs[FRAMES], *results[MOST_RESULTS];
    int count, warnings;
    char warning[512];
    AVRational rate;
} Run;

// An observer's function, for a Run. An error fails the test.
void run_keep_warning(void *opaque, BurnishLevel level, const char *text);

// A flat orange, which every matrix codes in its own way.
AVFrame *run_make_input(const Run *run, int number);

// Both make the inputs, and need run_finish(). The second also filters them.
BurnishEngine *run_open(Run *run);
void run_perform(Run *run);
void run_finish(Run *run);

#endif
