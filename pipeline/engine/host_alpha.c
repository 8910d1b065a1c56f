#include "host_alpha.h"

#include <libavfilter/buffersink.h>
#include <libavutil/avstring.h>
#include <string.h>

#define DROP_ON_PURPOSE "format,noformat,alphaextract,extractplanes"
// These keep the size and the rate, but not what is where.
#define MOVERS                                                                                     \
    "deshake,vidstabtransform,lensfun,stereo3d,fieldmatch,fieldhint,pullup,repeatfields,"          \
    "kerndeint,mcdeint,minterpolate,framerate,zoompan"

static bool has_alpha(int format)
{
    return av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_ALPHA;
}

// Every palette has room for alpha, and few use it.
static bool uses_alpha(int format, const AVFrame *input)
{
    if (format != AV_PIX_FMT_PAL8)
        return has_alpha(format);
    for (int i = 0; input->format == AV_PIX_FMT_PAL8 && i < AVPALETTE_COUNT; i++)
        if (((const uint32_t *)input->data[1])[i] >> 24 != UINT8_MAX)
            return true;
    return false;
}

bool alpha_may_be_lost(const GraphPlan *plan, const HostGraph *graph)
{
    bool is_used = false;
    bool is_missing = false;
    for (unsigned i = 0; i < graph->graph->nb_filters; i++) {
        const AVFilterContext *filter = graph->graph->filters[i];
        is_used |= filter->nb_outputs && uses_alpha(filter->outputs[0]->format, plan->frame);
        is_missing |= filter->nb_outputs && !has_alpha(filter->outputs[0]->format);
    }
    return plan->count && is_used && is_missing;
}

// What comes out of the first links of a plan.
typedef struct Outcome {
    enum AVPixelFormat format;
    int width, height;
    AVRational rate, time_base;
} Outcome;

static int try_first_links(const GraphPlan *plan, int count, Outcome *outcome)
{
    GraphPlan part = *plan;
    part.is_trial = true;
    part.count = count;
    HostGraph graph = {0};
    const int status = host_graph_open_as_planned(&graph, &part);
    if (status >= 0)
        *outcome =
            (Outcome){av_buffersink_get_format(graph.sink), av_buffersink_get_w(graph.sink),
                      av_buffersink_get_h(graph.sink), av_buffersink_get_frame_rate(graph.sink),
                      av_buffersink_get_time_base(graph.sink)};
    host_graph_close(&graph);
    return status;
}

// How the link's results differ from its input, so that the alpha would not fit; NULL if it would.
static const char *find_misfit(const Link *link, const Outcome *in, const Outcome *out)
{
    if (in->width != out->width || in->height != out->height)
        return "changes the size";
    if ((in->rate.num && av_cmp_q(in->rate, out->rate)) || av_cmp_q(in->time_base, out->time_base))
        return "changes the frames' times";
    return av_match_name(link_name(link), MOVERS) ? "moves the picture" : NULL;
}

static bool is_dropped_after(const GraphPlan *plan, int index)
{
    while (++index < plan->count) {
        const Link *link = plan->links[index];
        const char *name = link_given(link, "pix_fmts");
        const enum AVPixelFormat format = name ? av_get_pix_fmt(name) : AV_PIX_FMT_NONE;
        if (!strcmp(link_name(link), "format") && format != AV_PIX_FMT_NONE && !has_alpha(format))
            return true;
    }
    return false;
}

// One that `blend` takes, and that holds the filter's colours and the alpha without loss.
static enum AVPixelFormat joint_layout(const Outcome *in, const Outcome *out)
{
    const AVPixFmtDescriptor *colours = av_pix_fmt_desc_get(out->format);
    const AVPixFmtDescriptor *alpha = av_pix_fmt_desc_get(in->format);
    static const enum AVPixelFormat layouts[][4] = {
        {AV_PIX_FMT_YUVA444P, AV_PIX_FMT_YUVA444P10, AV_PIX_FMT_YUVA444P12, AV_PIX_FMT_YUVA444P16},
        {AV_PIX_FMT_YUVA422P, AV_PIX_FMT_YUVA422P10, AV_PIX_FMT_YUVA422P12, AV_PIX_FMT_YUVA422P16},
        {AV_PIX_FMT_YUVA420P, AV_PIX_FMT_YUVA420P10, AV_PIX_FMT_YUVA420P16, AV_PIX_FMT_YUVA420P16},
        {AV_PIX_FMT_GBRAP, AV_PIX_FMT_GBRAP10, AV_PIX_FMT_GBRAP12, AV_PIX_FMT_GBRAP16},
    };
    const int depth = FFMAX(colours->comp[0].depth, alpha->comp[0].depth);
    const int row = colours->flags & AV_PIX_FMT_FLAG_RGB
                        ? 3
                        : (colours->log2_chroma_w > 0) + (colours->log2_chroma_h > 0);
    return layouts[row][(depth > 8) + (depth > 10) + (depth > 12)];
}

int alpha_plan_bypasses(GraphPlan *plan, const BurnishObserver *observer)
{
    Outcome in = {0};
    Outcome out = {0};
    int status = try_first_links(plan, 0, &in);
    for (int i = 0; i < plan->count && status >= 0; i++, in = out) {
        const Link *link = plan->links[i];
        status = try_first_links(plan, i + 1, &out);
        if (status < 0 || !uses_alpha(in.format, plan->frame) || has_alpha(out.format) ||
            av_match_name(link_name(link), DROP_ON_PURPOSE))
            continue;
        const char *misfit = find_misfit(link, &in, &out);
        if (misfit && !is_dropped_after(plan, i))
            return report_error(observer, AVERROR(EINVAL),
                                "%s cannot keep the alpha: it takes none, and %s; to drop the "
                                "alpha, put format=%s before it",
                                link_name(link), misfit, av_get_pix_fmt_name(out.format));
        if (misfit)
            continue;
        plan->bypasses[i] = (AlphaBypass){true, in.format, joint_layout(&in, &out)};
        plan->has_bypass = true;
        out.format = plan->bypasses[i].joint;
    }
    return status < 0 ? report_error(observer, status, "the alpha cannot be kept in this chain: %s",
                                     av_err2str(status))
                      : 0;
}

void alpha_print_fork(const GraphPlan *plan, int index, AVBPrint *text)
{
    const AlphaBypass *bypass = &plan->bypasses[index];
    if (!bypass->is_used)
        return;
    // Without `format`, libavfilter would drop the alpha earlier.
    av_bprintf(text, ",format=%s,split[colours%d]", av_get_pix_fmt_name(bypass->fork), index);
    // libswscale would raise the upper half of packed alpha by a level.
    if (bypass->fork != AV_PIX_FMT_GBRAP && format_planar(bypass->fork) == AV_PIX_FMT_GBRAP)
        av_bprintf(text, ",format=rgba,extractplanes=a,mergeplanes=format=gbrap:mapping=0");
    av_bprintf(text, "[alpha%d];[colours%d]null", index, index);
}

// alphamerge takes only 8 bits, and mergeplanes forgets the frame's properties.
void alpha_print_join(const GraphPlan *plan, int index, AVBPrint *text)
{
    const AlphaBypass *bypass = &plan->bypasses[index];
    if (bypass->is_used)
        av_bprintf(text, ",format=%s[filtered%d];[filtered%d][alpha%d]blend=c3_opacity=0",
                   av_get_pix_fmt_name(bypass->joint), index, index, index);
}
