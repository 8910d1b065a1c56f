#include "rgb_matrix.h"

#include <libavutil/csp.h>

static ColourMatrix unit_matrix(const AVFrame *frame)
{
    const enum AVColorSpace space = frame_matrix(frame);
    if (space == AVCOL_SPC_RGB)
        return (ColourMatrix){{{{0, 0, 1}}, {{1, 0, 0}}, {{0, 1, 0}}}};
    if (av_pix_fmt_count_planes(frame->format) == 1)
        return (ColourMatrix){{{{1}}, {{1}}, {{1}}}};
    if (space == AVCOL_SPC_YCGCO)
        return (ColourMatrix){{{{1, -1, 1}}, {{1, 1, 0}}, {{1, -1, -1}}}};
    const AVLumaCoefficients *luma = av_csp_luma_coeffs_from_avcsp(space);
    if (!luma)
        luma = av_csp_luma_coeffs_from_avcsp(AVCOL_SPC_BT709);
    const float red = (float)av_q2d(luma->cr);
    const float green = (float)av_q2d(luma->cg);
    const float blue = (float)av_q2d(luma->cb);
    return (ColourMatrix){{{{1, 0, 2 * (1 - red)}},
                           {{1, -2 * (1 - blue) * blue / green, -2 * (1 - red) * red / green}},
                           {{1, 2 * (1 - blue), 0}}}};
}

ColourMatrix matrix_to_rgb(const AVFrame *frame)
{
    const int depth = av_pix_fmt_desc_get(frame->format)->comp[0].depth;
    const bool full = frame_is_full_range(frame);
    ColourMatrix matrix = unit_matrix(frame);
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

static double cofactor(const ColourMatrix *matrix, int row, int column)
{
    const cl_float *a = matrix->rows[(row + 1) % 3].s;
    const cl_float *b = matrix->rows[(row + 2) % 3].s;
    const int next = (column + 1) % 3;
    const int last = (column + 2) % 3;
    return (double)a[next] * b[last] - (double)a[last] * b[next];
}

ColourMatrix matrix_from_rgb(const AVFrame *frame)
{
    const ColourMatrix forward = matrix_to_rgb(frame);
    const cl_float *red = forward.rows[0].s;
    if (av_pix_fmt_count_planes(frame->format) == 1)
        return (ColourMatrix){{{{1 / red[0], 0, 0, -red[3] / red[0]}}}};
    double determinant = 0;
    for (int plane = 0; plane < 3; plane++)
        determinant += red[plane] * cofactor(&forward, 0, plane);
    ColourMatrix inverse = {0};
    for (int plane = 0; plane < 3; plane++) {
        for (int channel = 0; channel < 3; channel++) {
            const double factor = cofactor(&forward, channel, plane) / determinant;
            inverse.rows[plane].s[channel] = (cl_float)factor;
            inverse.rows[plane].s[3] -= (cl_float)(factor * forward.rows[channel].s[3]);
        }
    }
    return inverse;
}

cl_float4 brightness_row(const AVFrame *frame)
{
    const cl_int2 range = frame_code_range(frame);
    const float unit = 1 / (float)(range.s[1] - range.s[0]);
    if (frame_matrix(frame) == AVCOL_SPC_RGB)
        return (cl_float4){{0.587f * unit, 0.114f * unit, 0.299f * unit}};
    return (cl_float4){{unit, 0, 0, -unit * (float)range.s[0]}};
}
