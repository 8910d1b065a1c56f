// SDL2's own YUV textures are 8-bit 4:2:0, and know neither full-range BT.709 nor BT.2020.
#include "filter.h"

#include <libavutil/csp.h>

extern const char display_cl[];

static const ProgramSource source = {"display", {display_cl}, NULL};

// Rows give red, green and blue from the three planes' samples and a constant one.
typedef struct Matrix {
    cl_float4 rows[3];
} Matrix;

static Matrix unit_matrix(const AVFrame *frame)
{
    const enum AVColorSpace space = frame_matrix(frame);
    if (space == AVCOL_SPC_RGB)
        return (Matrix){{{{0, 0, 1}}, {{1, 0, 0}}, {{0, 1, 0}}}};
    if (av_pix_fmt_count_planes(frame->format) == 1)
        return (Matrix){{{{1}}, {{1}}, {{1}}}};
    if (space == AVCOL_SPC_YCGCO)
        return (Matrix){{{{1, -1, 1}}, {{1, 1, 0}}, {{1, -1, -1}}}};
    const AVLumaCoefficients *luma = av_csp_luma_coeffs_from_avcsp(space);
    if (!luma)
        luma = av_csp_luma_coeffs_from_avcsp(AVCOL_SPC_BT709);
    const float red = (float)av_q2d(luma->cr);
    const float green = (float)av_q2d(luma->cg);
    const float blue = (float)av_q2d(luma->cb);
    return (Matrix){{{{1, 0, 2 * (1 - red)}},
                     {{1, -2 * (1 - blue) * blue / green, -2 * (1 - red) * red / green}},
                     {{1, 2 * (1 - blue), 0}}}};
}

static Matrix matrix_for(const AVFrame *frame, int depth)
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
            factors[plane] *= 255 / (float)span;
            factors[3] -= factors[plane] * (float)zero;
        }
    }
    return matrix;
}

// Where a luma position lies in the chroma planes: at position * (x, y) + (z, w).
static cl_float4 chroma_mapping(const AVFrame *frame)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const enum AVChromaLocation site = frame->chroma_location;
    const float x = 1 / (float)(1 << format->log2_chroma_w);
    const float y = 1 / (float)(1 << format->log2_chroma_h);
    const bool centred =
        site == AVCHROMA_LOC_CENTER || site == AVCHROMA_LOC_TOP || site == AVCHROMA_LOC_BOTTOM;
    const bool at_top = site == AVCHROMA_LOC_TOP || site == AVCHROMA_LOC_TOPLEFT;
    return (cl_float4){{x, y, centred ? (x - 1) / 2 : 0, at_top ? 0 : (y - 1) / 2}};
}

static void run(Pass *pass, const void *options, FilterFrames *frames)
{
    (void)options;
    const Picture *input = frames->input;
    const Plane *luma = &input->planes[0];
    const Plane *first_chroma = input->plane_count > 1 ? &input->planes[1] : luma;
    const Plane *second_chroma = input->plane_count > 1 ? &input->planes[2] : luma;
    const Matrix matrix = matrix_for(input->frame, luma->depth);
    const cl_float4 mapping = chroma_mapping(input->frame);
    const Kernel *kernel =
        pass_kernel(pass, &source, NULL, "display", "-DDEPTH=%d", FFALIGN(luma->depth, 8));
    pass_launch_pixels(pass, kernel, luma,
                       ARGS(ARG_PLANE(luma), ARG_PLANE(first_chroma), ARG_PLANE(second_chroma),
                            ARG_PLANE(&frames->output->planes[0]), ARG(matrix), ARG(mapping)));

    frames->output->frame->colorspace = AVCOL_SPC_RGB;
    frames->output->frame->color_range = AVCOL_RANGE_JPEG;
}

static enum AVPixelFormat output_format(enum AVPixelFormat input)
{
    (void)input;
    return AV_PIX_FMT_BGR0;
}

const Filter display_filter = {.name = "display", .output_format = output_format, .run = run};
