// How libburnish reports to its caller. Part of the public interface; include <burnish.h>.
#ifndef BURNISH_OBSERVER_H
#define BURNISH_OBSERVER_H

#include <stdint.h>

typedef enum BurnishLevel {
    BURNISH_ERROR,
    BURNISH_WARNING,
} BurnishLevel;

// The steps of a frame's way, in order.
typedef enum BurnishWork {
    BURNISH_WORK_READ,
    BURNISH_WORK_DECODE,
    BURNISH_WORK_HOST_FILTER,
    BURNISH_WORK_HOST_COPY, // a frame that was not decoded into device-ready memory
    BURNISH_WORK_BUILD,     // compiling a kernel, or loading it from the cache
    BURNISH_WORK_UPLOAD,
    BURNISH_WORK_KERNEL,
    BURNISH_WORK_DOWNLOAD,
    BURNISH_WORK_CONVERT, // to the encoder's layout
    BURNISH_WORK_ENCODE,
    BURNISH_WORK_WRITE,
    BURNISH_WORK_COUNT,
} BurnishWork;

// One stretch of work. Times are on the clock of av_gettime_relative().
typedef struct BurnishSpan {
    BurnishWork work;
    const char *name; // valid during the call: the filters at work, or else the kind of work
    int queue;        // the OpenCL queue, or -1 on the host
    int64_t start_ns, end_ns;
} BurnishSpan;

// Either callback may be NULL. They are called from several threads, at the same time too.
typedef struct BurnishObserver {
    void (*message)(void *opaque, BurnishLevel level, const char *text);
    void (*span)(void *opaque, const BurnishSpan *span); // setting it turns profiling on
    void *opaque;
} BurnishObserver;

#endif
