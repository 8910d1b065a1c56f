#include "converter.h"

#include "ffmpeg_compat.h"
#include "layout.h"

#include <libavutil/opt.h>
#include <libswscale/swscale.h>
#include <string.h>

FrameKind frame_kind(const AVFrame *frame)
{
    return (FrameKind){frame->format, frame->width, frame->height, (int)frame_matrix(frame),
                       frame_is_full_range(frame)};
}

bool frame_kinds_equal(FrameKind a, FrameKind b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static int prepare(Converter *converter, FrameKind from, FrameKind to)
{
    if (converter->scaler && frame_kinds_equal(from, converter->from) &&
        frame_kinds_equal(to, converter->to))
        return 0;
    sws_freeContext(converter->scaler);
    *converter = (Converter){sws_alloc_context(), from, to};
    if (!converter->scaler)
        return AVERROR(ENOMEM);
    const struct {
        const char *name;
        int value;
    } settings[] = {
        {"src_format", from.format},
        {"srcw", from.width},
        {"srch", from.height},
        {"src_range", from.full_range},
        {"dst_format", to.format},
        {"dstw", to.width},
        {"dsth", to.height},
        {"dst_range", to.full_range},
        {"sws_flags", SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP},
        {"threads", 0},
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(settings); i++)
        av_opt_set_int(converter->scaler, settings[i].name, settings[i].value, 0);
    const int status = sws_init_context(converter->scaler, NULL, NULL);
    if (status < 0) {
        converter_uninit(converter);
        return status;
    }
    // RGB has no matrix of its own; the other side's is the one that applies.
    const int from_matrix = from.matrix == AVCOL_SPC_RGB ? to.matrix : from.matrix;
    const int to_matrix = to.matrix == AVCOL_SPC_RGB ? from.matrix : to.matrix;
    const int unchanged = 1 << 16;
    sws_setColorspaceDetails(converter->scaler, sws_getCoefficients(from_matrix), from.full_range,
                             sws_getCoefficients(to_matrix), to.full_range, 0, unchanged,
                             unchanged);
    return 0;
}

// A view of every `step`th row, from row `first`. It owns nothing.
static void view_rows(AVFrame *view, const AVFrame *frame, int first, int step)
{
    *view = *frame;
    view->extended_data = view->data;
    view->height /= step;
    for (int i = 0; i < av_pix_fmt_count_planes(frame->format); i++) {
        view->data[i] += (ptrdiff_t)first * frame->linesize[i];
        view->linesize[i] *= step;
    }
}

// libswscale takes 8-bit gray to packed RGB through a palette, which is always of full range.
static bool needs_own_palette(FrameKind from, FrameKind to)
{
    const AVPixFmtDescriptor *target = av_pix_fmt_desc_get(to.format);
    return from.format == AV_PIX_FMT_GRAY8 && !from.full_range && to.matrix == AVCOL_SPC_RGB &&
           !(target->flags & AV_PIX_FMT_FLAG_PLANAR) && target->comp[0].depth == 8;
}

static void give_limited_palette(AVFrame *gray, uint32_t palette[AVPALETTE_COUNT])
{
    for (int i = 0; i < AVPALETTE_COUNT; i++)
        palette[i] = 0xff000000 | 0x010101U * av_clip_uint8(ROUNDED_DIV((i - 16) * 255, 219));
    gray->format = AV_PIX_FMT_PAL8;
    gray->data[1] = (uint8_t *)palette;
}

int converter_run(Converter *converter, AVFrame *target, const AVFrame *source,
                  const BurnishObserver *observer)
{
    FrameKind from = frame_kind(source);
    FrameKind to = frame_kind(target);
    int status = 0;
    if (frame_kinds_equal(from, to)) {
        status = av_frame_copy(target, source);
    } else {
        // Resampling across rows would blend the fields of an interlaced frame.
        const bool by_field = frame_field_order(source) != AV_FIELD_PROGRESSIVE &&
                              source->height % 4 == 0 && target->height % 4 == 0;
        const int parts = by_field ? 2 : 1;
        from.height /= parts;
        to.height /= parts;
        const bool has_palette = needs_own_palette(from, to);
        if (has_palette)
            from = (FrameKind){AV_PIX_FMT_PAL8, from.width, from.height, AVCOL_SPC_RGB, true};
        status = prepare(converter, from, to);
        for (int part = 0; part < parts && status >= 0; part++) {
            AVFrame source_rows;
            AVFrame target_rows;
            view_rows(&source_rows, source, part, parts);
            view_rows(&target_rows, target, part, parts);
            uint32_t palette[AVPALETTE_COUNT];
            if (has_palette)
                give_limited_palette(&source_rows, palette);
            status = sws_scale_frame(converter->scaler, &target_rows, &source_rows);
        }
    }
    if (status >= 0)
        return 0;
    return report_error(observer, status, "cannot convert %dx%d %s to %dx%d %s: %s", source->width,
                        source->height, av_get_pix_fmt_name(source->format), target->width,
                        target->height, av_get_pix_fmt_name(target->format), av_err2str(status));
}

void converter_uninit(Converter *converter)
{
    sws_freeContext(converter->scaler);
    converter->scaler = NULL;
}
