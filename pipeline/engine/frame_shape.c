#include "frame_shape.h"

#include <libavutil/imgutils.h>

static bool has_palette(const AVFrame *frame)
{
    return av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_PAL;
}

int check_frame_size(const char *name, int width, int height, const BurnishObserver *observer)
{
    if (width <= BURNISH_MAX_SIDE && height <= BURNISH_MAX_SIDE &&
        (int64_t)width * height <= BURNISH_MAX_PIXELS)
        return 0;
    return report_error(observer, AVERROR(EINVAL),
                        "%s: %dx%d is past the limit of %d pixels a side and %d megapixels", name,
                        width, height, BURNISH_MAX_SIDE, BURNISH_MAX_PIXELS / 1000000);
}

int check_frame_shape(const char *name, const AVFrame *frame, const BurnishObserver *observer)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    if (!format || frame->width <= 0 || frame->height <= 0)
        return report_error(observer, AVERROR(EINVAL),
                            "%s has no picture: set its format, width and height", name);
    if (format->flags & AV_PIX_FMT_FLAG_HWACCEL)
        return report_error(observer, AVERROR(EINVAL),
                            "%s is %s, and not in host memory; av_hwframe_transfer_data() gets it",
                            name, format->name);
    return check_frame_size(name, frame->width, frame->height, observer);
}

int check_frame_planes(const char *name, const AVFrame *frame, const BurnishObserver *observer)
{
    const int status = check_frame_shape(name, frame, observer);
    if (status < 0)
        return status;
    const char *format = av_get_pix_fmt_name(frame->format);
    for (int plane = 0; plane < av_pix_fmt_count_planes(frame->format); plane++) {
        const int bytes = av_image_get_linesize(frame->format, frame->width, plane);
        if (!frame->data[plane])
            return report_error(observer, AVERROR(EINVAL), "%s lacks plane %d, which %s has", name,
                                plane, format);
        if (FFABS((int64_t)frame->linesize[plane]) < bytes)
            return report_error(observer, AVERROR(EINVAL),
                                "%s: the rows of plane %d lie %d bytes apart, and %d pixels of %s "
                                "take %d",
                                name, plane, frame->linesize[plane], frame->width, format, bytes);
    }
    if (has_palette(frame) && !frame->data[1])
        return report_error(observer, AVERROR(EINVAL), "%s lacks its palette, in data[1]", name);
    return 0;
}

int frame_copy_shape(AVFrame *target, const AVFrame *source, const BurnishObserver *observer)
{
    target->format = source->format;
    target->width = source->width;
    target->height = source->height;
    return av_frame_copy_props(target, source) < 0 ? report_no_memory(observer) : 0;
}

int frame_get_from_pool(AVFrame *frame, HostPool *pool)
{
    if (has_palette(frame))
        return av_frame_get_buffer(frame, 0) < 0 ? report_no_memory(pool->observer) : 0;
    return host_pool_get(pool, frame, frame->width, frame->height);
}
