// Chrome's JSON trace format, which Perfetto opens. Events are written as they come.
#include "no_observer.h"
#include "output_file.h"

#include <burnish.h>
#include <libavformat/avformat.h>
#include <libavutil/mem.h>
#include <pthread.h>
#include <sys/stat.h>

enum {
    DECODE_TRACK = 1,
    FILTER_TRACK,
    ENCODE_TRACK,
    FIRST_QUEUE_TRACK
};

struct BurnishTrace {
    BurnishObserver observer;
    OutputFile file;
    pthread_mutex_t lock;
    int64_t origin_ns;
    uint32_t named_tracks;
};

int burnish_trace_open(BurnishTrace **trace, const char *path, bool overwrite,
                       const char *const protected_paths[], const BurnishObserver *observer)
{
    observer = observer_or_none(observer);
    // Inputs in folders and sequences are not among the protected paths, but none is JSON.
    struct stat existing;
    *trace = NULL;
    if (!av_match_ext(path, "json") && !stat(path, &existing) && S_ISREG(existing.st_mode))
        return report_error(
            observer, AVERROR(EEXIST),
            "%s exists, and a trace replaces only a .json file; choose another name", path);
    BurnishTrace *self = *trace = av_mallocz(sizeof *self);
    if (!self)
        return report_no_memory(observer);
    self->observer = *observer;
    self->origin_ns = clock_ns();
    pthread_mutex_init(&self->lock, NULL);
    const int status =
        output_file_open(&self->file, path, overwrite, protected_paths, &self->observer);
    if (status < 0)
        burnish_trace_close(trace);
    return status;
}

static int track_of(const BurnishSpan *span)
{
    if (span->queue >= 0)
        return FIRST_QUEUE_TRACK + span->queue;
    if (span->work <= BURNISH_WORK_DECODE)
        return DECODE_TRACK;
    return span->work < BURNISH_WORK_CONVERT ? FILTER_TRACK : ENCODE_TRACK;
}

static void name_track(BurnishTrace *trace, int track)
{
    static const char *const threads[] = {
        [DECODE_TRACK] = "decode", [FILTER_TRACK] = "filter", [ENCODE_TRACK] = "encode"};
    AVIOContext *io = trace->file.io;
    avio_printf(io, "%s\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":%d,\"args\":",
                trace->named_tracks ? "," : "[", track);
    if (track < FIRST_QUEUE_TRACK)
        avio_printf(io, "{\"name\":\"%s thread\"}}", threads[track]);
    else
        avio_printf(io, "{\"name\":\"queue %d\"}}", track - FIRST_QUEUE_TRACK);
    trace->named_tracks |= 1U << track;
}

void burnish_trace_add(BurnishTrace *trace, const BurnishSpan *span)
{
    const int track = track_of(span);
    pthread_mutex_lock(&trace->lock);
    if (!(trace->named_tracks >> track & 1))
        name_track(trace, track);
    // Whole numbers with an exponent: "%f" would follow the caller's locale.
    avio_printf(trace->file.io,
                ",\n{\"ph\":\"X\",\"name\":\"%s\",\"pid\":1,\"tid\":%d,\"ts\":%" PRId64
                "e-3,\"dur\":%" PRId64 "e-3}",
                span->name, track, span->start_ns - trace->origin_ns,
                span->end_ns - span->start_ns);
    pthread_mutex_unlock(&trace->lock);
}

int burnish_trace_close(BurnishTrace **trace)
{
    BurnishTrace *self = *trace;
    if (!self)
        return 0;
    int status = 0;
    if (self->named_tracks) {
        avio_printf(self->file.io, "\n]\n");
        status = output_file_commit(&self->file);
    } else {
        output_file_abandon(&self->file, false);
    }
    pthread_mutex_destroy(&self->lock);
    av_freep(trace);
    return status;
}
