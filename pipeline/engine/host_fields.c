#include "host_fields.h"

#include "ffmpeg_compat.h"

#include <libavutil/avstring.h>
#include <libavutil/eval.h>
#include <libavutil/imgutils.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/mem.h>
#include <math.h>
#include <string.h>

#define SCALERS "scale,zscale,epx,hqx,super2xsai,xbr"
#define FIELD_REMOVERS                                                                             \
    "bwdif,yadif,w3fdif,estdif,nnedi,kerndeint,mcdeint,pp,fieldmatch,pullup,detelecine,field,"     \
    "separatefields,setfield,setparams,il"
#define FIELD_ORDERERS "fieldorder,phase,idet"

const Link *fields_find_blender(const GraphPlan *plan, const HostGraph *graph)
{
    if (frame_field_order(plan->frame) == AV_FIELD_PROGRESSIVE)
        return NULL;
    for (int i = 0; i < plan->count && !av_match_name(link_name(plan->links[i]), FIELD_REMOVERS);
         i++) {
        const AVFilterContext *filter = host_graph_filter(graph, plan, i);
        if (av_match_name(link_name(plan->links[i]), SCALERS) &&
            filter->inputs[0]->h != filter->outputs[0]->h && !link_given(plan->links[i], "interl"))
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

// The number of the line that crop or pad makes the first, or makes of the first; 0 if unknown.
static int lines_moved(const Link *link, const AVFilterContext *filter)
{
    const int room = abs(filter->outputs[0]->h - filter->inputs[0]->h);
    const double y = evaluate_y(filter);
    if (isnan(y))
        return 0;
    if (!strcmp(link_name(link), "crop"))
        return (int)lrint(av_clipd(y, 0, room));
    return y <= -1 || y >= room + 1 ? room / 2 : (int)y;
}

static FieldSwaps swaps_of(const Link *link, const AVFilterContext *filter)
{
    const int height = filter->inputs[0]->h;
    const int shift = av_pix_fmt_desc_get(filter->inputs[0]->format)->log2_chroma_h;
    bool luma = false;
    bool chroma = false;
    if (!strcmp(link_name(link), "vflip") && !link_given(link, ENABLE_OPTION)) {
        luma = height % 2 == 0;
        chroma = AV_CEIL_RSHIFT(height, shift) % 2 == 0;
    } else if (av_match_name(link_name(link), "crop,pad")) {
        const int lines = lines_moved(link, filter);
        // Unless told otherwise, both move by whole lines of chroma.
        luma = lines % 2 && (!shift || link_given(link, "exact"));
        chroma = (lines >> shift) % 2;
    }
    return (FieldSwaps){.order = luma, .chroma = luma != chroma};
}

FieldSwaps fields_find_swaps(const GraphPlan *plan, const HostGraph *graph)
{
    FieldSwaps all = {0};
    for (int i = 0; i < plan->count &&
                    !av_match_name(link_name(plan->links[i]), FIELD_REMOVERS "," FIELD_ORDERERS);
         i++) {
        const FieldSwaps swaps = swaps_of(plan->links[i], host_graph_filter(graph, plan, i));
        all.order ^= swaps.order;
        all.chroma ^= swaps.chroma;
    }
    return all;
}

void fields_swap_order(AVFrame *frame)
{
    const enum AVFieldOrder order = frame_field_order(frame);
    if (order != AV_FIELD_PROGRESSIVE)
        frame_set_field_order(frame, order == AV_FIELD_TT ? AV_FIELD_BB : AV_FIELD_TT);
}

static uint16_t mean_word(unsigned first, unsigned second, int unused_bits)
{
    return (uint16_t)((((first + second) >> unused_bits) + 1) / 2 << unused_bits);
}

// Each line becomes the mean of its neighbours, which is the other field at the line's own place.
// Exchanging the lines would be sharper, but would move the fields' colours apart.
static void swap_plane(AVFrame *frame, const AVFrame *source, const AVComponentDescriptor *part,
                       int height)
{
    const int plane = part->plane;
    const ptrdiff_t stride = source->linesize[plane];
    const int bytes = av_image_get_linesize(frame->format, frame->width, plane);
    for (ptrdiff_t y = 0; y < height; y++) {
        const uint8_t *above = source->data[plane] + (y ? y - 1 : 1) * stride;
        const uint8_t *below = source->data[plane] + (y + 1 < height ? y + 1 : y - 1) * stride;
        uint8_t *line = frame->data[plane] + y * frame->linesize[plane];
        if (part->depth <= 8)
            for (int x = 0; x < bytes; x++)
                line[x] = (uint8_t)((above[x] + below[x] + 1) / 2);
        else if (av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_BE)
            for (int x = 0; x < bytes; x += 2)
                AV_WB16(line + x, mean_word(AV_RB16(above + x), AV_RB16(below + x), part->shift));
        else
            for (int x = 0; x < bytes; x += 2)
                AV_WL16(line + x, mean_word(AV_RL16(above + x), AV_RL16(below + x), part->shift));
    }
}

int fields_swap_chroma(AVFrame *frame)
{
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(frame->format);
    const int height = AV_CEIL_RSHIFT(frame->height, about->log2_chroma_h);
    if (frame_field_order(frame) == AV_FIELD_PROGRESSIVE || about->log2_chroma_h != 1 || height < 2)
        return 0;
    AVFrame *source = av_frame_clone(frame);
    const int status = source ? av_frame_make_writable(frame) : AVERROR(ENOMEM);
    for (int i = 1; i < 3 && status >= 0; i++)
        if (about->comp[i].plane != about->comp[i - 1].plane)
            swap_plane(frame, source, &about->comp[i], height);
    av_frame_free(&source);
    return status;
}
