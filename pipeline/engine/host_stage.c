#include "host_stage.h"

#include "ffmpeg_compat.h"
#include "frame_shape.h"
#include "host_advice.h"
#include "host_alpha.h"
#include "host_colour.h"
#include "host_fields.h"

#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <string.h>

#define FIELD_MARKERS                                                                              \
    "setfield,setparams,idet,fieldmatch,interlace,tinterlace,telecine,weave,doubleweave"

typedef struct HostStage {
    Stage stage;
    HostChore *chore;
    const Link *links;
    int link_count;
    bool has_sound;
    const BurnishObserver *observer;
    Advice advice;

    AVFrame *waiting; // sent, but not yet in the graph
    // That in the graph, kept so that no filter works in place by chance: fftdnoiz then differs.
    AVFrame *shared;
    bool has_waiting, ended, has_met_fields;
    enum AVColorTransferCharacteristic input_transfer;
    int64_t taken;   // since the restart
    int64_t end_pts; // of the last frame in the graph

    HostGraph graph;
    char *running;   // its plan's text
    char names[128]; // of its filters
    FieldSwaps swaps;
    bool has_run, is_draining;
    bool has_work;        // it has been given a frame since it was last asked for one
    bool keeps_durations; // libavfilter leaves them stale when it changes the rate or time base
} HostStage;

static bool has_room(const Stage *stage)
{
    return !((const HostStage *)stage)->has_waiting;
}

static int send(Stage *stage, const AVFrame *frame)
{
    HostStage *host = (HostStage *)stage;
    host->ended = !frame;
    if (!frame)
        return 0;
    host->has_met_fields |= frame_field_order(frame) != AV_FIELD_PROGRESSIVE;
    extent_add(&host->advice.input, frame);
    host->has_waiting = av_frame_ref(host->waiting, frame) >= 0;
    return host->has_waiting ? 0 : report_no_memory(host->observer);
}

// Such a filter would only delay progressive frames, and claim twice their rate.
static bool waits_for_fields(const Link *link)
{
    const char *frames = link_given(link, "deint");
    return frames && av_match_name(frames, "interlaced,1");
}

// For the waiting frame. The plan points into `fixed`.
static GraphPlan make_plan(HostStage *host, AVBPrint *fixed)
{
    GraphPlan plan = {.frame = host->waiting, .rate = host->stage.input_rate};
    av_bprint_init(fixed, 0, AV_BPRINT_SIZE_AUTOMATIC);
    if (host->chore)
        host->chore(host->waiting, fixed);
    plan.fixed = fixed->len ? fixed->str : NULL;
    bool may_have_fields = host->has_met_fields;
    for (int i = 0; i < host->link_count; i++) {
        const Link *link = &host->links[i];
        if (link->is_off || (!may_have_fields && waits_for_fields(link)))
            continue;
        plan.links[plan.count++] = link;
        may_have_fields |= av_match_name(link_name(link), FIELD_MARKERS);
    }
    if (plan.count || plan.fixed)
        colour_settle_input(host->waiting, plan.count);
    return plan;
}

static void name_filters(HostStage *host, const GraphPlan *plan)
{
    av_strlcpy(host->names, plan->count ? "" : work_name(BURNISH_WORK_HOST_FILTER),
               sizeof host->names);
    for (int i = 0; i < plan->count; i++) {
        const Link *link = plan->links[i];
        av_strlcatf(host->names, sizeof host->names, "%s%s", i ? "," : "", link_name(link));
        if (link->table && host->has_run)
            report_warning(host->observer, "%s starts %s anew here, since its frames change",
                           link_name(link), link_table_path(link));
    }
    host->has_run = true;
}

