#include "host_graph.h"

#include "chain/chain.h"
#include "chain/host_filter.h"
#include "ffmpeg_compat.h"
#include "host_alpha.h"
#include "host_colour.h"

#include <ctype.h>
#include <libavutil/avstring.h>
#include <libavutil/mem.h>

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

// libavfilter counts from 0 in every new graph.
static int shift_frame_numbers(AVDictionary **options, int64_t first)
{
    const AVDictionaryEntry *enable = av_dict_get(*options, ENABLE_OPTION, NULL, 0);
    if (!enable || !first)
        return 0;
    AVBPrint text;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    for (const char *at = enable->value; *at; at++) {
        if (*at == 'n' && !is_in_name(at[1]) && (at == enable->value || !is_in_name(at[-1])))
            av_bprintf(&text, "(n+%" PRId64 ")", first);
        else
            av_bprint_chars(&text, *at, 1);
    }
    const int status = av_dict_set(options, ENABLE_OPTION, text.str, 0);
    av_bprint_finalize(&text, NULL);
    return status;
}

// The filter gets the partial file that we hold open, and never the user's name for it.
static int redirect_table(AVDictionary **options, const Link *link, bool is_trial)
{
    if (!link_table_path(link))
        return 0;
    const OutputFile *file = link->table && !is_trial ? &link->table->file : NULL;
    if (file && !file->partial)
        return 0; // a pipe or a device
    char path[32] = NO_FILE;
    if (file)
        snprintf(path, sizeof path, "/dev/fd/%d", file->descriptor);
    return av_dict_set(options, host_filter_table_option(link->host)->name, path, 0);
}

typedef struct InstanceName {
    char text[64];
} InstanceName;

static InstanceName instance_name(const GraphPlan *plan, int index)
{
    InstanceName name;
    snprintf(name.text, sizeof name.text, "%s@%d", link_name(plan->links[index]), index + 1);
    return name;
}

static int print_link(const GraphPlan *plan, int index, AVBPrint *text)
{
    const Link *link = plan->links[index];
    AVDictionary *options = NULL;
    int status = av_dict_copy(&options, link->given, AV_DICT_MATCH_CASE);
    if (status >= 0)
        status = shift_frame_numbers(&options, plan->first_number);
    if (status >= 0)
        status = redirect_table(&options, link, plan->is_trial);
    alpha_print_fork(plan, index, text);
    link_print(instance_name(plan, index).text, options, text);
    colour_print_tag(link, text);
    alpha_print_join(plan, index, text);
    av_dict_free(&options);
    return status;
}

static void print_source(const GraphPlan *plan, AVBPrint *text)
{
    const AVFrame *frame = plan->frame;
    const AVRational time_base = frame->time_base.num ? frame->time_base : AV_TIME_BASE_Q;
    av_bprintf(text, "buffer@in=video_size=%dx%d:pix_fmt=%d:time_base=%d/%d:pixel_aspect=%d/%d",
               frame->width, frame->height, frame->format, time_base.num, time_base.den,
               frame->sample_aspect_ratio.num, FFMAX(frame->sample_aspect_ratio.den, 1));
    if (plan->rate.num > 0 && plan->rate.den > 0)
        av_bprintf(text, ":frame_rate=%d/%d", plan->rate.num, plan->rate.den);
    if (BUFFER_FILTER_TAKES_COLOUR)
        av_bprintf(text, ":colorspace=%d:range=%d", frame->colorspace, frame->color_range);
}

char *graph_plan_text(const GraphPlan *plan)
{
    AVBPrint text;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    print_source(plan, &text);
    if (plan->fixed)
        av_bprintf(&text, ",%s", plan->fixed);
    int status = 0;
    for (int i = 0; i < plan->count && status >= 0; i++)
        status = print_link(plan, i, &text);
    if (plan->restores_layout)
        colour_print_return(plan->frame, &text);
    av_bprintf(&text, ",buffersink@out");
    char *result = NULL;
    av_bprint_finalize(&text, status >= 0 && av_bprint_is_complete(&text) ? &result : NULL);
    return result;
}

int host_graph_open_as_planned(HostGraph *graph, const GraphPlan *plan)
{
    char *text = graph_plan_text(plan);
    graph->graph = avfilter_graph_alloc();
    int status = text && graph->graph
                     ? avfilter_graph_parse_ptr(graph->graph, text, NULL, NULL, NULL)
                     : AVERROR(ENOMEM);
    av_free(text);
    // From here on only the converters that libavfilter adds see these options.
    if (status >= 0 && plan->count && colour_goes_by_field(plan->frame))
        status = av_opt_set(graph->graph, "scale_sws_opts", "interl=-1", 0);
    if (status >= 0) {
        graph->source = avfilter_graph_get_filter(graph->graph, "buffer@in");
        graph->sink = avfilter_graph_get_filter(graph->graph, "buffersink@out");
        status = avfilter_graph_config(graph->graph, NULL);
    }
    if (status < 0)
        host_graph_close(graph);
    return status;
}

int host_graph_open(HostGraph *graph, const GraphPlan *plan)
{
    const int status = host_graph_open_as_planned(graph, plan);
    if (status < 0 || !colour_has_strayed(plan, graph))
        return status;
    GraphPlan longer = *plan;
    longer.restores_layout = true;
    host_graph_close(graph);
    return host_graph_open_as_planned(graph, &longer);
}

void host_graph_close(HostGraph *graph)
{
    avfilter_graph_free(&graph->graph);
}

const AVFilterContext *host_graph_filter(const HostGraph *graph, const GraphPlan *plan, int index)
{
    return avfilter_graph_get_filter(graph->graph, instance_name(plan, index).text);
}

const Link *graph_plan_blame(const GraphPlan *plan, bool (*test)(const HostGraph *graph))
{
    GraphPlan part = *plan;
    part.is_trial = true;
    for (part.count = 1; part.count < plan->count; part.count++) {
        HostGraph graph = {0};
        const bool is_guilty =
            host_graph_open_as_planned(&graph, &part) < 0 || (test && test(&graph));
        host_graph_close(&graph);
        if (is_guilty)
            break;
    }
    return plan->links[part.count - 1];
}
