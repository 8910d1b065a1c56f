// libburnish: video filters on any OpenCL device.
//
// Errors   A function that can fail returns a negative AVERROR code, after giving the observer one
//          message that names the cause. AVERROR(EAGAIN), AVERROR_EOF and AVERROR_EXIT come without
//          one. After a failure an object can only be closed.
// Params   Zero is every field's default. Structs and strings are read during the call only.
// Closing  A close function takes the address of a handle, which may be NULL, and clears it. Close
//          a device last; frames stay valid after that.
// Threads  A device may be shared by any threads. Every other object is for one thread at a time.
#ifndef BURNISH_H
#define BURNISH_H

#include "burnish_observer.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <libavutil/dict.h>
#include <libavutil/frame.h>
#include <libavutil/opt.h>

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

// Inputs

typedef enum BurnishFields {
    BURNISH_FIELDS_AUTO,
    BURNISH_FIELDS_PROGRESSIVE,
    BURNISH_FIELDS_TOP_FIRST,
    BURNISH_FIELDS_BOTTOM_FIRST,
} BurnishFields;

typedef struct BurnishInputParams {
    // A file as typed, a folder of pictures, a pattern such as scan_%04d.tif, "-" for standard
    // input, or scheme://...
    const char *path;
    const char *const *more_paths; // ends with NULL
    AVRational frame_rate;       // of pictures or a raw stream; it makes several pictures one clip
    const char *format;          // the demuxer; NULL probes
    const AVDictionary *options; // for the demuxer
    BurnishFields fields;        // overrides the file's interlacing flag
    int64_t start_us, end_us;    // a cut, counted from the input's start; its times then start at 0
    int64_t frame_limit;
    bool strict; // damage is an error, and not a warning
    // Asked often, from any thread, until the input is closed. True ends the job with AVERROR_EXIT.
    bool (*cancelled)(void *opaque);
    void *opaque;
} BurnishInputParams;

// FFmpeg tells of some damage only in its log. Call this from your av_log callback for each message
// of AV_LOG_ERROR or worse, and that damage is counted too. False if the message is known to be
// harmless.
bool burnish_note_ffmpeg_error(void *context, const char *format);

// Readers: an input that is decoded and filtered ahead, on threads of its own

typedef struct BurnishReader BurnishReader;

int burnish_reader_open(BurnishReader **reader, const BurnishInputParams *input,
                        const BurnishEngineParams *engine);

// The frame's pts rises, in its time_base. AVERROR(EAGAIN) only without `wait`.
int burnish_reader_read(BurnishReader *reader, AVFrame *frame, bool wait);
void burnish_reader_close(BurnishReader **reader);

// Converting files

typedef struct BurnishOutputParams {
    const char *path;   // a file, a folder, a pattern, or "-" for standard output
    const char *format; // the muxer, or a picture's extension; NULL goes by the path's extension
    const char *encoder;
    const char *audio_encoder; // or "copy"; NULL copies what the container holds
    const char *pixel_format;
    const AVDictionary *encoder_options;
    bool no_audio, no_subtitles;
    bool overwrite;
} BurnishOutputParams;

typedef struct BurnishProgress {
    int64_t frames;
    double fraction; // of the whole job; negative if its length is unknown
} BurnishProgress;

typedef struct BurnishConvertParams {
    BurnishInputParams input;
    BurnishEngineParams engine;
    BurnishOutputParams output;
    void (*progress)(void *opaque,
                     const BurnishProgress *progress); // after each frame; one at a time
    void *opaque;
} BurnishConvertParams;

// The output gets its name only when it is complete. A job that fails or is cancelled leaves the
// frames that it has done, if any, in NAME.partial.EXT.
//
// Several inputs that are not one clip each get a file in the output folder. There a file that
// fails is reported, the others go on, and the job fails at the end.
int burnish_convert(const BurnishConvertParams *params);

// Measuring a chain, on decoded frames held in memory

typedef struct BurnishBenchResult {
    int width, height;
    enum AVPixelFormat format;
    double input_fps;
    int queues;
    double kernel_us;  // the whole chain, on one frame that is already on the device
    double ring_fps;   // from host memory to host memory
    double latency_ms; // of a frame that has the ring to itself
} BurnishBenchResult;

int burnish_bench(const BurnishInputParams *input, const BurnishEngineParams *engine,
                  BurnishBenchResult *result);

// Comparing two inputs, frame by frame, on the host

typedef struct BurnishDiffParams {
    BurnishInputParams inputs[2];
    BurnishOutputParams output; // for the absolute difference; without a path none is written
    double gain;                // multiplies what is written; the default is 1
    BurnishObserver observer;
} BurnishDiffParams;

typedef struct BurnishPlaneDiff {
    char name;      // one of YUVRGBA
    double largest; // in 8-bit levels, which are 1/255 of full scale at every depth
    double psnr;    // in dB, over all frames; infinite where nothing differs
} BurnishPlaneDiff;

typedef struct BurnishDiffResult {
    int64_t frames;
    int width, height;         // of the last frames
    enum AVPixelFormat format; // that they were compared in, which holds all of both
    int plane_count;
    BurnishPlaneDiff planes[7]; // more than four only if the layout changes on the way
} BurnishDiffResult;

// Inputs that differ in size or in their number of frames are an error. The output is as safe as
// burnish_convert()'s.
int burnish_diff(const BurnishDiffParams *params, BurnishDiffResult *result);

// Traces: spans as a timeline for ui.perfetto.dev

typedef struct BurnishTrace BurnishTrace;

// `protected_paths` ends with NULL; the trace refuses to replace those files.
int burnish_trace_open(BurnishTrace **trace, const char *path, bool overwrite,
                       const char *const protected_paths[], const BurnishObserver *observer);
// Any thread may call this.
void burnish_trace_add(BurnishTrace *trace, const BurnishSpan *span);
// A trace with no span leaves no file.
int burnish_trace_close(BurnishTrace **trace);

#ifdef __cplusplus
}
#endif

#endif
