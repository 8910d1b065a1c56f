#include "host_colour.h"

#include "ffmpeg_compat.h"

#include <libavutil/avstring.h>
#include <libswscale/swscale.h>
#include <string.h>

#define COLOUR_CHOOSERS "format,noformat,colorspace,colormatrix,setparams,zscale"
#define ADD_NO_COLOUR                                                                              \
    "bwdif,yadif,w3fdif,estdif,kerndeint,fieldmatch,decimate,idet,setfield,hqdn3d,deshake,"        \
    "vidstabdetect,vidstabtransform,signalstats,metadata,crop,scale,hflip,vflip,transpose,fps,"    \
    "setsar,setdar"

// As `scale` spells them. It takes any other for the first.
static const struct {
    const char *name;
    enum AVColorSpace matrix;
} matrices[] = {
    {"bt601", AVCOL_SPC_SMPTE170M},   {"bt709", AVCOL_SPC_BT709},
    {"bt2020", AVCOL_SPC_BT2020_NCL}, {"smpte240m", AVCOL_SPC_SMPTE240M},
    {"fcc", AVCOL_SPC_FCC},
};

// A guess from the size would change with the size, and older scalers know full range only by the
// format.
void colour_settle_input(AVFrame *frame, bool may_be_scaled)
{
    frame->colorspace = frame_matrix(frame);
    if (may_be_scaled && !BUFFER_FILTER_TAKES_COLOUR && frame_is_full_range(frame))
        frame->format = format_full_range_twin(frame->format);
}

// Linear light is on its way to a tone mapper, which still reads the HDR records.
static bool may_be_hdr(enum AVColorTransferCharacteristic transfer)
{
    return transfer == AVCOL_TRC_SMPTE2084 || transfer == AVCOL_TRC_ARIB_STD_B67 ||
           transfer == AVCOL_TRC_LINEAR;
}

void colour_settle_result(AVFrame *frame, enum AVColorTransferCharacteristic input_transfer)
{
    if (may_be_hdr(input_transfer) && !may_be_hdr(frame->color_trc)) {
        av_frame_remove_side_data(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA);
        av_frame_remove_side_data(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL);
    }
    // The input had a tag, so a missing one stands for libswscale's own choice on the way from RGB.
    const enum AVColorSpace matrix = frame_matrix(frame);
    if (matrix != frame->colorspace)
        frame->colorspace = matrix == AVCOL_SPC_RGB ? matrix : AVCOL_SPC_SMPTE170M;
}

static const char *scaler_option(const Link *link, const char *name)
{
    return !strcmp(link_name(link), "scale") ? link_given(link, name) : NULL;
}

static bool chooses_colours(const Link *link, const AVFilterContext *filter)
{
    // A scaler gives whatever layout the next filter wants.
    if (!strcmp(link_name(link), "scale"))
        return scaler_option(link, "out_color_matrix") || scaler_option(link, "out_range");
    return av_match_name(link_name(link), COLOUR_CHOOSERS) ||
           filter->inputs[0]->format != filter->outputs[0]->format;
}

static enum AVPixelFormat plain_layout(int format)
{
    return format_full_range_twin(format_planar(format));
}

bool colour_has_strayed(const GraphPlan *plan, const HostGraph *graph)
{
    const enum AVPixelFormat input = plain_layout(plan->frame->format);
    const enum AVPixelFormat output = plain_layout(graph->sink->inputs[0]->format);
    // The way around a bypass may have changed the range.
    if (input == output && !plan->has_bypass)
        return false;
    // A filter may have given colour to gray, or made parts transparent.
    const bool has_grown = av_pix_fmt_count_planes(output) > av_pix_fmt_count_planes(input);
    for (int i = 0; i < plan->count; i++)
        if (chooses_colours(plan->links[i], host_graph_filter(graph, plan, i)) ||
            (has_grown && !av_match_name(link_name(plan->links[i]), ADD_NO_COLOUR)))
            return false;
    return plan->count;
}

void colour_print_return(const AVFrame *frame, AVBPrint *text)
{
    size_t row = FF_ARRAY_ELEMS(matrices) - 1;
    while (row && sws_getCoefficients((int)matrices[row].matrix)[0] !=
                      sws_getCoefficients((int)frame->colorspace)[0])
        row--;
    // Newer scalers tag all gray as full range, and tint it green unless they round accurately.
    const char *range = frame_is_full_range(frame) ? "pc" : "tv";
    av_bprintf(text,
               ",scale=flags=bicubic+accurate_rnd:out_color_matrix=%s:out_range=%s:interl=%d,"
               "format=%s,setparams=colorspace=%d:range=%s",
               matrices[row].name, range, -colour_goes_by_field(frame),
               av_get_pix_fmt_name(format_planar(frame->format)), frame->colorspace, range);
}

void colour_print_tag(const Link *link, AVBPrint *text)
{
    const char *name = scaler_option(link, "out_color_matrix");
    if (!name || !strcmp(name, "auto") || BUFFER_FILTER_TAKES_COLOUR)
        return;
    size_t row = FF_ARRAY_ELEMS(matrices) - 1;
    while (row && !av_strstart(name, matrices[row].name, NULL))
        row--;
    av_bprintf(text, ",setparams=colorspace=%d", matrices[row].matrix);
}

bool colour_goes_by_field(const AVFrame *frame)
{
    return frame_field_order(frame) != AV_FIELD_PROGRESSIVE && frame->height % 4 == 0 &&
           av_pix_fmt_desc_get(frame->format)->log2_chroma_h;
}
