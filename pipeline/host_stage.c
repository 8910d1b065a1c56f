#include "host_stage.h"

#include "ffmpeg_compat.h"

#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <string.h>

typedef struct HostStage {
    Stage stage;
    HostGraph *describe;
    const BurnishObserver *observer;
    AVFrame *waiting; // sent, but not yet in the graph
    bool has_waiting, ended;
    char *wanted;  // the graph that `waiting` needs; empty if it needs none
    char *running; // that of `graph`
    AVFilterGraph *graph;
    AVFilterContext *source, *sink;
} HostStage;

static bool has_room(const Stage *stage)
{
    return !((const HostStage *)stage)->has_waiting;
}

// The text names the input's shape too, so that any change gives another text.
static char *describe_graph(const HostStage *host, const AVFrame *frame)
{
    AVBPrint filters;
    av_bprint_init(&filters, 0, AV_BPRINT_SIZE_UNLIMITED);
    host->describe(frame, &filters);
    const AVRational time_base = frame->time_base.num ? frame->time_base : AV_TIME_BASE_Q;
    char colour[64] = "";
    if (BUFFER_FILTER_TAKES_COLOUR)
        snprintf(colour, sizeof colour, ":colorspace=%d:range=%d", frame->colorspace,
                 frame->color_range);
    char *text = !filters.len
                     ? av_strdup("")
                     : av_asprintf("buffer@in=video_size=%dx%d:pix_fmt=%d:time_base=%d/%d:"
                                   "pixel_aspect=%d/%d%s,%s,buffersink@out",
                                   frame->width, frame->height, frame->format, time_base.num,
                                   time_base.den, frame->sample_aspect_ratio.num,
                                   FFMAX(frame->sample_aspect_ratio.den, 1), colour, filters.str);
    av_bprint_finalize(&filters, NULL);
    return text;
}

static int send(Stage *stage, const AVFrame *frame)
{
    HostStage *host = (HostStage *)stage;
    host->ended = !frame;
    av_freep(&host->wanted);
    if (!frame)
        return 0;
    host->wanted = describe_graph(host, frame);
    host->has_waiting = host->wanted && av_frame_ref(host->waiting, frame) >= 0;
    return host->has_waiting ? 0 : report_no_memory(host->observer);
}

static int build_graph(HostStage *host)
{
    av_free(host->running);
    host->running = av_strdup(host->wanted);
    host->graph = avfilter_graph_alloc();
    if (!host->running || !host->graph)
        return AVERROR(ENOMEM);
    const int status = avfilter_graph_parse_ptr(host->graph, host->running, NULL, NULL, NULL);
    if (status < 0)
        return status;
    host->source = avfilter_graph_get_filter(host->graph, "buffer@in");
    host->sink = avfilter_graph_get_filter(host->graph, "buffersink@out");
    return avfilter_graph_config(host->graph, NULL);
}

// Gives the graph what it needs next: the waiting frame, or its end if another must replace it.
static int feed_graph(HostStage *host)
{
    if (!host->has_waiting && !host->ended)
        return AVERROR(EAGAIN);
    if (host->ended || strcmp(host->wanted, host->running) != 0)
        return av_buffersrc_add_frame(host->source, NULL);
    host->has_waiting = false;
    return av_buffersrc_add_frame(host->source, host->waiting);
}

static int next_frame(HostStage *host, AVFrame *frame)
{
    int status = 0;
    while (status >= 0) {
        if (host->graph) {
            const int64_t start = clock_ns();
            status = av_buffersink_get_frame(host->sink, frame);
            if (status >= 0) {
                frame->time_base = av_buffersink_get_time_base(host->sink);
                report_span(host->observer, BURNISH_WORK_HOST_FILTER, start);
                return 0;
            }
            if (status == AVERROR_EOF) {
                avfilter_graph_free(&host->graph);
                status = 0;
            } else if (status == AVERROR(EAGAIN)) {
                status = feed_graph(host);
            }
        } else if (!host->has_waiting) {
            status = host->ended ? AVERROR_EOF : AVERROR(EAGAIN);
        } else if (*host->wanted) {
            status = build_graph(host);
        } else {
            av_frame_move_ref(frame, host->waiting);
            host->has_waiting = false;
            return 0;
        }
    }
    return status;
}

static int receive(Stage *stage, AVFrame *frame, bool wait)
{
    (void)wait;
    HostStage *host = (HostStage *)stage;
    const int status = next_frame(host, frame);
    if (status >= 0 || status == AVERROR(EAGAIN) || status == AVERROR_EOF)
        return status;
    return report_error(host->observer, status, "libavfilter cannot run %s: %s",
                        host->running ? host->running : "its graph", av_err2str(status));
}

static void restart(Stage *stage)
{
    ((HostStage *)stage)->ended = false;
}

static void close_stage(Stage *stage)
{
    HostStage *host = (HostStage *)stage;
    avfilter_graph_free(&host->graph);
    av_frame_free(&host->waiting);
    av_free(host->wanted);
    av_free(host->running);
    av_free(host);
}

int host_stage_open(Stage **stage, HostGraph *describe, const BurnishObserver *observer)
{
    HostStage *host = av_mallocz(sizeof *host);
    *stage = (Stage *)host;
    if (!host)
        return report_no_memory(observer);
    host->stage = (Stage){has_room, send, receive, restart, close_stage};
    host->describe = describe;
    host->observer = observer;
    host->waiting = av_frame_alloc();
    return host->waiting ? 0 : report_no_memory(observer);
}
