// Subtitles are decoded and encoded again: text as text, and pictures as pictures.
#include "container.h"
#include "transcoder.h"

#include <libavutil/mem.h>

enum {
    MAX_ENCODED_BYTES = 1 << 20,
    LAST_CUE_MS = 5000, // for one that nothing ends
};

// Some formats end a cue only with the next, so each waits for that.
typedef struct Subtitles {
    Transcoder base;
    AVSubtitle waiting;
    uint8_t encoded[MAX_ENCODED_BYTES];
} Subtitles;

static int encode(Subtitles *subtitles, const AVSubtitle *cue, PacketWriter *write, void *opaque)
{
    Transcoder *base = &subtitles->base;
    const int size =
        avcodec_encode_subtitle(base->encoder, subtitles->encoded, MAX_ENCODED_BYTES, cue);
    if (size <= 0)
        return transcoder_pass_damage(base, size);
    AVPacket *packet = av_packet_alloc();
    if (!packet || av_new_packet(packet, size) < 0) {
        av_packet_free(&packet);
        return report_no_memory(base->input->observer);
    }
    memcpy(packet->data, subtitles->encoded, (size_t)size);
    packet->time_base = AV_TIME_BASE_Q;
    packet->pts = packet->dts = cue->pts;
    packet->duration = 1000LL * cue->end_display_time;
    packet->flags |= AV_PKT_FLAG_KEY;
    const int status = write(opaque, packet);
    av_packet_free(&packet);
    return status;
}

static bool has_end(const AVSubtitle *cue)
{
    return cue->end_display_time > 0 && cue->end_display_time < INT32_MAX;
}

// `next_us` is when the next cue starts, or AV_NOPTS_VALUE.
static int write_waiting(Subtitles *subtitles, int64_t next_us, PacketWriter *write, void *opaque)
{
    AVSubtitle *cue = &subtitles->waiting;
    int status = 0;
    if (cue->num_rects) {
        int64_t length = has_end(cue) ? cue->end_display_time : INT32_MAX;
        if (next_us != AV_NOPTS_VALUE)
            length = av_clip64(av_sat_sub64(next_us, cue->pts) / 1000, 1, length);
        cue->end_display_time = length == INT32_MAX ? LAST_CUE_MS : (uint32_t)length;
        status = encode(subtitles, cue, write, opaque);
        // DVB takes a cue down with an empty one.
        const AVSubtitle blank = {.pts = av_sat_add64(cue->pts, 1000LL * cue->end_display_time)};
        if (status >= 0 && subtitles->base.encoder->codec_id == AV_CODEC_ID_DVB_SUBTITLE)
            status = encode(subtitles, &blank, write, opaque);
    }
    avsubtitle_free(cue);
    return status;
}

static int convert(Transcoder *base, const AVPacket *packet, PacketWriter *write, void *opaque)
{
    Subtitles *subtitles = (Subtitles *)base;
    if (!packet)
        return write_waiting(subtitles, AV_NOPTS_VALUE, write, opaque);
    AVSubtitle cue;
    int got = 0;
    int status = avcodec_decode_subtitle2(base->decoder, &cue, &got, (AVPacket *)packet);
    if (status < 0 || !got)
        return transcoder_pass_damage(base, status);
    // Encoders take a cue that starts at its time.
    const uint32_t delay = cue.start_display_time;
    cue.pts = av_sat_add64(cue.pts == AV_NOPTS_VALUE ? 0 : cue.pts, 1000LL * delay);
    cue.end_display_time -= has_end(&cue) ? FFMIN(delay, cue.end_display_time) : 0;
    cue.start_display_time = 0;
    status = write_waiting(subtitles, cue.pts, write, opaque);
    subtitles->waiting = cue;
    const bool is_text = cue.format != 0;
    if (status >= 0 && is_text && has_end(&cue))
        status = write_waiting(subtitles, AV_NOPTS_VALUE, write, opaque);
    return status;
}

static void uninit(Transcoder *base)
{
    avsubtitle_free(&((Subtitles *)base)->waiting);
}

static const AVCodec *choose_encoder(const AVCodecContext *decoder, const AVOutputFormat *container)
{
    static const enum AVCodecID candidates[] = {AV_CODEC_ID_SUBRIP, AV_CODEC_ID_MOV_TEXT,
                                                AV_CODEC_ID_WEBVTT, AV_CODEC_ID_DVD_SUBTITLE,
                                                AV_CODEC_ID_DVB_SUBTITLE};
    const int kinds = AV_CODEC_PROP_TEXT_SUB | AV_CODEC_PROP_BITMAP_SUB;
    const int kind = avcodec_descriptor_get(decoder->codec_id)->props & kinds;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(candidates); i++)
        if ((avcodec_descriptor_get(candidates[i])->props & kind) &&
            container_takes(container, &(AVCodecParameters){.codec_id = candidates[i]}))
            return avcodec_find_encoder(candidates[i]);
    return NULL;
}

int subtitles_open(Transcoder **transcoder, const Demuxer *input, const AVStream *stream,
                   const AVOutputFormat *container)
{
    int status = transcoder_create(transcoder, sizeof(Subtitles), input, stream);
    Transcoder *base = *transcoder;
    if (status < 0 || !base)
        return status;
    base->convert = convert;
    base->uninit = uninit;
    const AVCodecContext *decoder = base->decoder;
    const AVCodec *type = choose_encoder(decoder, container);
    AVCodecContext *encoder = base->encoder = avcodec_alloc_context3(type);
    const size_t header_size = (size_t)decoder->subtitle_header_size;
    if (!encoder || !(encoder->subtitle_header = av_mallocz(header_size + 1)))
        return report_no_memory(input->observer);
    if (header_size)
        memcpy(encoder->subtitle_header, decoder->subtitle_header, header_size);
    encoder->subtitle_header_size = decoder->subtitle_header_size;
    encoder->time_base = (AVRational){1, 1000};
    encoder->width = decoder->width ? decoder->width : input->video->codecpar->width;
    encoder->height = decoder->height ? decoder->height : input->video->codecpar->height;
    status = type ? avcodec_open2(encoder, type, NULL) : AVERROR_ENCODER_NOT_FOUND;
    if (status < 0)
        transcoder_close(transcoder);
    return status == AVERROR(ENOMEM) ? report_no_memory(input->observer) : 0;
}
