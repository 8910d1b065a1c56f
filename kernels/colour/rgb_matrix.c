#include "rgb_matrix.h"

// BT.2100's matrices from L'M'S' to ICtCp, times 4096.
static const Matrix ictcp_of_pq = {
    {{{2048, 2048, 0}}, {{6610, -13613, 7003}}, {{17933, -17390, -543}}}};
static const Matrix ictcp_of_hlg = {
    {{{2048, 2048, 0}}, {{3625, -7465, 3840}}, {{9500, -9212, -288}}}};

Matrix matrix_product(Matrix a, Matrix b)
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

Matrix matrix_inverse(Matrix matrix, float divisor)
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

Matrix xyz_of_rgb(const AVColorPrimariesDesc *about)
{
    static const Matrix white = {{{{0.950456F}}, {{1}}, {{1.089058F}}}};
    const AVCIExy points[] = {about->prim.r, about->prim.g, about->prim.b};
    Matrix corners = {0};
    for (int i = 0; i < 3; i++) {
        corners.rows[0].s[i] = (float)av_q2d(points[i].x);
        corners.rows[1].s[i] = (float)av_q2d(points[i].y);
        corners.rows[2].s[i] = 1 - corners.rows[0].s[i] - corners.rows[1].s[i];
    }
    const Matrix shares = matrix_product(matrix_inverse(corners, 1), white);
    Matrix scales = {0};
    for (int i = 0; i < 3; i++)
        scales.rows[i].s[i] = shares.rows[i].s[0];
    return matrix_product(corners, scales);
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
        return matrix_inverse(
            frame->color_trc == AVCOL_TRC_ARIB_STD_B67 ? ictcp_of_hlg : ictcp_of_pq, 4096);
    const cl_float4 shares = luma_shares(frame);
    const float red = shares.s[0];
    const float green = shares.s[1];
    const float blue = shares.s[2];
    return (Matrix){{{{1, 0, 2 * (1 - red)}},
                     {{1, -2 * (1 - blue) * blue / green, -2 * (1 - red) * red / green}},
                     {{1, 2 * (1 - blue), 0}}}};
}

Matrix signal_matrix(const AVFrame *frame, int depth)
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

cl_float4 brightness_row(const AVFrame *frame)
{
    const cl_int2 range = frame_code_range(frame);
    const float unit = 1 / (float)(range.s[1] - range.s[0]);
    if (frame_matrix(frame) == AVCOL_SPC_RGB)
        return (cl_float4){{0.587f * unit, 0.114f * unit, 0.299f * unit}};
    return (cl_float4){{unit, 0, 0, -unit * (float)range.s[0]}};
}
