#include "encoder_choice.h"

#include "ffmpeg_compat.h"
#include "layout.h"

#include <libavutil/avstring.h>
#include <libavutil/mastering_display_metadata.h>

bool container_holds(const AVOutputFormat *container, enum AVCodecID codec)
{
    // These two answer for their default codecs only.
    static const enum AVCodecID transport[] = {
        AV_CODEC_ID_H264,       AV_CODEC_ID_HEVC,         AV_CODEC_ID_MPEG4,
        AV_CODEC_ID_MPEG1VIDEO, AV_CODEC_ID_AAC,          AV_CODEC_ID_AAC_LATM,
        AV_CODEC_ID_MP3,        AV_CODEC_ID_AC3,          AV_CODEC_ID_EAC3,
        AV_CODEC_ID_DTS,        AV_CODEC_ID_OPUS,         AV_CODEC_ID_TRUEHD,
        AV_CODEC_ID_S302M,      AV_CODEC_ID_DVB_SUBTITLE, AV_CODEC_ID_DVB_TELETEXT,
        AV_CODEC_ID_NONE};
    static const enum AVCodecID program[] = {AV_CODEC_ID_AC3,          AV_CODEC_ID_MP3,
                                             AV_CODEC_ID_DTS,          AV_CODEC_ID_PCM_DVD,
                                             AV_CODEC_ID_DVD_SUBTITLE, AV_CODEC_ID_NONE};
    const enum AVCodecID *more = NULL;
    if (av_match_name(container->name, "mpegts"))
        more = transport;
    else if (av_match_name(container->name, "mpeg,vob,dvd"))
        more = program;
    for (; more && *more != AV_CODEC_ID_NONE; more++)
        if (*more == codec)
            return true;
    return avformat_query_codec(container, codec, FF_COMPLIANCE_NORMAL) > 0;
}

static bool is_hdr(const AVFrame *frame)
{
    return frame->color_trc == AVCOL_TRC_SMPTE2084 || frame->color_trc == AVCOL_TRC_ARIB_STD_B67;
}

const AVCodec *default_encoder(const AVOutputFormat *container, const char *path,
                               const AVFrame *frame)
{
    const bool is_deep = av_pix_fmt_desc_get(frame->format)->comp[0].depth > 8 || is_hdr(frame);
    const char *preferred = NULL;
    if (av_match_name(container->name, "webm"))
        preferred = "libvpx-vp9";
    else if (av_match_name(container->name, "mp4,mov,matroska,mpegts,nut"))
        preferred = is_deep ? "libx265" : "libx264";
    else if (av_match_name(container->name, "avi,flv,ipod"))
        preferred = "libx264";
    const AVCodec *encoder = avcodec_find_encoder_by_name(preferred);
    if (encoder)
        return encoder;
    return avcodec_find_encoder(av_guess_codec(container, NULL, path, NULL, AVMEDIA_TYPE_VIDEO));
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

static int add_x265_parameters(AVDictionary **options, const AVFrame *frame)
{
    char ours[512] = "log-level=error";
    describe_hdr_to_x265(ours, sizeof ours, frame);
    const AVDictionaryEntry *theirs = av_dict_get(*options, "x265-params", NULL, 0);
    char *joined = av_asprintf("%s%s%s", ours, theirs ? ":" : "", theirs ? theirs->value : "");
    return joined ? av_dict_set(options, "x265-params", joined, AV_DICT_DONT_STRDUP_VAL)
                  : AVERROR(ENOMEM);
}

int add_default_options(AVDictionary **options, const AVCodec *encoder, const AVFrame *frame)
{
    static const struct {
        const char *encoders;
        const char *always;
        const char *quality; // unless the user has set a rate or quality
    } defaults[] = {
        {"libx264,libx264rgb", "", "crf=14"},
        {"libx265", "", "crf=14"},
        {"libvpx-vp9", "row-mt=1,cpu-used=3", "crf=12,b=0"},
        {"mjpeg", "", "flags=+qscale,global_quality=118,qmin=1"},
        {"mpeg1video,mpeg2video,mpeg4,msmpeg4,msmpeg4v2,wmv1,wmv2,flv", "",
         "flags=+qscale,global_quality=236"},
        {"libtheora", "", "flags=+qscale,global_quality=1180"},
        {"libwebp,libwebp_anim", "", "quality=95"},
    };
    static const char *const rate_options[] = {"b", "crf", "qp", "global_quality", "lossless"};
    bool has_rate = false;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(rate_options); i++)
        has_rate |= av_dict_get(*options, rate_options[i], NULL, 0) != NULL;

    int status = strcmp(encoder->name, "libx265") ? 0 : add_x265_parameters(options, frame);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(defaults) && status >= 0; i++) {
        if (!av_match_name(encoder->name, defaults[i].encoders))
            continue;
        status =
            av_dict_parse_string(options, defaults[i].always, "=", ",", AV_DICT_DONT_OVERWRITE);
        if (status >= 0 && !has_rate)
            status = av_dict_parse_string(options, defaults[i].quality, "=", ",",
                                          AV_DICT_DONT_OVERWRITE);
    }
    return status;
}

