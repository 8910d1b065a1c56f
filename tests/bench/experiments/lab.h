// What the experiments share: a device, one gray picture, and ways to time a variant on it.
//
// A variant prints a line of JSON, and saves its result as PREFIX + NAME + ".pgm". The first
// failure is reported and stays in `pass.status`.
#ifndef BURNISH_LAB_H
#define BURNISH_LAB_H

#include "host_pool.h"
#include "pass.h"

#include <burnish.h>

typedef struct Lab {
    BurnishObserver observer;
    BurnishDevice *handle;
    Device *device;
    HostPool pool;
    Queue queue;
    PassContext context;
    Pass pass;
    AVFrame *input;                  // in pinned memory
    int number;                      // the experiment's one parameter
    cl_mem constants;                // the experiment's own, for its variants
    int result_width, result_height; // the input's, unless the experiment changes them
    const char *prefix;
    double patience; // a trial that takes longer than this many seconds is not repeated
} Lab;

// Needs lab_close() whatever it returns.
bool lab_open(Lab *lab, const char *device);
void lab_close(Lab *lab);

// Keeps `status` if it is the first failure. True while there is none.
bool lab_check(Lab *lab, int status);

// Makes the first frame of a file the input.
bool lab_load(Lab *lab, const char *path);

// NULL on failure.
AVFrame *lab_pinned_frame(Lab *lab, enum AVPixelFormat format, int width, int height);

// Does something `repeats` times, and returns the seconds that all of them took.
typedef double Trial(Lab *lab, void *subject, int repeats);

double seconds_since(int64_t start_ns);

// The median time of one repeat, after a warm-up.
double lab_measure(Lab *lab, Trial *trial, void *subject, int least_repeats);

// `result` may be NULL.
void lab_report(Lab *lab, const char *name, double seconds, const AVFrame *result);

typedef void HostVariant(Lab *lab, const AVFrame *input, AVFrame *output);
typedef void DeviceVariant(Lab *lab, const Plane *input, const Plane *output);
void lab_on_host(Lab *lab, const char *name, HostVariant *variant);
void lab_on_device(Lab *lab, const char *name, DeviceVariant *variant);

static inline uint8_t *row_of(const AVFrame *frame, int y)
{
    return frame->data[0] + (ptrdiff_t)av_clip(y, 0, frame->height - 1) * frame->linesize[0];
}

#endif
