#include "encoder_choice.h"

#include "ffmpeg_compat.h"
#include "files/file_list.h"
#include "layout.h"

#include <libavutil/avstring.h>
#include <libavutil/mastering_display_metadata.h>

enum {
    BLOCK_SAMPLES = 8 * 8
};

static bool is_hdr(const AVFrame *frame)
{
    return frame->color_trc == AVCOL_TRC_SMPTE2084 || frame->color_trc == AVCOL_TRC_ARIB_STD_B67;
}

// x265 cannot mark whole frames as interlaced, and x264 goes up to 10 bits.
static bool needs_x264(const AVFrame *frame, int depth)
{
    return frame_field_order(frame) != AV_FIELD_PROGRESSIVE && !is_hdr(frame) && depth <= 10;
}

const AVCodec *default_encoder(const Encoder *encoder, const AVFrame *frame)
{
    const AVOutputFormat *container = encoder->container;
    const BurnishOutputParams *params = encoder->params;
    const enum AVPixelFormat forced = encoder->forced_format;
    const int depth =
        av_pix_fmt_desc_get(forced != AV_PIX_FMT_NONE ? forced : frame->format)->comp[0].depth;
    const bool is_deep = depth > 8 || is_hdr(frame);
    const char *preferred = NULL;
    if (av_match_name(container->name, "webm"))
        preferred = "libvpx-vp9";
    else if (av_match_name(container->name, "mp4,mov,matroska,mpegts,nut"))
        preferred = is_deep && !needs_x264(frame, depth) ? "libx265" : "libx264";
    else if (av_match_name(container->name, "avi,flv,ipod"))
        preferred = "libx264";
    const AVCodec *found = avcodec_find_encoder_by_name(preferred);
    if (found)
        return found;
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
