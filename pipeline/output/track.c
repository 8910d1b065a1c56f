#include "track.h"

#include "container.h"
#include "encoder_choice.h"
#include "ffmpeg_compat.h"
#include "input/cut.h"
#include "records/adts.h"
#include "sound_encoder.h"
#include "tags.h"

#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/mem.h>

enum {
    LONGEST_RUN_UP_US = 50000,
    SHORTEST_GAP_US = 100000, // that is heard as a loss of sync
};

static AVStream *add_copy(AVFormatContext *output, const AVStream *input)
{
    AVStream *stream = add_stream_like(output, input);
    return stream && describe_copy(stream, input) >= 0 ? stream : NULL;
}

// Newer FFmpeg counts all that an edit list hides as the codec's padding. Those packets are left
// out or hidden again by their times, so a player that skipped as much would skip what is meant.
static void keep_own_padding(AVCodecParameters *codec, const Demuxer *input)
{
    const bool is_opus = codec->codec_id == AV_CODEC_ID_OPUS && codec->extradata_size >= 12;
    if (codec->codec_type == AVMEDIA_TYPE_AUDIO && demuxer_is_format(input, "mov") &&
        av_rescale(codec->initial_padding, AV_TIME_BASE, codec->sample_rate) > LONGEST_RUN_UP_US)
        codec->initial_padding = is_opus ? AV_RL16(codec->extradata + 10) : 0;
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
        return container_is_quicktime(container) && !av_match_name(container->name, "mov") &&
               av_match_name(avcodec_get_name(codec->codec_id), "mjpeg,png,bmp");
    switch (codec->codec_type) {
    case AVMEDIA_TYPE_ATTACHMENT:
        return av_match_name(container->name, "matroska");
    case AVMEDIA_TYPE_DATA: // a camera's telemetry, or a broadcast's
        if (codec->codec_tag == MKTAG('g', 'p', 'm', 'd'))
            return av_match_name(container->name, "mp4,mov");
        return av_match_name(container->name, "mpegts") &&
               av_match_name(avcodec_get_name(codec->codec_id), "klv,timed_id3");
    case AVMEDIA_TYPE_VIDEO:
        return codec->width > 0 && container_takes(container, codec) &&
               av_match_name(container->name, "matroska,webm,mp4,mov,nut,mpegts,avi");
    case AVMEDIA_TYPE_AUDIO:
        return codec->sample_rate > 0 && container_takes(container, codec);
    default:
        return container_takes(container, codec);
    }
}

// Muxers rebuild these from the timecode tag and the chapters.
static bool is_rebuilt(const AVStream *input)
{
    return input->codecpar->codec_type == AVMEDIA_TYPE_DATA &&
           (input->codecpar->codec_tag == MKTAG('t', 'm', 'c', 'd') ||
            input->codecpar->codec_tag == MKTAG('t', 'e', 'x', 't'));
}

static bool is_left_out(const Route *route, const AVStream *input)
{
    const enum AVMediaType type = input->codecpar->codec_type;
    return (type == AVMEDIA_TYPE_AUDIO && route->params->no_audio) ||
           (type == AVMEDIA_TYPE_SUBTITLE && route->params->no_subtitles) || is_rebuilt(input) ||
           av_match_name(route->output->oformat->name, "null");
}

static int open_chosen_sound(Track *track, const AVStream *input)
{
    const Route *route = track->route;
    const BurnishObserver *observer = route->input->observer;
    const char *name = route->params->audio_encoder;
    const AVOutputFormat *container = route->output->oformat;
    const AVCodec *encoder = NULL;
    const bool copies = !strcmp(name, "copy");
    int status = copies ? 0 : find_encoder(&encoder, name, AVMEDIA_TYPE_AUDIO, observer);
    if (status >= 0 && encoder &&
        avformat_query_codec(container, encoder->id, FF_COMPLIANCE_NORMAL) != 0)
        status = sound_open(&track->transcoder, route->input, input, container, encoder);
    if (status < 0 || track->transcoder || (copies && can_copy(container, input)))
        return status;
    return report_error(
        observer, AVERROR(EINVAL), "%s cannot hold stream %d (%s) with -c:a %s; leave -c:a out",
        route->params->path, input->index, avcodec_get_name(input->codecpar->codec_id), name);
}

// Whether a copy could lose its sync, because the container would close a gap or a late start.
static bool needs_silence(const Route *route, const AVStream *input)
{
    const AVOutputFormat *container = route->output->oformat;
    const enum AVCodecID codec = input->codecpar->codec_id;
    if (sound_is_lossless(codec))
        return container_counts_sound(container, codec);
    const int64_t start = sound_forced_start_us(route->input, container);
    return start != AV_NOPTS_VALUE &&
           llabs(FFMAX(demuxer_start_of(route->input, input), 0) - start) > LONGEST_RUN_UP_US;
}