static int open_graph(HostStage *host, GraphPlan *plan)
{
    const AVFrame *frame = plan->frame;
    name_filters(host, plan);
    plan->first_number = host->stage.first_number + host->taken;
    int status = host_graph_open(&host->graph, plan);
    if (status >= 0 && alpha_may_be_lost(plan, &host->graph)) {
        host_graph_close(&host->graph);
        status = alpha_plan_bypasses(plan, host->observer);
        if (status < 0)
            return status;
        status = host_graph_open(&host->graph, plan);
    }
    if (status < 0)
        return report_error(
            host->observer, status, "%s cannot work on %dx%d %s frames with these options: %s",
            plan->count ? link_name(graph_plan_blame(plan, NULL)) : host->names, frame->width,
            frame->height, av_get_pix_fmt_name(frame->format), av_err2str(status));
    advise_on_graph(&host->advice, plan, &host->graph);
    host->swaps = fields_find_swaps(plan, &host->graph);
    const AVFilterContext *sink = host->graph.sink;
    if (av_pix_fmt_desc_get(av_buffersink_get_format(sink))->flags & AV_PIX_FMT_FLAG_HWACCEL)
        return report_error(host->observer, AVERROR(EINVAL),
                            "%s leaves frames on a device; add hwdownload and format", host->names);
    const AVRational rate = av_buffersink_get_frame_rate(sink);
    host->stage.output_rate = rate.num > 0 && rate.den > 0 ? rate : plan->rate;
    host->keeps_durations = !av_cmp_q(host->stage.output_rate, plan->rate) &&
                            !av_cmp_q(av_buffersink_get_time_base(sink), frame->time_base);
    return check_frame_size(host->names, av_buffersink_get_w(sink), av_buffersink_get_h(sink),
                            host->observer);
}

static int check_filtering(const HostStage *host, int status)
{
    if (status >= 0)
        return 0;
    return report_error(host->observer, status, "%s failed on a frame: %s", host->names,
                        av_err2str(status));
}

static int give_graph(HostStage *host, AVFrame *frame)
{
    host->is_draining = !frame;
    host->has_waiting &= !frame;
    host->has_work = frame;
    host->taken += frame != NULL;
    int status = 0;
    if (frame) {
        host->end_pts = frame->pts + (frame->pts == AV_NOPTS_VALUE ? 0 : FRAME_DURATION(frame));
        host->input_transfer = frame->color_trc;
        // On the way in, so that a deinterlacer in the same graph sees the new order.
        if (host->swaps.order)
            fields_swap_order(frame);
        if (host->swaps.chroma)
            status = fields_swap_chroma(frame);
        if (status >= 0)
            status = av_buffersrc_write_frame(host->graph.source, frame);
        av_frame_unref(host->shared);
        av_frame_move_ref(host->shared, frame);
    } else {
        // Without the time of the end, `fps` would drop the last frame.
        status = av_buffersrc_close(host->graph.source, host->end_pts, 0);
    }
    return status == AVERROR_EOF ? 0 : check_filtering(host, status);
}

// Moves the waiting frame into the graph, after ending one that does not suit it. Returns 1 if the
// frame needs none.
static int place_waiting(HostStage *host)
{
    AVBPrint fixed;
    GraphPlan plan = make_plan(host, &fixed);
    if (!plan.fixed && !plan.count)
        return host->graph.graph ? give_graph(host, NULL) : 1;
    char *wanted = graph_plan_text(&plan);
    if (!wanted)
        return report_no_memory(host->observer);
    const bool is_new = !host->running || strcmp(wanted, host->running) != 0;
    int status = 0;
    if (is_new && host->graph.graph) {
        status = give_graph(host, NULL);
    } else if (is_new) {
        FFSWAP(char *, host->running, wanted);
        status = open_graph(host, &plan);
    } else if (host->graph.graph) {
        status = give_graph(host, host->waiting);
    } else {
        // The filters have ended the clip early, as `trim` does.
        av_frame_unref(host->waiting);
        host->has_waiting = false;
    }
    av_free(wanted);
    return status;
}

static void finish_result(const HostStage *host, AVFrame *frame)
{
    const AVRational rate = host->stage.output_rate;
    frame->time_base = av_buffersink_get_time_base(host->graph.sink);
    if (rate.num && (!host->keeps_durations || !FRAME_DURATION(frame)))
        FRAME_DURATION(frame) = av_rescale_q(1, av_inv_q(rate), frame->time_base);
    colour_settle_result(frame, host->input_transfer);
}

