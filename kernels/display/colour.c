#include "colour.h"

#include <libavutil/csp.h>
#include <libavutil/mastering_display_metadata.h>

enum {
    PAPER_WHITE_NITS = 203, // BT.2408
    USUAL_PEAK_NITS = 1000,
};

static const Matrix identity = {{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};

// BT.2100's matrices from L'M'S' to ICtCp, and from RGB to LMS, times 4096.
static const Matrix ictcp_of_pq = {
    {{{2048, 2048, 0}}, {{6610, -13613, 7003}}, {{17933, -17390, -543}}}};
static const Matrix ictcp_of_hlg = {
    {{{2048, 2048, 0}}, {{3625, -7465, 3840}}, {{9500, -9212, -288}}}};
static const Matrix lms_of_rgb = {{{{1688, 2146, 262}}, {{683, 2951, 462}}, {{99, 309, 3688}}}};

static Matrix product(Matrix a, Matrix b)
{
    Matrix result = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            for (int i = 0; i < 3; i++)
                result.rows[row].s[column] += a.rows[row].s[i] * b.rows[i].s[column];
    return result;
}

static float cofactor(const Matrix *matrix, int row, int column)
{
    const cl_float *first = matrix->rows[(row + 1) % 3].s;
    const cl_float *second = matrix->rows[(row + 2) % 3].s;
    return first[(column + 1) % 3] * second[(column + 2) % 3] -
           first[(column + 2) % 3] * second[(column + 1) % 3];
}

// The inverse of `matrix / divisor`.
static Matrix inverse(Matrix matrix, float divisor)
{
    float determinant = 0;
    for (int i = 0; i < 3; i++)
        determinant += matrix.rows[0].s[i] * cofactor(&matrix, 0, i);
    Matrix result = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            result.rows[i].s[j] = cofactor(&matrix, j, i) * divisor / determinant;
    return result;
}

// Every white is taken as D65, so that it stays the screen's white.
static Matrix xyz_of_rgb(const AVColorPrimariesDesc *about)
{
    static const Matrix white = {{{{0.950456F}}, {{1}}, {{1.089058F}}}};
    const AVCIExy points[] = {about->prim.r, about->prim.g, about->prim.b};
    Matrix corners = {0};
    for (int i = 0; i < 3; i++) {
        corners.rows[0].s[i] = (float)av_q2d(points[i].x);
        corners.rows[1].s[i] = (float)av_q2d(points[i].y);
        corners.rows[2].s[i] = 1 - corners.rows[0].s[i] - corners.rows[1].s[i];
    }
    const Matrix shares = product(inverse(corners, 1), white);
    Matrix scales = {0};
    for (int i = 0; i < 3; i++)
        scales.rows[i].s[i] = shares.rows[i].s[0];
    return product(corners, scales);
}

static cl_float4 luma_shares(const AVFrame *frame)
{
    const enum AVColorSpace space = frame_matrix(frame);
    const AVColorPrimariesDesc *primaries = av_csp_primaries_desc_from_id(frame->color_primaries);
    if (primaries &&
        (space == AVCOL_SPC_CHROMA_DERIVED_NCL || space == AVCOL_SPC_CHROMA_DERIVED_CL))
        return xyz_of_rgb(primaries).rows[1];
    const AVLumaCoefficients *luma = av_csp_luma_coeffs_from_avcsp(space);
    if (!luma)
        luma = av_csp_luma_coeffs_from_avcsp(AVCOL_SPC_BT709);
    return (cl_float4){{(float)av_q2d(luma->cr), (float)av_q2d(luma->cg), (float)av_q2d(luma->cb)}};
}

static Matrix unit_matrix(const AVFrame *frame)
{
    const enum AVColorSpace space = frame_matrix(frame);
    if (space == AVCOL_SPC_RGB)
        return (Matrix){{{{0, 0, 1}}, {{1, 0, 0}}, {{0, 1, 0}}}};
    if (av_pix_fmt_count_planes(frame->format) == 1)
        return (Matrix){{{{1}}, {{1}}, {{1}}}};
    if (space == AVCOL_SPC_YCGCO)
        return (Matrix){{{{1, -1, 1}}, {{1, 1, 0}}, {{1, -1, -1}}}};
    if (space == AVCOL_SPC_ICTCP)
        return inverse(frame->color_trc == AVCOL_TRC_ARIB_STD_B67 ? ictcp_of_hlg : ictcp_of_pq,
                       4096);
    const cl_float4 shares = luma_shares(frame);
    const float red = shares.s[0];
    const float green = shares.s[1];
    const float blue = shares.s[2];
    return (Matrix){{{{1, 0, 2 * (1 - red)}},
                     {{1, -2 * (1 - blue) * blue / green, -2 * (1 - red) * red / green}},
                     {{1, 2 * (1 - blue), 0}}}};
}

static Matrix signal_matrix(const AVFrame *frame, int depth)
{
    const bool full = frame_is_full_range(frame);
    Matrix matrix = unit_matrix(frame);
    for (int plane = 0; plane < 3; plane++) {
        const bool chroma = plane > 0 && frame_matrix(frame) != AVCOL_SPC_RGB;
        const int black = full ? 0 : 16;
        const int zero = (chroma ? 128 : black) << (depth - 8);
        const int limited_span = (chroma ? 224 : 219) << (depth - 8);
        const int span = full ? (1 << depth) - 1 : limited_span;
        for (int row = 0; row < 3; row++) {
            cl_float *factors = matrix.rows[row].s;
            factors[plane] /= (float)span;
            factors[3] -= factors[plane] * (float)zero;
        }
    }
    return matrix;
}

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
        colouring.to_screen =
            product(inverse(xyz_of_rgb(av_csp_primaries_desc_from_id(AVCOL_PRI_BT709)), 1),
                    xyz_of_rgb(wide));
    if (frame_matrix(frame) == AVCOL_SPC_ICTCP)
        colouring.to_screen = product(colouring.to_screen, inverse(lms_of_rgb, 4096));
    return colouring;
}
