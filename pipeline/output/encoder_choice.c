#include "encoder_choice.h"

#include "container.h"
#include "ffmpeg_compat.h"
#include "files/file_list.h"
#include "layout.h"
#include "records/tiff.h"
#include "upload.h"

#include <libavutil/avstring.h>
#include <libavutil/mastering_display_metadata.h>
#include <libswscale/swscale.h>

enum {
    BLOCK_SAMPLES = 8 * 8
};

static bool is_hdr(const AVFrame *frame)
{
    return frame->color_trc == AVCOL_TRC_SMPTE2084 || frame->color_trc == AVCOL_TRC_ARIB_STD_B67;
}

// x265 cannot mark whole frames as interlaced, and x264 goes up to 10 bits.
static bool needs_x264(const AVFrame *frame)
{
    return frame_field_order(frame) != AV_FIELD_PROGRESSIVE && !is_hdr(frame) &&
           av_pix_fmt_desc_get(frame->format)->comp[0].depth <= 10;
}

const AVCodec *default_encoder(const AVOutputFormat *container, const BurnishOutputParams *params,
                               const AVFrame *frame)
{
    const bool is_deep = av_pix_fmt_desc_get(frame->format)->comp[0].depth > 8 || is_hdr(frame);
    const char *preferred = NULL;
    if (av_match_name(container->name, "webm"))
        preferred = "libvpx-vp9";
    else if (av_match_name(container->name, "mp4,mov,matroska,mpegts,nut"))
        preferred = is_deep && !needs_x264(frame) ? "libx265" : "libx264";
    else if (av_match_name(container->name, "avi,flv,ipod"))
        preferred = "libx264";
    const AVCodec *encoder = avcodec_find_encoder_by_name(preferred);
    if (encoder)
        return encoder;
    // A picture's codec goes by its extension, which -f may give as well.
    char extension[16];
    snprintf(extension, sizeof extension, ".%s", params->format ? params->format : "");
    const char *path = has_picture_extension(extension) ? extension : params->path;
    return avcodec_find_encoder(av_guess_codec(container, NULL, path, NULL, AVMEDIA_TYPE_VIDEO));
}

int find_encoder(const AVCodec **encoder, const char *name, enum AVMediaType type,
                 const BurnishObserver *observer)
{
    const AVCodecDescriptor *codec = avcodec_descriptor_get_by_name(name);
    *encoder = avcodec_find_encoder_by_name(name);
    if (!*encoder && codec)
        *encoder = avcodec_find_encoder(codec->id);
    if (*encoder && (*encoder)->type == type)
        return 0;
    return report_error(observer, AVERROR_ENCODER_NOT_FOUND,
                        "there is no %s encoder '%s'; `ffmpeg -encoders` lists them",
                        av_get_media_type_string(type), name);
}

static int64_t in_units(AVRational value, int units)
{
    return value.den ? av_rescale(value.num, units, value.den) : 0;
}

// FFmpeg 5.1's wrapper does not pass HDR metadata on by itself.
static void describe_hdr_to_x265(char *text, size_t size, const AVFrame *frame)
{
    const AVFrameSideData *side =
        av_frame_get_side_data(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA);
    const AVMasteringDisplayMetadata *display = side ? (const void *)side->data : NULL;
    if (display && display->has_primaries && display->has_luminance) {
        const AVRational *points[] = {display->display_primaries[1], display->display_primaries[2],
                                      display->display_primaries[0], display->white_point};
        static const char *const names[] = {"G", "B", "R", "WP"};
        av_strlcat(text, ":master-display=", size);
        for (int i = 0; i < 4; i++)
            av_strlcatf(text, size, "%s(%" PRId64 ",%" PRId64 ")", names[i],
                        in_units(points[i][0], 50000), in_units(points[i][1], 50000));
        av_strlcatf(text, size, "L(%" PRId64 ",%" PRId64 ")",
                    in_units(display->max_luminance, 10000),
                    in_units(display->min_luminance, 10000));
    }
    side = av_frame_get_side_data(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL);
    const AVContentLightMetadata *light = side ? (const void *)side->data : NULL;
    if (light)
        av_strlcatf(text, size, ":max-cll=%u,%u", light->MaxCLL, light->MaxFALL);
}

static int add_x265_parameters(AVDictionary **options, const Encoder *encoder, const AVFrame *frame)
{
    char ours[512] = "log-level=error";
    // Its header would list its settings, threads included.
    if (encoder->is_part)
        av_strlcat(ours, ":info=0", sizeof ours);
    if (encoder->threads)
        av_strlcatf(ours, sizeof ours, ":pools=%d:frame-threads=0", encoder->threads);
    describe_hdr_to_x265(ours, sizeof ours, frame);
    const AVDictionaryEntry *theirs = av_dict_get(*options, "x265-params", NULL, 0);
    char *joined = av_asprintf("%s%s%s", ours, theirs ? ":" : "", theirs ? theirs->value : "");
    return joined ? av_dict_set(options, "x265-params", joined, AV_DICT_DONT_STRDUP_VAL)
                  : AVERROR(ENOMEM);
}

