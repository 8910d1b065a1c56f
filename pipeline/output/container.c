#include "container.h"

#include "files/file_list.h"
#include "layout.h"

#include <libavcodec/avcodec.h>
#include <libavutil/avstring.h>
#include <string.h>

int container_choose(const AVOutputFormat **container, const BurnishOutputParams *params,
                     const BurnishObserver *observer)
{
    const char *name = params->format;
    if (!name && !strcmp(params->path, "-"))
        name = "yuv4mpegpipe";
    // By the extension alone: FFmpeg reads more into a name with a '%'.
    *container = av_guess_format(name, name ? NULL : extension_of(params->path), NULL);
    if (!*container && name &&
        av_match_name(name, av_guess_format("image2", NULL, NULL)->extensions))
        *container = av_guess_format("image2", NULL, NULL);
    if (!*container && name)
        return report_error(observer, AVERROR_MUXER_NOT_FOUND,
                            "there is no output format '%s'; `ffmpeg -muxers` lists them", name);
    if (!*container)
        return report_error(observer, AVERROR_MUXER_NOT_FOUND,
                            "%s: its extension names no format; try .mkv, or give -f",
                            params->path);
    // image2 would open files by itself, and take '%' in their names as a pattern.
    if (!strcmp((*container)->name, "image2"))
        *container = av_guess_format("image2pipe", NULL, NULL);
    if (((*container)->flags & AVFMT_NOFILE) && strcmp((*container)->name, "null") != 0)
        return report_error(observer, AVERROR(EINVAL),
                            "%s: the %s format writes files of its own, which could replace "
                            "yours; pipe the output into ffmpeg for it",
                            params->path, (*container)->name);
    return 0;
}

bool container_is_picture(const AVOutputFormat *container)
{
    return !strcmp(container->name, "image2pipe");
}

bool container_is_quicktime(const AVOutputFormat *container)
{
    return av_match_name(container->name, "mp4,mov,ipod,3gp,3g2");
}

bool container_holds_parts(const AVOutputFormat *container)
{
    return av_match_name(container->name, "matroska,webm,mp4,mov,ipod,nut,mpegts,avi");
}

static bool container_holds(const AVOutputFormat *container, enum AVCodecID codec)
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
    if (av_match_name(container->name, "mxf"))
        return codec == AV_CODEC_ID_PCM_S16LE || codec == AV_CODEC_ID_PCM_S24LE;
    if (av_match_name(container->name, "ogv,ogg"))
        return av_match_name(avcodec_get_name(codec), "vorbis,opus,flac");
    return avformat_query_codec(container, codec, FF_COMPLIANCE_NORMAL) > 0;
}

bool container_takes(const AVOutputFormat *container, const AVCodecParameters *stream)
{
    // Their tables list codecs that the muxers then refuse, or that players cannot read there.
    static const struct {
        const char *containers, *codecs;
    } refused[] = {
        {"mp4,ipod", "flac,truehd,vorbis,pcm_s16le,pcm_s16be,pcm_s24le,pcm_s24be,pcm_s32le,"
                     "pcm_s32be,pcm_f32le,pcm_f32be,pcm_f64le,pcm_f64be"},
        {"mov", "flac,truehd,opus,vorbis,vp8,vp9,av1"},
        {"avi", "vorbis,opus,flac,aac_latm"},
        {"matroska", "aac_latm,cook,sipr,ra_288,atrac3"},
        {"flv", "pcm_s16le,pcm_s16be,pcm_u8"},
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(refused); i++)
        if (av_match_name(container->name, refused[i].containers) &&
            av_match_name(avcodec_get_name(stream->codec_id), refused[i].codecs))
            return false;
    if (stream->codec_type == AVMEDIA_TYPE_AUDIO && stream->codec_id != AV_CODEC_ID_AAC &&
        container_sound_rate(container) && container_sound_rate(container) != stream->sample_rate)
        return false;
    return stream->codec_id != AV_CODEC_ID_NONE && container_holds(container, stream->codec_id);
}

// These two muxers write any other layout too, into a file that nothing can read.
enum AVPixelFormat container_raw_format(const AVOutputFormat *container, enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
    const bool is_rgb = format_is_rgb(format);
    const bool has_alpha = about->flags & AV_PIX_FMT_FLAG_ALPHA;
    if (av_match_name(container->name, "avi") && is_rgb)
        return has_alpha ? AV_PIX_FMT_BGRA : AV_PIX_FMT_BGR24;
    if (av_match_name(container->name, "avi"))
        return avcodec_pix_fmt_to_codec_tag(format) ? format : format_planar(format);
    if (!av_match_name(container->name, "mov") ||
        av_match_name(about->name, "yuyv422,bgr24,rgba,bgra,abgr,rgb48be,gray16be"))
        return format;
    if (has_alpha)
        return AV_PIX_FMT_ARGB;
    if (!is_rgb)
        return AV_PIX_FMT_UYVY422;
    return about->comp[0].depth > 8 ? AV_PIX_FMT_RGB48BE : AV_PIX_FMT_RGB24;
}

int container_sound_rate(const AVOutputFormat *container)
{
    if (av_match_name(container->name, "mxf,dv"))
        return 48000;
    return av_match_name(container->name, "flv") ? 44100 : 0;
}

bool container_counts_sound(const AVOutputFormat *container, enum AVCodecID codec)
{
    return av_match_name(container->name, "avi,mxf,dv") ||
           (container_is_quicktime(container) &&
            av_strstart(avcodec_get_name(codec), "pcm_", NULL));
}
