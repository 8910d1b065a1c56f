// Part of <burnish.h>: devices, filters, and chains that run on frames.
// An observer that is passed by itself may be NULL here, for no messages.
#ifndef BURNISH_PUBLIC_ENGINE_H
#define BURNISH_PUBLIC_ENGINE_H

#ifndef BURNISH_H
#error "include <burnish.h>, and not its parts"
#endif

#include <burnish/observer.h>
#include <libavutil/error.h>
#include <libavutil/frame.h>
#include <libavutil/opt.h>
#include <stdbool.h>

enum {
    BURNISH_MAX_SIDE = 32768,
    BURNISH_MAX_PIXELS = 200000000,
    BURNISH_MAX_FILTERS = 64,
    BURNISH_MAX_QUEUES = 16,
    BURNISH_PRESET_LEVELS = 3,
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
// returns at once, and the driver starts in the background. If that fails, this observer is told
// why, and the first call that needs the device returns the error. PoCL calls setenv() there, which
// can crash another thread's getenv(): set HWLOC_PLUGINS_PATH first, or wait with the next call.
int burnish_device_open(BurnishDevice **device, const char *choice,
                        const BurnishObserver *observer);
// Waits until the driver has started.
int burnish_device_describe(BurnishDevice *device, BurnishDeviceInfo *info);
void burnish_device_close(BurnishDevice **device);

// Filters

typedef struct BurnishPresetLevel {
    const char *name, *chain;
} BurnishPresetLevel;

// A preset has only a name, a summary and its levels; one of libavfilter's, only the first two.
// What it points to is constant, and is never freed.
typedef struct BurnishFilterInfo {
    const char *name, *summary, *example, *notes;
    const AVOption *options; // in positional order; the last has no name, and aliases no help
    const BurnishPresetLevel *levels; // BURNISH_PRESET_LEVELS of them
} BurnishFilterInfo;

// Our filters, and then the presets. False past the last.
bool burnish_filter_at(int index, BurnishFilterInfo *info);
int burnish_filter_find(const char *name, BurnishFilterInfo *info, const BurnishObserver *observer);

// Checks a chain such as "median=2,gblur=sigma=3:planes=1" without a device.
int burnish_chain_check(const char *chain, const BurnishObserver *observer);

// False if it is empty, or has only libavfilter's filters.
bool burnish_chain_needs_device(const char *chain);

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
    BurnishDevice *device; // may be NULL if nothing runs on it
    const char *chain;     // as for -vf; NULL passes frames through
    int queues;            // up to BURNISH_MAX_QUEUES; results do not depend on it
    bool overwrite;        // a file that a filter writes may replace another
    bool for_display;      // results are AV_PIX_FMT_BGR0
    AVRational frame_rate; // of the input, if known; some of libavfilter's filters need it
    bool has_sound;        // so a change of duration deserves a warning
    BurnishObserver observer;
} BurnishEngineParams;

int burnish_engine_open(BurnishEngine **engine, const BurnishEngineParams *params);

// Takes a reference to the frame, and never writes to it. Any software format will do, and size and
// format may change. Filters that go by time need its `pts` and its `time_base`, which decoders
// leave unset. NULL ends the stream. AVERROR(EAGAIN): receive first.
int burnish_engine_send(BurnishEngine *engine, const AVFrame *frame);

// Gives the next result: upright, and planar if a filter ran. AVERROR(EAGAIN): it needs more input
// or, without `wait`, is not finished. AVERROR_EOF: the stream has ended.
int burnish_engine_receive(BurnishEngine *engine, AVFrame *frame, bool wait);

// Sends a frame and waits for its result, which may replace it: `result` may be `frame`. Filters
// remember earlier frames, so reset between pictures that are no clip. A chain with a delay cannot
// wait for later frames here, and takes each as a still; send and receive give it its clip.
// It is an error if the chain drops or adds a frame, or if frames that were sent are under way.
int burnish_engine_filter(BurnishEngine *engine, const AVFrame *frame, AVFrame *result);

typedef struct BurnishPrediction {
    enum AVPixelFormat format;
    int width, height;
    AVRational sample_aspect_ratio, frame_rate; // 0 if unknown
    int delay; // frames that must follow the first before its result comes; -1 if more than 64
} BurnishPrediction;

// What the chain would make of frames like this one, which needs no pixels. It runs blank frames
// through a copy of the chain, so ask once. The engine is unchanged, after a failure too.
int burnish_engine_predict(const BurnishEngine *engine, const AVFrame *like,
                           BurnishPrediction *prediction);

// That of the results, once one has been received.
AVRational burnish_engine_frame_rate(const BurnishEngine *engine);

// Starts anew, as after a seek: drops the frames under way and all history, and keeps kernels and
// buffers. The next frame sent is number `next_frame` of its clip, which `n` in `enable` follows.
// This also revives an engine that has ended or failed.
void burnish_engine_reset(BurnishEngine *engine, int64_t next_frame);

void burnish_engine_close(BurnishEngine **engine);

// Tuning an engine while it runs. Filters count from 0, after presets have been expanded. A change
// holds for the frames that have not reached its filter yet. One that is refused changes nothing,
// and the engine goes on. The structs hold no pointers, so copies may go to other threads.

typedef enum BurnishLinkKind {
    BURNISH_LINK_OWN,
    BURNISH_LINK_HOST,   // libavfilter's
    BURNISH_LINK_KERNEL, // a user's, from `opencl=FILE`
} BurnishLinkKind;

typedef struct BurnishLinkInfo {
    char name[64];   // for a user's kernel, its file's
    char preset[16]; // that it is a part of; empty if none
    BurnishLinkKind kind;
    bool is_on;
} BurnishLinkInfo;

typedef enum BurnishOptionType {
    BURNISH_OPTION_INTEGER,
    BURNISH_OPTION_REAL,
    BURNISH_OPTION_CHOICE, // one of `choices`
    BURNISH_OPTION_TEXT,   // it has no range and no number
} BurnishOptionType;

typedef struct BurnishChoice {
    char name[32];
    double number;
} BurnishChoice;

typedef struct BurnishOptionInfo {
    char name[64], help[256];
    BurnishOptionType type;
    double min, max; // libavfilter's may be as wide as the type
    double number, default_number;
    char text[256]; // the value, for showing
    int choice_count;
    BurnishChoice choices[32];
} BurnishOptionInfo;

// Both are false past the last.
bool burnish_engine_link(const BurnishEngine *engine, int index, BurnishLinkInfo *info);
bool burnish_engine_option(const BurnishEngine *engine, int index, int option,
                           BurnishOptionInfo *info);

// Some of libavfilter's values, such as too wide a crop, fail only when a frame meets them. Then
// set the old value, and reset.
int burnish_engine_set(BurnishEngine *engine, int index, const char *option, const char *value);

// A filter of ours that is off still waits for the later frames that it would see.
void burnish_engine_switch(BurnishEngine *engine, int index, bool on);

// The chain as it stands, without defaults and the filters that are off. Free it with av_free().
// NULL if there is no memory.
char *burnish_engine_chain(const BurnishEngine *engine);

// How many frames before and after its own a result depends on. Once a frame has passed a
// recursive filter, 16 more count before it, which suits a preview. libavfilter's are estimated.
void burnish_engine_reach(const BurnishEngine *engine, int *past, int *future);

// Reads and builds again the user's kernels whose files have changed, and returns how many it has
// replaced; if any, their options may differ, and a reset must follow. A file that does not build
// is reported once, and its last good version stays. It is cheap when nothing has changed.
int burnish_engine_reload(BurnishEngine *engine);

#endif