// Leaves the track without one if the stream is best copied, or cannot be converted.
static int open_transcoder(Track *track, const AVStream *input)
{
    const Demuxer *demuxer = track->route->input;
    const AVOutputFormat *container = track->route->output->oformat;
    const AVCodecParameters *codec = input->codecpar;
    if (codec->codec_type == AVMEDIA_TYPE_SUBTITLE && !can_copy(container, input))
        return subtitles_open(&track->transcoder, demuxer, input, container);
    if (codec->codec_type != AVMEDIA_TYPE_AUDIO)
        return 0;
    if (track->route->params->audio_encoder)
        return open_chosen_sound(track, input);
    // Coding lossless sound again costs nothing, and lets a cut fall between any two samples.
    const bool cuts_finer = demuxer->is_cut && sound_is_lossless(codec->codec_id) &&
                            !av_match_name(avcodec_get_name(codec->codec_id), "truehd,mlp");
    if (can_copy(container, input) && !cuts_finer && !demuxer->has_dv_sound &&
        !demuxer_is_microphone(demuxer, input) && !needs_silence(track->route, input))
        return 0;
    return sound_open(&track->transcoder, demuxer, input, container, NULL);
}

static int add_converted(Track *track, const AVStream *input)
{
    const Route *route = track->route;
    const AVCodecContext *encoder = track->transcoder->encoder;
    track->stream = add_stream_like(route->output, input);
    if (!track->stream || avcodec_parameters_from_context(track->stream->codecpar, encoder) < 0)
        return report_no_memory(route->input->observer);
    track->stream->time_base = encoder->time_base;
    if (sound_is_lossless(input->codecpar->codec_id) && !sound_is_lossless(encoder->codec_id) &&
        encoder->codec_type == AVMEDIA_TYPE_AUDIO && !route->params->audio_encoder &&
        !demuxer_is_microphone(route->input, input))
        report_warning(route->input->observer,
                       "%s: the lossless sound of stream %d becomes %s; .mkv keeps it",
                       route->params->path, input->index, avcodec_get_name(encoder->codec_id));
    return 0;
}

int track_open(Track *track, const Route *route, const AVStream *input)
{
    const BurnishObserver *observer = route->input->observer;
    const AVOutputFormat *container = route->output->oformat;
    *track = (Track){.route = route, .last_dts = AV_NOPTS_VALUE};
    if (is_left_out(route, input))
        return 0;
    if (is_cover(input) && av_match_name(container->name, "matroska"))
        return attach_cover(route->output, input) < 0 ? report_no_memory(observer) : 0;
    const int status = open_transcoder(track, input);
    if (status < 0 || track->transcoder)
        return status < 0 ? status : add_converted(track, input);
    if (can_copy(container, input)) {
        track->stream = add_copy(route->output, input);
        if (track->stream)
            keep_own_padding(track->stream->codecpar, route->input);
        return track->stream ? 0 : report_no_memory(observer);
    }
    const char *kind =
        is_cover(input) ? "cover art" : av_get_media_type_string(input->codecpar->codec_type);
    report_warning(observer, "%s cannot hold stream %d (%s, %s); it is left out",
                   route->params->path, input->index, kind ? kind : "unknown",
                   avcodec_get_name(input->codecpar->codec_id));
    return 0;
}

// Players take Opus's delay off its times in Matroska, so it must have been added.
static void allow_for_opus_delay(const Track *track, AVPacket *packet)
{
    const AVCodecParameters *codec = track->stream->codecpar;
    if (MATROSKA_ALLOWS_FOR_OPUS_DELAY || codec->codec_id != AV_CODEC_ID_OPUS ||
        packet->pts == AV_NOPTS_VALUE ||
        !av_match_name(track->route->output->oformat->name, "matroska,webm"))
        return;
    const AVRational sample = {1, 48000};
    packet->pts = packet->dts =
        av_sat_add64(packet->pts, av_rescale_q(codec->initial_padding, sample, packet->time_base));
}