static bool is_rgb(enum AVPixelFormat format)
{
    return av_pix_fmt_desc_get(format)->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL);
}

// Players expect YUV 4:2:0 from these, and whole chroma samples.
static bool is_for_delivery(const AVCodec *encoder)
{
    return av_match_name(avcodec_get_name(encoder->id), "h264,hevc,vp8,vp9,av1") &&
           strcmp(encoder->name, "libx264rgb") != 0;
}

static enum AVPixelFormat nearest_format(const AVCodec *encoder, const AVOutputFormat *container,
                                         enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
    const bool has_alpha = about->flags & AV_PIX_FMT_FLAG_ALPHA;
    const bool is_deep = about->comp[0].depth > 8;
    if (av_match_name(container->name, "yuv4mpegpipe")) {
        const enum AVPixelFormat yuv = is_deep ? AV_PIX_FMT_YUV444P16 : AV_PIX_FMT_YUV444P;
        const enum AVPixelFormat planar = format_planar(format);
        const bool is_odd = about->log2_chroma_h > about->log2_chroma_w || about->log2_chroma_h > 1;
        return is_rgb(planar) || has_alpha || is_odd ? yuv : planar;
    }
    if (is_for_delivery(encoder) && is_rgb(format)) {
        const enum AVPixelFormat shallow = has_alpha ? AV_PIX_FMT_YUVA420P : AV_PIX_FMT_YUV420P;
        format = is_deep ? AV_PIX_FMT_YUV420P10 : shallow;
    }
    const enum AVPixelFormat *offered = encoder_pixel_formats(encoder);
    return offered ? avcodec_find_best_pix_fmt_of_list(offered, format, has_alpha, NULL) : format;
}

static void choose_colour(AVFrame *target, const AVCodec *encoder, const AVFrame *frame)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(target->format);
    // Picture formats have no range tag, and their gray is full.
    const bool is_plain_gray = format->nb_components <= 2 && !is_for_delivery(encoder) &&
                               encoder->id != AV_CODEC_ID_FFV1 &&
                               encoder->id != AV_CODEC_ID_WRAPPED_AVFRAME;
    if (is_rgb(target->format)) {
        target->colorspace = AVCOL_SPC_RGB;
        target->color_range = AVCOL_RANGE_JPEG;
    } else if (av_match_name(avcodec_get_name(encoder->id), "mjpeg,webp")) {
        // These have one matrix and one range, and no tags.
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

void choose_encoded_shape(AVFrame *target, const AVCodec *encoder, const AVOutputFormat *container,
                          enum AVPixelFormat forced, const AVFrame *frame)
{
    target->format =
        forced != AV_PIX_FMT_NONE ? forced : nearest_format(encoder, container, frame->format);
    target->width = frame->width;
    target->height = frame->height;
    choose_colour(target, encoder, frame);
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
