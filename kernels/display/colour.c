#include "colour.h"

#include <libavutil/csp.h>
#include <libavutil/mastering_display_metadata.h>

enum {
    PAPER_WHITE_NITS = 203, // BT.2408
    USUAL_PEAK_NITS = 1000,
};

static const Matrix identity = {{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};

// BT.2100's, times 4096.
static const Matrix lms_of_rgb = {{{{1688, 2146, 262}}, {{683, 2951, 462}}, {{99, 309, 3688}}}};

// NULL for those that are BT.709's or, like SD television's, so near that screens show them as it.
static const AVColorPrimariesDesc *wide_primaries(const AVFrame *frame, bool is_hdr)
{
    const enum AVColorPrimaries tag = frame->color_primaries;
    if (tag == AVCOL_PRI_BT2020 || tag == AVCOL_PRI_SMPTE431 || tag == AVCOL_PRI_SMPTE432)
        return av_csp_primaries_desc_from_id(tag);
    return is_hdr && tag == AVCOL_PRI_UNSPECIFIED ? av_csp_primaries_desc_from_id(AVCOL_PRI_BT2020)
                                                  : NULL;
}

static double pq_peak_nits(const AVFrame *frame)
{
    const AVFrameSideData *data = av_frame_get_side_data(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL);
    const AVContentLightMetadata *content = data ? (const void *)data->data : NULL;
    if (content && content->MaxCLL)
        return content->MaxCLL;
    data = av_frame_get_side_data(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA);
    const AVMasteringDisplayMetadata *mastering = data ? (const void *)data->data : NULL;
    return mastering && mastering->has_luminance && av_q2d(mastering->max_luminance) > 0
               ? av_q2d(mastering->max_luminance)
               : USUAL_PEAK_NITS;
}

Colouring colouring_for(const AVFrame *frame, int depth)
{
    const bool is_pq = frame->color_trc == AVCOL_TRC_SMPTE2084;
    const bool is_hlg = frame->color_trc == AVCOL_TRC_ARIB_STD_B67;
    const bool is_linear = frame->color_trc == AVCOL_TRC_LINEAR;
    const AVColorPrimariesDesc *wide = wide_primaries(frame, is_pq || is_hlg);
    Colouring colouring = {.to_signal = signal_matrix(frame, depth),
                           .to_screen = identity,
                           .curve = wide || is_linear ? CURVE_POWER : CURVE_NONE,
                           .exponent = is_linear ? 1 : 2.4F,
                           .peak = 1};
    if (is_pq || is_hlg) {
        const double nits = is_pq ? pq_peak_nits(frame) : USUAL_PEAK_NITS;
        colouring.curve = is_pq ? CURVE_PQ : CURVE_HLG;
        colouring.peak = (float)FFMAX(nits / PAPER_WHITE_NITS, 1);
    }
    if (wide)
        colouring.to_screen = matrix_product(
            matrix_inverse(xyz_of_rgb(av_csp_primaries_desc_from_id(AVCOL_PRI_BT709)), 1),
            xyz_of_rgb(wide));
    if (frame_matrix(frame) == AVCOL_SPC_ICTCP)
        colouring.to_screen = matrix_product(colouring.to_screen, matrix_inverse(lms_of_rgb, 4096));
    return colouring;
}
