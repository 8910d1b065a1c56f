#include "host_advice.h"

#include "ffmpeg_compat.h"
#include "host_fields.h"

#include <libavutil/avstring.h>
#include <math.h>

#define TIME_CHANGERS "setpts,trim,select,loop,tpad,thumbnail,tile,mpdecimate,palettegen,metadata"

static int depth_of(int format)
{
    return av_pix_fmt_desc_get(format)->comp[0].depth;
}

static int input_depth(const HostGraph *graph)
{
    return depth_of(graph->source->outputs[0]->format);
}

static int least_depth(const HostGraph *graph)
{
    int least = input_depth(graph);
    for (unsigned i = 0; i < graph->graph->nb_filters; i++)
        if (graph->graph->filters[i]->nb_outputs)
            least = FFMIN(least, depth_of(graph->graph->filters[i]->outputs[0]->format));
    return least;
}

static bool lowers_depth(const HostGraph *graph)
{
    return least_depth(graph) < input_depth(graph);
}

void advise_on_graph(Advice *advice, const GraphPlan *plan, const HostGraph *graph)
{
    if (plan->count && !advice->told_of_depth && lowers_depth(graph)) {
        report_warning(advice->observer,
                       "%s lowers the depth from %d to %d bits; put it last, or use a filter that "
                       "keeps the depth",
                       link_name(graph_plan_blame(plan, lowers_depth)), input_depth(graph),
                       least_depth(graph));
        advice->told_of_depth = true;
    }
    const Link *blender = advice->told_of_fields ? NULL : fields_find_blender(plan, graph);
    if (blender) {
        report_warning(advice->observer,
                       "%s scales interlaced frames, which blends their fields; put bwdif before "
                       "it, or use scale's interl=1",
                       link_name(blender));
        advice->told_of_fields = true;
    }
}

static double seconds_of(const AVFrame *frame, int64_t ticks)
{
    return (double)ticks * av_q2d(frame->time_base);
}

void extent_add(Extent *extent, const AVFrame *frame)
{
    if (frame->pts == AV_NOPTS_VALUE)
        return;
    extent->last_start = seconds_of(frame, frame->pts);
    extent->last_duration = seconds_of(frame, FRAME_DURATION(frame));
    extent->start = extent->count++ ? extent->start : extent->last_start;
    extent->end = extent->last_start + extent->last_duration;
}

static void list_names(char *names, size_t size, const Link *links, int count, const char *among)
{
    for (const Link *link = links; link < links + count; link++)
        if (!link->is_off && av_match_name(link_name(link), among))
            av_strlcatf(names, size, "%s%s", *names ? " or " : "", link_name(link));
}

// Before the end, results that lag may only be waiting inside a filter.
static bool has_other_times(Extent in, Extent out, bool has_ended)
{
    // A change of rate rounds both ends to a frame.
    const double slack = 1.5 * fmax(in.last_duration, out.last_duration) + 0.02;
    return in.count && out.count &&
           (out.end > in.end + slack ||
            ((has_ended || in.count == out.count) && out.end < in.end - slack) ||
            (has_ended && fabs(out.start - in.start) > slack));
}

void advise_on_duration(Advice *advice, const Link *links, int count, bool has_ended)
{
    if (advice->told_of_duration || !has_other_times(advice->input, advice->output, has_ended))
        return;
    char names[256] = "";
    list_names(names, sizeof names, links, count, TIME_CHANGERS);
    if (!*names && !has_ended)
        return;
    if (!*names)
        list_names(names, sizeof names, links, count, "ALL");
    report_warning(advice->observer,
                   "%s changes the duration: the picture from %.2f to %.2f s now runs from %.2f to "
                   "%.2f s, and the sound stays as it was; cut both with -ss and -t, or drop the "
                   "sound with -an",
                   names, advice->input.start, advice->input.end, advice->output.start,
                   advice->output.end);
    advice->told_of_duration = true;
}

bool drops_as_untimely(Advice *advice, const Link *links, int count, const AVFrame *result)
{
    char names[256] = "";
    if (result->pts == AV_NOPTS_VALUE
            ? advice->input.count
            : advice->output.count && seconds_of(result, result->pts) <= advice->output.last_start)
        list_names(names, sizeof names, links, count, "setpts,settb");
    if (*names && !advice->told_of_drops)
        report_warning(advice->observer,
                       "%s gives some frames no time of their own, and they are dropped; "
                       "settb=AVTB before it makes the clock finer",
                       names);
    advice->told_of_drops |= *names;
    return *names;
}
