#include "diff_layout.h"

#include "layout.h"

#include <libavutil/common.h>

// Gray fits into either of the others.
typedef enum Family {
    GRAY,
    RGB,
    YUV
} Family;

typedef struct Needs {
    Family family;
    int depth, log2_chroma_w, log2_chroma_h;
    bool alpha;
} Needs;

static Needs needs_of(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
    const Family colour = about->flags & AV_PIX_FMT_FLAG_RGB ? RGB : YUV;
    const bool is_gray = about->nb_components <= 2;
    const int no_chroma = 2; // any subsampling holds it
    return (Needs){
        is_gray ? GRAY : colour, about->comp[0].depth, is_gray ? no_chroma : about->log2_chroma_w,
        is_gray ? no_chroma : about->log2_chroma_h, about->flags & AV_PIX_FMT_FLAG_ALPHA};
}

static Needs needs_of_both(Needs a, Needs b)
{
    return (Needs){FFMAX(a.family, b.family), FFMAX(a.depth, b.depth),
                   FFMIN(a.log2_chroma_w, b.log2_chroma_w), FFMIN(a.log2_chroma_h, b.log2_chroma_h),
                   a.alpha || b.alpha};
}

static enum AVPixelFormat least_planar_format(Needs needs)
{
    // No planar format has gray with alpha.
    const Family family = needs.family == GRAY && needs.alpha ? RGB : needs.family;
    enum AVPixelFormat best = AV_PIX_FMT_NONE;
    int least = INT_MAX;
    for (const AVPixFmtDescriptor *about = NULL; (about = av_pix_fmt_desc_next(about));) {
        const enum AVPixelFormat format = av_pix_fmt_desc_get_id(about);
        const Needs held = needs_of(format);
        const int size = 256 * held.depth + av_get_bits_per_pixel(about);
        if (held.family == family && held.alpha == needs.alpha && held.depth >= needs.depth &&
            held.log2_chroma_w <= needs.log2_chroma_w &&
            held.log2_chroma_h <= needs.log2_chroma_h && size < least &&
            format_planar(format) == format) {
            least = size;
            best = format;
        }
    }
    return best;
}

// Replaces the frame by one in `format`, with the matrix and range of `model`.
static int convert(Converter *converter, AVFrame *frame, enum AVPixelFormat format,
                   const AVFrame *model, const BurnishObserver *observer)
{
    AVFrame *result = av_frame_alloc();
    if (!result)
        return report_no_memory(observer);
    int status = av_frame_copy_props(result, frame);
    result->format = format;
    result->width = frame->width;
    result->height = frame->height;
    result->colorspace = frame_matrix(model);
    result->color_range = frame_is_full_range(model) ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    if (status < 0 || av_frame_get_buffer(result, 0) < 0)
        status = report_no_memory(observer);
    else
        status = converter_run(converter, result, frame, observer);
    av_frame_unref(frame);
    av_frame_move_ref(frame, result);
    av_frame_free(&result);
    return status;
}

// The frame whose codes must become the other's, or -1. Limited range has room for full range, and
// YUV for RGB; the other way round would clip. Matrix tags are so often lost that they are ignored.
static int frame_to_recode(AVFrame *const frames[2])
{
    for (int i = 0; i < 2; i++) {
        const AVFrame *other = frames[1 - i];
        if ((frame_is_full_range(frames[i]) && !frame_is_full_range(other)) ||
            (needs_of(frames[i]->format).family == RGB && needs_of(other->format).family == YUV))
            return i;
    }
    return -1;
}

int common_layout_settle(CommonLayout *layout, AVFrame *frames[2], const BurnishObserver *observer)
{
    for (int i = 0; i < 2; i++) {
        const enum AVPixelFormat regular = format_for_upload(frames[i]->format);
        const int status = regular == frames[i]->format ? 0
                                                        : convert(&layout->unpackers[i], frames[i],
                                                                  regular, frames[i], observer);
        if (status < 0)
            return status;
    }
    Needs needs = needs_of_both(needs_of(frames[0]->format), needs_of(frames[1]->format));
    const int recoded = frame_to_recode(frames);
    if (recoded >= 0) {
        needs.depth = 16;
        needs.family = needs.family == GRAY && !needs.alpha ? GRAY : YUV;
    }
    layout->format = least_planar_format(needs);
    needs = needs_of(layout->format);
    needs.alpha = false;
    layout->opaque_format = least_planar_format(needs);
    return recoded < 0 ? 0
                       : convert(&layout->recoders[recoded], frames[recoded], layout->format,
                                 frames[1 - recoded], observer);
}

void common_layout_uninit(CommonLayout *layout)
{
    for (int i = 0; i < 2; i++) {
        converter_uninit(&layout->unpackers[i]);
        converter_uninit(&layout->recoders[i]);
    }
}

char component_name(enum AVPixelFormat format, int component)
{
    return (needs_of(format).family == RGB ? "RGBA" : "YUVA")[component];
}

static void read_samples(const AVFrame *frame, int index, int y, int count, uint16_t *restrict row)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const AVComponentDescriptor *component = &format->comp[index];
    const uint8_t *restrict bytes =
        frame->data[component->plane] + (ptrdiff_t)y * frame->linesize[component->plane];
    const bool is_native = (bool)(format->flags & AV_PIX_FMT_FLAG_BE) == AV_HAVE_BIGENDIAN;
    // The general reader takes several times as long as decoding does.
    if (component->step == 1) {
        for (int x = 0; x < count; x++)
            row[x] = bytes[x];
    } else if (component->step == 2 && component->depth > 8 && !component->shift && is_native) {
        memcpy(row, bytes, (size_t)count * sizeof *row);
    } else {
        av_read_image_line(row, (const uint8_t **)frame->data, frame->linesize, format, 0, y, index,
                           count, 0);
    }
}

// As FFmpeg deepens samples: where white is all ones it stays so; the rest is shifted.
static void deepen(uint16_t *row, int count, int from, int to, bool fills_range)
{
    const int shift = to - from;
    for (int x = 0; x < count; x++)
        row[x] = (uint16_t)(row[x] << shift | (fills_range ? row[x] >> (from - shift) : 0));
}

static void fill(uint16_t *row, int count, int value)
{
    for (int x = 0; x < count; x++)
        row[x] = (uint16_t)value;
}

void common_row(const CommonLayout *layout, const AVFrame *frame, int component, int y,
                uint16_t *row)
{
    const Needs own = needs_of(frame->format);
    const Needs common = needs_of(layout->format);
    const bool is_alpha = component == 3;
    const bool is_chroma = common.family == YUV && component > 0 && !is_alpha;
    const int width = AV_CEIL_RSHIFT(frame->width, is_chroma ? common.log2_chroma_w : 0);
    if ((is_alpha && !own.alpha) || (is_chroma && own.family == GRAY)) {
        fill(row, width, is_alpha ? (1 << common.depth) - 1 : 1 << (common.depth - 1));
        return;
    }
    const int coarser_x = is_chroma ? own.log2_chroma_w - common.log2_chroma_w : 0;
    const int coarser_y = is_chroma ? own.log2_chroma_h - common.log2_chroma_h : 0;
    const int count = AV_CEIL_RSHIFT(width, coarser_x);
    read_samples(frame, own.family == GRAY ? is_alpha : component, y >> coarser_y, count, row);
    if (own.depth < common.depth)
        deepen(row, count, own.depth, common.depth,
               is_alpha || (!is_chroma && frame_is_full_range(frame)));
    for (int x = width - 1; x > 0 && coarser_x; x--)
        row[x] = row[x >> coarser_x];
}
