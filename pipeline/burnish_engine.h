// Part of <burnish.h>: devices, filters, and chains that run on frames.
#ifndef BURNISH_PUBLIC_ENGINE_H
#define BURNISH_PUBLIC_ENGINE_H

#include "burnish_observer.h"

#include <libavutil/frame.h>
#include <libavutil/opt.h>
#include <stdbool.h>

enum {
    BURNISH_MAX_SIDE = 32768,
    BURNISH_MAX_PIXELS = 200000000,
    BURNISH_MAX_FILTERS = 64,
    BURNISH_MAX_QUEUES = 16,
};

// Devices

typedef struct BurnishDevice BurnishDevice;

typedef struct BurnishDeviceInfo {
    char name[256];
    char driver[512];
    bool is_gpu;
    int compute_units;
    int64_t memory_bytes;
} BurnishDeviceInfo;

// Fills in up to `capacity` devices, best first, and returns how many.
int burnish_device_list(BurnishDeviceInfo *devices, int capacity, const BurnishObserver *observer);

// `choice` is an index in that list, "gpu", "cpu" or part of a name; NULL takes the best. This
// returns at once: the driver starts in the background, and its failure shows at first use.
int burnish_device_open(BurnishDevice **device, const char *choice,
                        const BurnishObserver *observer);
int burnish_device_describe(BurnishDevice *device, BurnishDeviceInfo *info);
void burnish_device_close(BurnishDevice **device);

// Filters

typedef struct BurnishFilterInfo {
    const char *name, *summary, *example, *notes;
    const AVOption *options; // in positional order; the last has no name, and aliases no help
} BurnishFilterInfo;

// False past the last filter.
bool burnish_filter_at(int index, BurnishFilterInfo *info);
int burnish_filter_find(const char *name, BurnishFilterInfo *info, const BurnishObserver *observer);

// Checks a chain such as "median=2,gblur=sigma=3:planes=1" without a device.
int burnish_chain_check(const char *chain, const BurnishObserver *observer);

// Engines: a chain that runs on one stream of frames
//
//     for each frame, and then for NULL:
//         while ((status = burnish_engine_send(engine, frame)) == AVERROR(EAGAIN))
//             if (burnish_engine_receive(engine, result, true) == 0)
//                 use(result);
//     while (burnish_engine_receive(engine, result, true) == 0)
//         use(result);

typedef struct BurnishEngine BurnishEngine;

typedef struct BurnishEngineParams {
    BurnishDevice *device; // may be NULL if there is no chain and no display
    const char *chain;
    int queues;
    bool overwrite;   // a file that a filter writes may replace another
    bool for_display; // results are AV_PIX_FMT_BGR0
    BurnishObserver observer;
} BurnishEngineParams;

int burnish_engine_open(BurnishEngine **engine, const BurnishEngineParams *params);

// Takes a reference to the frame, and never writes to it. Any software format will do, and size and
// format may change. NULL ends the stream. AVERROR(EAGAIN): receive first.
int burnish_engine_send(BurnishEngine *engine, const AVFrame *frame);

// Gives the next result: upright, and planar if a filter ran. AVERROR(EAGAIN): it needs more input
// or, without `wait`, is not finished. AVERROR_EOF: the stream has ended.
int burnish_engine_receive(BurnishEngine *engine, AVFrame *frame, bool wait);

// Changes an option of the chain's filter number `index`, for frames that have not reached it yet.
// A value that is refused changes nothing, and the engine goes on.
int burnish_engine_set(BurnishEngine *engine, int index, const char *option, const char *value);

void burnish_engine_close(BurnishEngine **engine);

#endif