static bool has_rate(const AVDictionary *options)
{
    static const char *const names[] = {"b", "crf", "qp", "cq", "global_quality", "lossless"};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(names); i++)
        if (av_dict_get(options, names[i], NULL, 0))
            return true;
    return false;
}

int add_default_options(AVDictionary **options, const Encoder *encoder, const AVFrame *frame)
{
    const struct {
        const char *encoders;
        const char *always;
        const char *quality; // unless the user has set a rate or quality
    } defaults[] = {
        {"libx264,libx264rgb", "", "crf=14"},
        {"libx265", "", "crf=13"},
        {"h264_nvenc,hevc_nvenc,av1_nvenc", "", "cq=15,b=0"},
        {"h264_vaapi,hevc_vaapi,h264_qsv,hevc_qsv", "", "global_quality=15,b=0"},
        {"libvpx-vp9", "row-mt=1,cpu-used=3", "crf=12,b=0"},
        {"mjpeg", "huffman=default", "flags=+qscale,global_quality=118,qmin=1"},
        {"mpeg1video,mpeg2video,mpeg4,msmpeg4,msmpeg4v2,wmv1,wmv2,flv", "",
         "flags=+qscale,global_quality=236"},
        {"libtheora", "", "flags=+qscale,global_quality=1180"},
        {"libwebp,libwebp_anim", "",
         frame_matrix(frame) == AVCOL_SPC_RGB ? "lossless=1" : "quality=95"},
        {"jpeg2000", "", "pred=dwt53"}, // the lossless wavelet
    };
    const bool sets_quality = !has_rate(*options);
    const char *name = encoder->type->name;
    int status = strcmp(name, "libx265") ? 0 : add_x265_parameters(options, encoder, frame);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(defaults) && status >= 0; i++) {
        if (!av_match_name(name, defaults[i].encoders))
            continue;
        status =
            av_dict_parse_string(options, defaults[i].always, "=", ",", AV_DICT_DONT_OVERWRITE);
        if (status >= 0 && sets_quality)
            status = av_dict_parse_string(options, defaults[i].quality, "=", ",",
                                          AV_DICT_DONT_OVERWRITE);
    }
    return status;
}

int set_default_matrix(AVCodecContext *codec, const AVDictionary *options, const AVFrame *frame)
{
    // The way back to RGB triples the error, which JPEG's finest usual steps leave no room for.
    if (codec->codec_id != AV_CODEC_ID_MJPEG || has_rate(options) ||
        frame_matrix(frame) != AVCOL_SPC_RGB)
        return 0;
    const uint16_t steps_of_two = 16;
    codec->intra_matrix = av_malloc(BLOCK_SAMPLES * sizeof *codec->intra_matrix);
    for (int i = 0; codec->intra_matrix && i < BLOCK_SAMPLES; i++)
        codec->intra_matrix[i] = steps_of_two;
    return codec->intra_matrix ? 0 : AVERROR(ENOMEM);
}

static bool is_rgb(enum AVPixelFormat format)
{
    return av_pix_fmt_desc_get(format)->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL);
}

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
        return is_rgb(planar) || has_alpha || is_odd ? yuv : planar;
    }
    if (encoder->id == AV_CODEC_ID_RAWVIDEO)
        return container_raw_format(container, format);
    if (upload_is_needed(encoder))
        return is_deep && encoder->id != AV_CODEC_ID_H264 ? AV_PIX_FMT_P010 : AV_PIX_FMT_NV12;
    if (encoder_is_for_delivery(encoder) && is_rgb(format)) {
        const enum AVPixelFormat shallow = has_alpha ? AV_PIX_FMT_YUVA420P : AV_PIX_FMT_YUV420P;
        format = is_deep ? AV_PIX_FMT_YUV420P10 : shallow;
    }
    if (encoder->id == AV_CODEC_ID_GIF)
        return AV_PIX_FMT_RGB32; // on its way to a palette
    // Picture formats but these two say nothing, or the wrong thing, of YUV's matrix and range.
    if (container_is_picture(container) && !has_fixed_colour(encoder) &&
        !stays_tiff(encoder, frame) && !is_rgb(format) && about->nb_components >= 3)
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
    if (is_rgb(target->format)) {
        target->colorspace = AVCOL_SPC_RGB;
        target->color_range = AVCOL_RANGE_JPEG;
    } else if (has_fixed_colour(encoder)) {
        target->colorspace = AVCOL_SPC_BT470BG;
        target->color_range =
            encoder->id == AV_CODEC_ID_MJPEG ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    } else if (is_rgb(frame->format) && !is_plain_gray) {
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
    if (is_rgb(target->format) || av_pix_fmt_desc_get(target->format)->nb_components < 3 ||
        (is_lossless && !is_rgb(frame->format)))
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
        !is_rgb(target->format) && av_pix_fmt_desc_get(target->format)->nb_components <= 2;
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
