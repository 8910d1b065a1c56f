// SDL2's own YUV textures are 8-bit 4:2:0, and know neither full-range BT.709 nor BT.2020.
#include "colour.h"
#include "filter.h"

extern const char reals_cl[], display_cl[];

static const ProgramSource source = {"display", {reals_cl, display_cl}, NULL};

// As the kernel's `siting`. Of two fields, each has every other chroma row.
static cl_float4 chroma_siting(const AVFrame *frame, int fields, int parity)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const enum AVChromaLocation site = frame->chroma_location;
    const float across = 1 / (float)(1 << format->log2_chroma_w);
    const float down = 1 / (float)(1 << format->log2_chroma_h);
    const bool centred =
        site == AVCHROMA_LOC_CENTER || site == AVCHROMA_LOC_TOP || site == AVCHROMA_LOC_BOTTOM;
    const bool at_top = site == AVCHROMA_LOC_TOP || site == AVCHROMA_LOC_TOPLEFT;
    const bool at_bottom = site == AVCHROMA_LOC_BOTTOM || site == AVCHROMA_LOC_BOTTOMLEFT;
    const float first_row = at_top ? 0 : (down - 1) / (at_bottom ? 1.0F : 2.0F);
    return (cl_float4){{centred ? (across - 1) / 2 : 0, down,
                        (first_row + (float)parity * (down - 1)) / (float)fields}};
}

static void run(Pass *pass, const void *options, FilterFrames *frames)
{
    (void)options;
    const Picture *input = frames->input;
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(input->frame->format);
    const int depth = input->planes[0].depth;
    const int chroma = input->plane_count > 1;
    const Colouring colouring = colouring_for(input->frame, depth);
    const cl_int curve = (cl_int)colouring.curve;
    const Kernel *kernel =
        pass_kernel(pass, &source, NULL, "display", "-DDEPTH=%d -DSHIFT=%d -DLIGHT=%d",
                    FFALIGN(depth, 8), format->log2_chroma_w, curve != CURVE_NONE);
    const bool has_fields = picture_fields(input) > 1 && format->log2_chroma_h &&
                            input->planes[chroma].shape.height > 1;
    const int fields = has_fields ? 2 : 1;
    for (int parity = 0; parity < fields; parity++) {
        Plane planes[] = {input->planes[0], input->planes[chroma], input->planes[chroma ? 2 : 0],
                          frames->output->planes[0]};
        for (int i = 0; i < 4; i++)
            planes[i] = plane_field(&planes[i], parity, fields);
        const cl_float4 siting = chroma_siting(input->frame, fields, parity);
        pass_launch_pixels(pass, kernel, &planes[0],
                           ARGS(ARG_PLANE(&planes[0]), ARG_PLANE(&planes[1]), ARG_PLANE(&planes[2]),
                                ARG_PLANE(&planes[3]), ARG(siting), ARG(colouring.to_signal),
                                ARG(colouring.to_screen), ARG(curve), ARG(colouring.exponent),
                                ARG(colouring.peak)));
    }

    AVFrame *result = frames->output->frame;
    result->colorspace = AVCOL_SPC_RGB;
    result->color_range = AVCOL_RANGE_JPEG;
    if (curve != CURVE_NONE) {
        result->color_primaries = AVCOL_PRI_BT709;
        result->color_trc = AVCOL_TRC_BT709;
    }
}

static enum AVPixelFormat output_format(enum AVPixelFormat input)
{
    (void)input;
    return AV_PIX_FMT_BGR0;
}

const Filter display_filter = {.name = "display", .output_format = output_format, .run = run};
