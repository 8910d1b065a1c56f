#include "encoded_shape.h"

#include "container.h"
#include "ffmpeg_compat.h"
#include "layout.h"
#include "records/tiff.h"
#include "upload.h"

#include <libavutil/avstring.h>
#include <libswscale/swscale.h>

bool frame_has_alpha(const AVFrame *frame)
{
    if (frame->format != AV_PIX_FMT_PAL8)
        return av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_ALPHA;
    const uint32_t *palette = (const uint32_t *)frame->data[1];
    for (int i = 0; i < AVPALETTE_COUNT; i++)
        if (palette[i] >> 24 != 0xff)
            return true;
    return false;
}

bool encoder_is_for_delivery(const AVCodec *encoder)
{
    return av_match_name(avcodec_get_name(encoder->id), "h264,hevc,vp8,vp9,av1") &&
           strcmp(encoder->name, "libx264rgb") != 0;
}

static enum AVPixelFormat best_offered(const AVCodec *encoder, enum AVPixelFormat format,
                                       bool has_alpha)
{
    enum AVPixelFormat best = AV_PIX_FMT_NONE;
    for (const enum AVPixelFormat *offered = encoder_pixel_formats(encoder);
         offered && *offered != AV_PIX_FMT_NONE; offered++) {
        if (*offered == format)
            return format;
        // libswscale makes no palettes, and a palette's colours need true RGB.
        if (sws_isSupportedOutput(*offered))
            best =
                av_find_best_pix_fmt_of_2(best, *offered, format_planar(format), has_alpha, NULL);
    }
    return best == AV_PIX_FMT_NONE ? format : best;
}

static const enum AVPixelFormat rgb_formats[2][2] = {{AV_PIX_FMT_RGB24, AV_PIX_FMT_RGBA},
                                                     {AV_PIX_FMT_RGB48, AV_PIX_FMT_RGBA64}};

// These have one matrix and one range, and no tags.
static bool has_fixed_colour(const AVCodec *encoder)
{
    return av_match_name(avcodec_get_name(encoder->id), "mjpeg,webp");
}

bool output_tags_range(const AVCodec *encoder, const AVOutputFormat *container)
{
    return encoder_is_for_delivery(encoder) || has_fixed_colour(encoder) ||
           av_match_name(container->name, "matroska,webm,yuv4mpegpipe,null");
}

static bool output_tags_matrix(const AVCodec *encoder, const AVOutputFormat *container)
{
    return output_tags_range(encoder, container) || container_is_quicktime(container) ||
           av_match_name(avcodec_get_name(encoder->id), "mpeg2video,prores");
}

static bool stays_tiff(const AVCodec *encoder, const AVFrame *frame)
{
    return encoder->id == AV_CODEC_ID_TIFF && is_tiff(bytes_of(frame->opaque_ref));
}

static enum AVPixelFormat nearest_format(const AVCodec *encoder, const AVOutputFormat *container,
                                         const AVFrame *frame)
{
    enum AVPixelFormat format = frame->format;
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
    const bool has_alpha = frame_has_alpha(frame);
    const bool is_deep = about->comp[0].depth > 8;
    if (av_match_name(container->name, "yuv4mpegpipe")) {
        const enum AVPixelFormat yuv = is_deep ? AV_PIX_FMT_YUV444P16 : AV_PIX_FMT_YUV444P;
        const enum AVPixelFormat planar = format_planar(format);
        const bool is_odd = about->log2_chroma_h > about->log2_chroma_w || about->log2_chroma_h > 1;
        return format_is_rgb(planar) || has_alpha || is_odd ? yuv : planar;
    }
    if (encoder->id == AV_CODEC_ID_RAWVIDEO)
        return container_raw_format(container, format);
    if (upload_is_needed(encoder))
        return is_deep && encoder->id != AV_CODEC_ID_H264 ? AV_PIX_FMT_P010 : AV_PIX_FMT_NV12;
    if (encoder_is_for_delivery(encoder) && format_is_rgb(format)) {
        const enum AVPixelFormat shallow = has_alpha ? AV_PIX_FMT_YUVA420P : AV_PIX_FMT_YUV420P;
        format = is_deep ? AV_PIX_FMT_YUV420P10 : shallow;
    }
    if (encoder->id == AV_CODEC_ID_GIF)
        return AV_PIX_FMT_RGB32; // on its way to a palette
    // Picture formats but these two say nothing, or the wrong thing, of YUV's matrix and range.
    if (container_is_picture(container) && !has_fixed_colour(encoder) &&
        !stays_tiff(encoder, frame) && !format_is_rgb(format) && about->nb_components >= 3)
        format = rgb_formats[is_deep][has_alpha];
    return best_offered(encoder, format, has_alpha);
}