// Gaps in lossy sound cannot be foreseen, and filling them all would mean coding it again.
static void warn_of_gap(Track *track, const AVPacket *packet)
{
    const Route *route = track->route;
    const AVCodecParameters *codec = track->stream->codecpar;
    if (codec->codec_type != AVMEDIA_TYPE_AUDIO || packet->pts == AV_NOPTS_VALUE ||
        track->warned_of_gap || !container_counts_sound(route->output->oformat, codec->codec_id))
        return;
    const int64_t start = packet_start_us(packet);
    track->warned_of_gap =
        track->last_dts != AV_NOPTS_VALUE && av_sat_sub64(start, track->end_us) > SHORTEST_GAP_US;
    if (track->warned_of_gap)
        report_warning(route->input->observer,
                       "%s cannot hold the gap in the sound at %.1f s, and it comes early from "
                       "there; .mkv keeps the gap, and -c:a pcm_s16le fills one of up to a minute",
                       route->params->path, (double)track->end_us / AV_TIME_BASE);
    track->end_us = av_sat_add64(start, to_microseconds(packet->duration, packet->time_base));
}

static int emit(void *opaque, AVPacket *packet)
{
    Track *track = opaque;
    warn_of_gap(track, packet);
    allow_for_opus_delay(track, packet);
    av_packet_rescale_ts(packet, packet->time_base, track->stream->time_base);
    packet->time_base = track->stream->time_base;
    if (packet->dts == AV_NOPTS_VALUE && track->stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO)
        packet->dts = packet->pts != AV_NOPTS_VALUE ? packet->pts : FFMAX(track->last_dts, 0);
    // One packet out of order would make the muxer give up the whole file.
    const bool may_coincide = track->stream->codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE &&
                              !container_is_quicktime(track->route->output->oformat);
    if (packet->dts != AV_NOPTS_VALUE) {
        if (track->last_dts != AV_NOPTS_VALUE)
            packet->dts = FFMAX(packet->dts, av_sat_add64(track->last_dts, !may_coincide));
        packet->pts = FFMAX(packet->pts, packet->dts);
        track->last_dts = packet->dts;
    }
    packet->pos = -1;
    packet->stream_index = track->stream->index;
    return track->route->write(track->route->opaque, packet);
}

// Only an edit list can hide what comes before the start; elsewhere it would be heard. A decoder's
// short run-up stays, unless the start is a cut of ours.
static bool is_before_start(const Track *track, const AVPacket *packet)
{
    const Route *route = track->route;
    if (is_cover(track->stream) || packet->pts == AV_NOPTS_VALUE)
        return false;
    if (route->input->skipped_us && track->last_dts == AV_NOPTS_VALUE &&
        track->stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
        !(packet->flags & AV_PKT_FLAG_KEY))
        return true;
    if (packet->pts >= 0 || container_is_quicktime(route->output->oformat))
        return false;
    return route->input->skipped_us ||
           ((packet->flags & AV_PKT_FLAG_DISCARD) && packet_start_us(packet) < -LONGEST_RUN_UP_US);
}

// A broadcast's AAC states its rate and channels in each packet, and other containers once. From a
// change on, it is encoded again as it began.
static int follow_aac(Track *track, const AVPacket *packet)
{
    const Route *route = track->route;
    const AVCodecParameters *first = track->stream->codecpar;
    const uint32_t settings = adts_settings(packet);
    if (first->codec_id != AV_CODEC_ID_AAC || !settings ||
        !(route->output->oformat->flags & AVFMT_GLOBALHEADER))
        return 0;
    if (!track->adts_settings)
        track->adts_settings = settings;
    if (settings == track->adts_settings)
        return 0;
    report_warning(route->input->observer,
                   "%s: the sound of stream %d changes its rate or channels; from there on it is "
                   "converted to the first",
                   route->input->name, packet->stream_index);
    AVCodecParameters stated = *first; // it owns nothing
    adts_describe(&stated, track->adts_settings);
    AVStream model = {
        .index = packet->stream_index, .codecpar = &stated, .time_base = packet->time_base};
    return sound_open(&track->transcoder, route->input, &model, route->output->oformat,
                      avcodec_find_encoder(AV_CODEC_ID_AAC));
}

// The muxer expects the rest of a stream that began with ADTS headers to have them too.
static int emit_as_adts(void *opaque, AVPacket *packet)
{
    Track *track = opaque;
    if (adts_wrap(packet, track->adts_settings) < 0)
        return report_no_memory(track->route->input->observer);
    return emit(track, packet);
}

int track_write(Track *track, AVPacket *packet)
{
    if (!track->stream)
        return 0;
    const int status = packet && !track->transcoder ? follow_aac(track, packet) : 0;
    if (status < 0)
        return status;
    if (track->transcoder)
        return track->transcoder->convert(track->transcoder, packet,
                                          track->adts_settings ? emit_as_adts : emit, track);
    return !packet || is_before_start(track, packet) ? 0 : emit(track, packet);
}

void track_close(Track *track)
{
    transcoder_close(&track->transcoder);
}
