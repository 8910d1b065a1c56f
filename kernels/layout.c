#include "layout.h"

#include <libavutil/common.h>
#include <libavutil/imgutils.h>
#include <string.h>

static bool is_chroma(int plane)
{
    return plane == 1 || plane == 2;
}

static int rows_of(const AVPixFmtDescriptor *format, int plane, int height)
{
    return is_chroma(plane) ? AV_CEIL_RSHIFT(height, format->log2_chroma_h) : height;
}

int plane_width(const AVFrame *frame, int plane)
{
    const int shift = is_chroma(plane) ? av_pix_fmt_desc_get(frame->format)->log2_chroma_w : 0;
    return AV_CEIL_RSHIFT(frame->width, shift);
}

int plane_height(const AVFrame *frame, int plane)
{
    return rows_of(av_pix_fmt_desc_get(frame->format), plane, frame->height);
}

Layout layout_for(enum AVPixelFormat format, int width, int height)
{
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
    Layout layout = {.planes = av_pix_fmt_count_planes(format)};
    av_image_fill_linesizes(layout.pitch, format,
                            FFALIGN(width, ROW_ALIGNMENT << about->log2_chroma_w));
    for (int plane = 0; plane < layout.planes; plane++) {
        layout.offset[plane] = layout.size;
        layout.size += (size_t)layout.pitch[plane] * (size_t)rows_of(about, plane, height);
    }
    return layout;
}

static bool is_rgb(const AVPixFmtDescriptor *format)
{
    return format->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL);
}

static bool has_alpha(const AVPixFmtDescriptor *format)
{
    return format->flags & AV_PIX_FMT_FLAG_ALPHA;
}

static bool is_gray(const AVPixFmtDescriptor *format)
{
    return !is_rgb(format) && format->nb_components <= 2;
}

static bool is_planar(const AVPixFmtDescriptor *format)
{
    const int depth = format->comp[0].depth;
    const bool big_endian = format->flags & AV_PIX_FMT_FLAG_BE;
    const bool swapped = depth > 8 && big_endian != AV_HAVE_BIGENDIAN;
    const uint64_t allowed =
        AV_PIX_FMT_FLAG_BE | AV_PIX_FMT_FLAG_PLANAR | AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_ALPHA;
    if (depth < 8 || depth > 16 || swapped || (format->flags & ~allowed))
        return false;
    for (int i = 0; i < format->nb_components; i++)
        if (format->comp[i].step != (depth + 7) / 8 || format->comp[i].shift)
            return false;
    return true;
}

static int depth_of(const AVPixFmtDescriptor *format)
{
    if (format->flags & AV_PIX_FMT_FLAG_BAYER)
        return 8 * format->comp[0].step;
    return av_clip(format->comp[0].depth, 8, 16);
}

static bool is_xyz(const AVPixFmtDescriptor *format)
{
    return strncmp(format->name, "xyz", 3) == 0;
}

// Lower is better; negative if `planar` would lose something.
static int waste(const AVPixFmtDescriptor *format, const AVPixFmtDescriptor *planar)
{
    // No planar format has gray with alpha, so that goes to RGB, which keeps it gray.
    const bool as_rgb = is_rgb(format) || is_xyz(format) || (is_gray(format) && has_alpha(format));
    const int spare_bits = planar->comp[0].depth - depth_of(format);
    const int spare_columns = format->log2_chroma_w - planar->log2_chroma_w;
    const int spare_rows = format->log2_chroma_h - planar->log2_chroma_h;
    if (is_rgb(planar) != as_rgb || has_alpha(planar) != has_alpha(format) ||
        is_gray(planar) != (is_gray(format) && !as_rgb) || spare_bits < 0 || spare_columns < 0 ||
        spare_rows < 0)
        return -1;
    return spare_bits + 16 * (spare_columns + spare_rows);
}

enum AVPixelFormat format_planar(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
    if (is_planar(about))
        return format;
    enum AVPixelFormat best = AV_PIX_FMT_GBRAP16;
    int least = INT_MAX;
    for (const AVPixFmtDescriptor *planar = NULL; (planar = av_pix_fmt_desc_next(planar));) {
        const int wasted = is_planar(planar) ? waste(about, planar) : -1;
        if (wasted >= 0 && wasted < least) {
            least = wasted;
            best = av_pix_fmt_desc_get_id(planar);
        }
    }
    return best;
}

bool format_is_rgb(enum AVPixelFormat format)
{
    return is_rgb(av_pix_fmt_desc_get(format));
}

bool format_is_uploadable(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
    const AVPixFmtDescriptor *planar = av_pix_fmt_desc_get(format_planar(format));
    const uint64_t irregular = AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM |
                               AV_PIX_FMT_FLAG_HWACCEL | AV_PIX_FMT_FLAG_BAYER |
                               AV_PIX_FMT_FLAG_FLOAT;
    if ((about->flags & irregular) || is_xyz(about) || format == AV_PIX_FMT_UYYVYY411 ||
        waste(about, planar) != 0)
        return false;
    // Each sample must be a byte or an aligned word of its own.
    for (int i = 0; i < about->nb_components; i++) {
        const AVComponentDescriptor *component = &about->comp[i];
        const int bytes = (component->depth + 7) / 8;
        if (component->depth != planar->comp[0].depth || component->offset % bytes ||
            (component->shift && component->shift + component->depth != 8 * bytes))
            return false;
    }
    return true;
}

enum AVPixelFormat format_for_upload(enum AVPixelFormat format)
{
    if (format_is_uploadable(format))
        return format;
    // libswscale's way from a palette or 16-bit pixels to planar RGB leads through YUV.
    const enum AVPixelFormat planar = format_planar(format);
    if (planar == AV_PIX_FMT_GBRAP)
        return AV_PIX_FMT_RGBA;
    return planar == AV_PIX_FMT_GBRP ? AV_PIX_FMT_RGB24 : planar;
}

enum AVColorSpace frame_matrix(const AVFrame *frame)
{
    if (format_is_rgb(frame->format))
        return AVCOL_SPC_RGB;
    if (frame->colorspace != AVCOL_SPC_UNSPECIFIED && frame->colorspace != AVCOL_SPC_RESERVED &&
        frame->colorspace != AVCOL_SPC_RGB)
        return frame->colorspace;
    return frame->width >= 1280 || frame->height > 576 ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
}

bool frame_is_full_range(const AVFrame *frame)
{
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(frame->format);
    if (is_rgb(about))
        return true;
    if (frame->color_range == AVCOL_RANGE_UNSPECIFIED)
        return is_gray(about);
    return frame->color_range == AVCOL_RANGE_JPEG;
}

static const enum AVPixelFormat twins[][2] = {
    {AV_PIX_FMT_YUVJ411P, AV_PIX_FMT_YUV411P}, {AV_PIX_FMT_YUVJ420P, AV_PIX_FMT_YUV420P},
    {AV_PIX_FMT_YUVJ422P, AV_PIX_FMT_YUV422P}, {AV_PIX_FMT_YUVJ440P, AV_PIX_FMT_YUV440P},
    {AV_PIX_FMT_YUVJ444P, AV_PIX_FMT_YUV444P},
};

void frame_retag_range(AVFrame *frame)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(twins); i++) {
        if (frame->format == twins[i][0]) {
            frame->format = twins[i][1];
            frame->color_range = AVCOL_RANGE_JPEG;
        }
    }
}

enum AVPixelFormat format_full_range_twin(enum AVPixelFormat format)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(twins); i++)
        if (format == twins[i][1])
            return twins[i][0];
    return format;
}