static void choose_colour(AVFrame *target, const AVCodec *encoder, const AVFrame *frame)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(target->format);
    // Picture formats have no range tag, and their gray is full.
    const bool is_plain_gray = format->nb_components <= 2 && !encoder_is_for_delivery(encoder) &&
                               encoder->id != AV_CODEC_ID_FFV1 &&
                               encoder->id != AV_CODEC_ID_WRAPPED_AVFRAME;
    if (format_is_rgb(target->format)) {
        target->colorspace = AVCOL_SPC_RGB;
        target->color_range = AVCOL_RANGE_JPEG;
    } else if (has_fixed_colour(encoder)) {
        target->colorspace = AVCOL_SPC_BT470BG;
        target->color_range =
            encoder->id == AV_CODEC_ID_MJPEG ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    } else if (format_is_rgb(frame->format) && !is_plain_gray) {
        target->colorspace =
            frame->color_primaries == AVCOL_PRI_BT2020 ? AVCOL_SPC_BT2020_NCL : AVCOL_SPC_BT709;
        target->color_range = AVCOL_RANGE_MPEG;
    } else if (is_plain_gray || frame_is_full_range(frame)) {
        target->color_range = AVCOL_RANGE_JPEG;
    }
}

// Where the output cannot say what its YUV means, it must mean what players assume. A lossless
// codec is there to keep the samples, so YUV goes into one as it is.
static void assume_untagged(AVFrame *target, const AVCodec *encoder,
                            const AVOutputFormat *container, const AVFrame *frame)
{
    const bool is_lossless = !(avcodec_descriptor_get(encoder->id)->props & AV_CODEC_PROP_LOSSY);
    if (format_is_rgb(target->format) || av_pix_fmt_desc_get(target->format)->nb_components < 3 ||
        (is_lossless && !format_is_rgb(frame->format)))
        return;
    if (!output_tags_range(encoder, container))
        target->color_range = AVCOL_RANGE_MPEG;
    if (!output_tags_matrix(encoder, container))
        target->colorspace = AVCOL_SPC_UNSPECIFIED;
}

// A profile is for gray, RGB or CMYK, and on another model it gives wrong colours or none.
static void drop_unfit_profile(AVFrame *target)
{
    const size_t model_offset = 16;
    const AVFrameSideData *profile = av_frame_get_side_data(target, AV_FRAME_DATA_ICC_PROFILE);
    if (!profile || profile->size < model_offset + 4)
        return;
    const uint8_t *model = profile->data + model_offset;
    const bool is_gray =
        !format_is_rgb(target->format) && av_pix_fmt_desc_get(target->format)->nb_components <= 2;
    if (!memcmp(model, "CMYK", 4) || !memcmp(model, is_gray ? "RGB " : "GRAY", 4))
        av_frame_remove_side_data(target, AV_FRAME_DATA_ICC_PROFILE);
}

void choose_encoded_shape(AVFrame *target, const AVCodec *encoder, const AVOutputFormat *container,
                          enum AVPixelFormat forced, const AVFrame *frame)
{
    target->format = forced != AV_PIX_FMT_NONE ? forced : nearest_format(encoder, container, frame);
    target->width = frame->width;
    target->height = frame->height;
    choose_colour(target, encoder, frame);
    assume_untagged(target, encoder, container, frame);
    drop_unfit_profile(target);
    const enum AVColorRange range = target->color_range;
    frame_retag_range(target);
    if (forced == AV_PIX_FMT_NONE)
        target->color_range = range;

    if (encoder->id == AV_CODEC_ID_H264 || encoder->id == AV_CODEC_ID_HEVC) {
        const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(target->format);
        const int fields = frame_field_order(frame) == AV_FIELD_PROGRESSIVE ? 1 : 2;
        const int least = encoder->id == AV_CODEC_ID_HEVC ? 16 : 1;
        target->width = FFALIGN(FFMAX(frame->width, least), 1 << format->log2_chroma_w);
        target->height = FFALIGN(FFMAX(frame->height, least), fields << format->log2_chroma_h);
    }
}
