#include "host_fields.h"

#include "ffmpeg_compat.h"

#include <libavutil/avstring.h>
#include <libavutil/eval.h>
#include <libavutil/mem.h>
#include <math.h>
#include <string.h>

#define SCALERS "scale,zscale,epx,hqx,super2xsai,xbr"
#define FIELD_REMOVERS                                                                             \
    "bwdif,yadif,w3fdif,estdif,nnedi,kerndeint,mcdeint,pp,fieldmatch,pullup,detelecine,field,"     \
    "separatefields,setfield,setparams,il"
#define FIELD_ORDERERS "fieldorder,phase,idet"

static bool is_given(const Link *link, const char *option)
{
    return av_dict_get(link->given, option, NULL, 0) != NULL;
}

const Link *fields_find_blender(const GraphPlan *plan, const HostGraph *graph)
{
    if (frame_field_order(plan->frame) == AV_FIELD_PROGRESSIVE)
        return NULL;
    for (int i = 0; i < plan->count && !av_match_name(link_name(plan->links[i]), FIELD_REMOVERS);
         i++) {
        const AVFilterContext *filter = host_graph_filter(graph, plan, i);
        if (av_match_name(link_name(plan->links[i]), SCALERS) &&
            filter->inputs[0]->h != filter->outputs[0]->h && !is_given(plan->links[i], "interl"))
            return plan->links[i];
    }
    return NULL;
}

// The option `y` of crop or pad. NAN if it depends on more than the sizes.
static double evaluate_y(const AVFilterContext *filter)
{
    static const char *const names[] = {"in_w", "iw",    "in_h", "ih", "out_w",
                                        "ow",   "out_h", "oh",   NULL};
    const AVFilterLink *in = filter->inputs[0];
    const AVFilterLink *out = filter->outputs[0];
    const double values[] = {in->w, in->w, in->h, in->h, out->w, out->w, out->h, out->h};
    uint8_t *text = NULL;
    double y = NAN;
    if (av_opt_get(filter->priv, "y", 0, &text) >= 0)
        av_expr_parse_and_eval(&y, (const char *)text, names, values, NULL, NULL, NULL, NULL, NULL,
                               AV_LOG_DEBUG, NULL);
    av_free(text);
    return y;
}

static bool moves_by_odd_lines(const Link *link, const AVFilterContext *filter)
{
    const int height = filter->inputs[0]->h;
    if (!strcmp(link_name(link), "vflip"))
        return height % 2 == 0 && !is_given(link, ENABLE_OPTION);
    // Unless told otherwise, both move by whole lines of chroma.
    if (!av_match_name(link_name(link), "crop,pad") ||
        (av_pix_fmt_desc_get(filter->inputs[0]->format)->log2_chroma_h && !is_given(link, "exact")))
        return false;
    const int room = abs(filter->outputs[0]->h - height);
    const double y = evaluate_y(filter);
    if (isnan(y))
        return false;
    if (!strcmp(link_name(link), "crop"))
        return lrint(av_clipd(y, 0, room)) % 2;
    return (y <= -1 || y >= room + 1 ? room / 2 : (int)y) % 2;
}

bool fields_change_places(const GraphPlan *plan, const HostGraph *graph)
{
    bool change = false;
    for (int i = 0; i < plan->count &&
                    !av_match_name(link_name(plan->links[i]), FIELD_REMOVERS "," FIELD_ORDERERS);
         i++)
        change ^= moves_by_odd_lines(plan->links[i], host_graph_filter(graph, plan, i));
    return change;
}

void fields_swap_order(AVFrame *frame)
{
    const enum AVFieldOrder order = frame_field_order(frame);
    if (order != AV_FIELD_PROGRESSIVE)
        frame_set_field_order(frame, order == AV_FIELD_TT ? AV_FIELD_BB : AV_FIELD_TT);
}
