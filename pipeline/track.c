#include "track.h"

#include "encoder_choice.h"
#include "ffmpeg_compat.h"
#include "report.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>

int copy_tags(AVDictionary **target, const AVDictionary *source)
{
    const char *stale = "encoder,duration,major_brand,minor_version,compatible_brands,BPS,"
                        "NUMBER_OF_BYTES,NUMBER_OF_FRAMES";
    const AVDictionaryEntry *tag = NULL;
    while ((tag = av_dict_get(source, "", tag, AV_DICT_IGNORE_SUFFIX)))
        if (!av_match_name(tag->key, stale) && av_dict_set(target, tag->key, tag->value, 0) < 0)
            return AVERROR(ENOMEM);
    return 0;
}

AVStream *add_stream_like(AVFormatContext *output, const AVStream *model)
{
    AVStream *stream = avformat_new_stream(output, NULL);
    if (!stream || copy_tags(&stream->metadata, model->metadata) < 0)
        return NULL;
    stream->disposition = model->disposition;
    return stream;
}

static AVStream *add_copy(AVFormatContext *output, const AVStream *input)
{
    AVStream *stream = add_stream_like(output, input);
    if (!stream || avcodec_parameters_copy(stream->codecpar, input->codecpar) < 0)
        return NULL;
    stream->codecpar->codec_tag = 0; // each container has its own
    stream->time_base = input->time_base;
    stream->avg_frame_rate = input->avg_frame_rate;
    stream->sample_aspect_ratio = input->sample_aspect_ratio;
    int count = 0;
    const AVPacketSideData *entries = stream_side_data(input, &count);
    for (int i = 0; i < count; i++)
        if (stream_set_side_data(stream, entries[i].type, entries[i].data, entries[i].size) < 0)
            return NULL;
    return stream;
}

// Matroska keeps cover art as an attached file; its muxer would make it a video track.
static int attach_cover(AVFormatContext *output, const AVStream *input)
{
    const AVPacket *picture = &input->attached_pic;
    const bool is_png = input->codecpar->codec_id == AV_CODEC_ID_PNG;
    AVStream *stream = add_stream_like(output, input);
    uint8_t *data =
        stream ? av_mallocz((size_t)picture->size + AV_INPUT_BUFFER_PADDING_SIZE) : NULL;
    if (!data)
        return AVERROR(ENOMEM);
    stream->disposition = 0;
    stream->codecpar->codec_type = AVMEDIA_TYPE_ATTACHMENT;
    stream->codecpar->codec_id = input->codecpar->codec_id;
    stream->codecpar->extradata = memcpy(data, picture->data, (size_t)picture->size);
    stream->codecpar->extradata_size = picture->size;
    return av_dict_set(&stream->metadata, "filename", is_png ? "cover.png" : "cover.jpg",
                       AV_DICT_DONT_OVERWRITE);
}

static bool is_cover(const AVStream *stream)
{
    return stream->disposition & AV_DISPOSITION_ATTACHED_PIC;
}

static bool can_copy(const AVOutputFormat *container, const AVStream *input)
{
    const AVCodecParameters *codec = input->codecpar;
    if (is_cover(input))
        return av_match_name(container->name, "mp4,mov,ipod");
    if (codec->codec_type == AVMEDIA_TYPE_ATTACHMENT)
        return av_match_name(container->name, "matroska");
    if (codec->codec_type == AVMEDIA_TYPE_VIDEO && container->audio_codec == AV_CODEC_ID_NONE)
        return false;
    return codec->codec_type != AVMEDIA_TYPE_DATA && codec->codec_id != AV_CODEC_ID_NONE &&
           container_holds(container, codec->codec_id);
}

// Muxers rebuild these from the timecode tag and the chapters.
static bool is_rebuilt(const AVStream *input)
{
    return input->codecpar->codec_type == AVMEDIA_TYPE_DATA &&
           (input->codecpar->codec_tag == MKTAG('t', 'm', 'c', 'd') ||
            input->codecpar->codec_tag == MKTAG('t', 'e', 'x', 't'));
}

int track_open(Track *track, AVFormatContext *output, const AVStream *input,
               const BurnishOutputParams *params, const BurnishObserver *observer)
{
    const AVOutputFormat *container = output->oformat;
    const enum AVMediaType type = input->codecpar->codec_type;
    const bool is_sound = type == AVMEDIA_TYPE_AUDIO;
    const bool is_subtitle = type == AVMEDIA_TYPE_SUBTITLE;
    *track = (Track){.last_dts = AV_NOPTS_VALUE};
    if ((is_sound && params->no_audio) || (is_subtitle && params->no_subtitles) ||
        is_rebuilt(input) || av_match_name(container->name, "null"))
        return 0;
    if (is_cover(input) && av_match_name(container->name, "matroska"))
        return attach_cover(output, input) < 0 ? report_no_memory(observer) : 0;
    if (can_copy(container, input)) {
        track->stream = add_copy(output, input);
        return track->stream ? 0 : report_no_memory(observer);
    }
    const char *codec = avcodec_get_name(input->codecpar->codec_id);
    if ((is_sound || is_subtitle) && container->audio_codec != AV_CODEC_ID_NONE)
        return report_error(observer, AVERROR(EINVAL),
                            "%s cannot hold stream %d (%s); choose the input's format, or leave "
                            "it out with %s",
                            params->path, input->index, codec, is_sound ? "-an" : "-sn");
    const char *kind = av_get_media_type_string(type);
    report_warning(observer, "the %s format cannot hold stream %d (%s, %s); it is left out",
                   container->name, input->index, kind ? kind : "unknown", codec);
    return 0;
}

int track_write(Track *track, AVPacket *packet, PacketWriter *write, void *opaque)
{
    if (!track->stream)
        return 0;
    av_packet_rescale_ts(packet, packet->time_base, track->stream->time_base);
    packet->time_base = track->stream->time_base;
    // One packet out of order would make the muxer give up the whole file.
    if (packet->dts != AV_NOPTS_VALUE && track->last_dts != AV_NOPTS_VALUE &&
        packet->dts <= track->last_dts) {
        packet->dts = av_sat_add64(track->last_dts, 1);
        packet->pts = FFMAX(packet->pts, packet->dts);
    }
    if (packet->dts != AV_NOPTS_VALUE)
        track->last_dts = packet->dts;
    packet->pos = -1;
    return write(opaque, packet, track->stream);
}
