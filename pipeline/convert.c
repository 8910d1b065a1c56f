#include "reader.h"
#include "sink.h"

// The job's length, as far as the input's header tells.
typedef struct Extent {
    double start, seconds;
    int64_t frame_limit;
} Extent;

static Extent extent_of(const Demuxer *demuxer, const BurnishInputParams *input)
{
    const int64_t duration = demuxer->format->duration;
    return (Extent){(double)demuxer->origin_us / AV_TIME_BASE,
                    duration > 0 ? (double)duration / AV_TIME_BASE : 0, input->frame_limit};
}

static double fraction_done(Extent extent, const AVFrame *frame, int64_t frames)
{
    const double time = (double)frame->pts * av_q2d(frame->time_base) - extent.start;
    const double by_time = extent.seconds > 0 ? av_clipd(time / extent.seconds, 0, 1) : -1;
    const double by_count = extent.frame_limit ? (double)frames / (double)extent.frame_limit : -1;
    return FFMAX(by_time, by_count);
}

static int run(BurnishReader *reader, Sink *sink, const BurnishConvertParams *params)
{
    const Extent extent = extent_of(reader_demuxer(reader), &params->input);
    int status = reader_start(reader, &params->engine);
    while (status >= 0) {
        Item item;
        status = reader_next(reader, &item, true);
        if (status >= 0)
            status = sink_write(sink, &item);
        if (status >= 0 && item.frame && params->progress)
            params->progress(
                params->opaque,
                &(BurnishProgress){sink->frames, fraction_done(extent, item.frame, sink->frames)});
        item_free(&item);
    }
    return status == AVERROR_EOF ? 0 : status;
}

int burnish_convert(const BurnishConvertParams *params)
{
    const BurnishObserver *observer = &params->engine.observer;
    BurnishReader *reader = NULL;
    int status = reader_open_input(&reader, &params->input, observer);
    if (status >= 0) {
        Sink sink;
        status = sink_open(&sink, &params->output, (const char *[]){params->input.path, NULL},
                           reader_demuxer(reader), observer);
        if (status >= 0)
            status = run(reader, &sink, params);
        status = sink_close(&sink, status);
    }
    burnish_reader_close(&reader);
    return status;
}