// AVERROR(EAGAIN) if the graph needs input, or has ended and been closed.
static int take_result(HostStage *host, AVFrame *frame)
{
    const int64_t start = clock_ns();
    const int status = av_buffersink_get_frame(host->graph.sink, frame);
    const int64_t end = clock_ns();
    const BurnishObserver *observer = host->observer;
    if ((status >= 0 || host->has_work) && observer->span)
        observer->span(observer->opaque,
                       &(BurnishSpan){BURNISH_WORK_HOST_FILTER, host->names, -1, start, end});
    host->has_work = false;
    if (status < 0)
        av_frame_unref(host->shared);
    if (status >= 0)
        finish_result(host, frame);
    if (status == AVERROR_EOF) {
        host_graph_close(&host->graph);
        if (host->is_draining)
            av_freep(&host->running);
    }
    if (status == AVERROR_EOF || status == AVERROR(EAGAIN))
        return AVERROR(EAGAIN);
    return check_filtering(host, status);
}

static int next_frame(HostStage *host, AVFrame *frame)
{
    int status = 0;
    while (status == 0) {
        status = host->graph.graph ? take_result(host, frame) : AVERROR(EAGAIN);
        if (status != AVERROR(EAGAIN))
            return status;
        if (host->has_waiting)
            status = place_waiting(host);
        else if (host->ended)
            status = host->graph.graph ? give_graph(host, NULL) : AVERROR_EOF;
    }
    if (status < 0)
        return status;
    av_frame_move_ref(frame, host->waiting);
    host->has_waiting = false;
    host->taken++;
    host->stage.output_rate = host->stage.input_rate;
    return 0;
}

static int receive(Stage *stage, AVFrame *frame, bool wait)
{
    (void)wait;
    HostStage *host = (HostStage *)stage;
    int status = 0;
    while ((status = next_frame(host, frame)) >= 0 &&
           drops_as_untimely(&host->advice, host->links, host->link_count, frame))
        av_frame_unref(frame);
    if (status >= 0)
        extent_add(&host->advice.output, frame);
    if (host->has_sound && (status >= 0 || status == AVERROR_EOF))
        advise_on_duration(&host->advice, host->links, host->link_count, status < 0);
    return status;
}

static void restart(Stage *stage)
{
    HostStage *host = (HostStage *)stage;
    host_graph_close(&host->graph);
    av_freep(&host->running);
    av_frame_unref(host->waiting);
    av_frame_unref(host->shared);
    host->has_waiting = host->ended = host->has_met_fields = host->has_run = false;
    host->taken = 0;
    host->advice.input = host->advice.output = (Extent){0};
}

static void close_stage(Stage *stage)
{
    HostStage *host = (HostStage *)stage;
    host_graph_close(&host->graph);
    av_frame_free(&host->waiting);
    av_frame_free(&host->shared);
    av_free(host->running);
    av_free(host);
}

int host_stage_open_links(Stage **stage, const Link *links, int link_count, bool has_sound,
                          const BurnishObserver *observer)
{
    HostStage *host = av_mallocz(sizeof *host);
    *stage = (Stage *)host;
    if (!host)
        return report_no_memory(observer);
    *host = (HostStage){
        .stage = {has_room, send, receive, restart, .close = close_stage},
        .links = links,
        .link_count = link_count,
        .has_sound = has_sound,
        .observer = observer,
        .advice = {.observer = observer},
        .waiting = av_frame_alloc(),
        .shared = av_frame_alloc(),
    };
    return host->waiting && host->shared ? 0 : report_no_memory(observer);
}

int host_stage_open(Stage **stage, HostChore *chore, const BurnishObserver *observer)
{
    const int status = host_stage_open_links(stage, NULL, 0, false, observer);
    if (*stage)
        ((HostStage *)*stage)->chore = chore;
    return status;
}
