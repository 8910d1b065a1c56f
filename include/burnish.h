// libburnish: video filters on any OpenCL device. Include this header alone, from C or C++.
//
// Errors     A function that can fail returns a negative AVERROR code, after giving the observer
//            one message that names the cause. AVERROR(EAGAIN), AVERROR_EOF and AVERROR_EXIT come
//            without one. After a failure an object can only be closed, unless a comment says more.
// Params     Zero is every field's default. Structs and strings are read during the call only, but
//            an observer's callbacks and `opaque` are used until the object is closed.
// Ownership  An open function gives a handle, or NULL if it fails. A close function takes the
//            address of a handle, which may be NULL, and clears it. Close a device after all that
//            use it. A frame that you pass stays yours. One that you get is yours to unreference,
//            and outlives every handle; call av_frame_make_writable() before you change it.
// Threads    A device and a pool may be shared by any threads. Every other object is for one thread
//            at a time, and different objects may work at once.
// Process    The library never prints or exits, and leaves signals and FFmpeg's log alone.
#ifndef BURNISH_H
#define BURNISH_H

// FFmpeg's headers have no such guard of their own.
#ifdef __cplusplus
extern "C" {
#endif

#include <burnish/engine.h>
#include <burnish/files.h>
#include <burnish/planes.h>
#include <burnish/pool.h>

// Such as "0.1.0".
const char *burnish_version(void);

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
