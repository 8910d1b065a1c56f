#include "decoder.h"

#include "engine/engine.h"
#include "ffmpeg_compat.h"
#include "records/dv.h"
#include "records/photo_tags.h"
#include "records/side_data.h"

#include <libavutil/avstring.h>
#include <libavutil/cpu.h>

enum {
    MOST_THREADS = 28,
    LARGE_PIXELS = 10000000,
    MOST_TRIED = 16,
    LEAP_US = AV_TIME_BASE / 4, // a frame this much later than expected may have a wrong time
};

static int note_failure(Decoder *decoder, int status)
{
    if (status < 0)
        atomic_store(&decoder->failure, status);
    return status;
}

static int allocate(void *opaque, AVFrame *frame, int width, int height)
{
    Decoder *decoder = opaque;
    const DecoderParams *params = &decoder->params;
    return note_failure(decoder, params->allocate(params->opaque, frame, width, height));
}

static int get_buffer(AVCodecContext *codec, AVFrame *frame, int flags)
{
    Decoder *decoder = codec->opaque;
    const Demuxer *demuxer = decoder->demuxer;
    int status = atomic_load(&decoder->failure);
    if (status >= 0)
        status = check_frame_size(demuxer->name, codec->width, codec->height, demuxer->observer);
    if (status < 0)
        return note_failure(decoder, status);
    return decoder_buffer_get(codec, frame, flags, decoder->params.allocate ? allocate : NULL,
                              decoder);
}

bool decoder_note_error(const AVCodecContext *codec)
{
    Decoder *decoder = codec->get_buffer2 == get_buffer ? codec->opaque : NULL;
    if (decoder)
        atomic_store(&decoder->complained, true);
    return !decoder || !decoder->is_joining;
}

// With threads, a complaint may be laid at a neighbour of the frame that it is about.
int64_t decoder_damage(const Decoder *decoder)
{
    return FFMAX(decoder->flagged, decoder->complained_of);
}

static bool has_alpha_beside(const AVStream *stream)
{
    const enum AVCodecID id = stream->codecpar->codec_id;
    return (id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9) &&
           av_dict_get(stream->metadata, "alpha_mode", NULL, 0);
}

static const AVCodec *find_decoder(const AVStream *stream)
{
    const enum AVCodecID id = stream->codecpar->codec_id;
    const AVCodec *type = NULL;
    // FFmpeg's own decoders pass over WebM's alpha.
    if (has_alpha_beside(stream))
        type = avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
    return type ? type : avcodec_find_decoder(id);
}

// Frame threads often wait for each other's pictures, so FFmpeg's one a core leaves cores idle.
// Each holds frames, so large pictures keep FFmpeg's number.
static int default_threads(const AVCodecParameters *video)
{
    const bool is_large = (int64_t)video->width * video->height > LARGE_PIXELS;
    return is_large ? 0 : FFMIN(2 * av_cpu_count(), MOST_THREADS);
}

static enum AVPixelFormat get_format(AVCodecContext *codec, const enum AVPixelFormat *offered)
{
    return hardware_choose_format(&((Decoder *)codec->opaque)->hardware, codec, offered);
}

static int open_codec(Decoder *decoder)
{
    const Demuxer *demuxer = decoder->demuxer;
    const DecoderParams *params = &decoder->params;
    const AVStream *stream = demuxer->video;
    AVBufferRef *device = decoder->hardware.device;
    const AVCodec *type = device ? decoder->hardware.decoder : find_decoder(stream);
    if (!type)
        return report_error(demuxer->observer, AVERROR_DECODER_NOT_FOUND,
                            "%s: this FFmpeg has no decoder for its video (%s)", demuxer->name,
                            avcodec_get_name(stream->codecpar->codec_id));
    AVCodecContext *codec = decoder->codec = avcodec_alloc_context3(type);
    if (!codec || avcodec_parameters_to_context(codec, stream->codecpar) < 0 ||
        (device && !(codec->hw_device_ctx = av_buffer_ref(device))))
        return report_no_memory(demuxer->observer);
    codec->pkt_timebase = stream->time_base;
    codec->thread_count = params->threads ? params->threads : default_threads(stream->codecpar);
    if (device) {
        codec->thread_count = 1;
        codec->get_format = get_format;
    }
    if (demuxer->is_still || params->is_prompt)
        codec->thread_type = FF_THREAD_SLICE;
    // Where no frame leans on another, a live one is better skipped than patched up.
    if (demuxer->is_live && demuxer_is_intra_only(demuxer))
        codec->err_recognition |= AV_EF_EXPLODE;
    codec->flags |= AV_CODEC_FLAG_UNALIGNED; // or a crop on the left is rounded down
    codec->opaque = decoder;
    codec->get_buffer2 = get_buffer;
    decoder_allow_threaded_buffers(codec);
    const int status = avcodec_open2(codec, type, NULL);
    if (status < 0)
        return report_error(demuxer->observer, status, "%s: cannot start the %s decoder: %s",
                            demuxer->name, type->name, av_err2str(status));
    return 0;
}

int decoder_open(Decoder *decoder, const Demuxer *demuxer, const DecoderParams *params)
{
    *decoder = (Decoder){
        .demuxer = demuxer,
        .params = *params,
        .last_pts = AV_NOPTS_VALUE,
        .next_pts = av_rescale_q(demuxer->origin_us - demuxer->skipped_us, AV_TIME_BASE_Q,
                                 demuxer->video->time_base),
    };
    // No hardware decodes alpha.
    const bool tries_hardware =
        params->hardware && !demuxer->pictures.count && !has_alpha_beside(demuxer->video);
    const int status = tries_hardware ? hardware_open(&decoder->hardware, params->hardware, demuxer,
                                                      params->pool->device)
                                      : 0;
    return status < 0 ? status : open_codec(decoder);
}

void decoder_close(Decoder *decoder)
{
    avcodec_free_context(&decoder->codec);
    hardware_close(&decoder->hardware);
    packet_queue_free(&decoder->tried);
    packet_queue_free(&decoder->tagged);
    av_frame_free(&decoder->ahead);
}

static void flush(Decoder *decoder)
{
    avcodec_flush_buffers(decoder->codec);
    packet_queue_free(&decoder->tried);
    packet_queue_free(&decoder->tagged);
    av_frame_free(&decoder->ahead);
    decoder->last_pts = AV_NOPTS_VALUE;
}

void decoder_restart(Decoder *decoder)
{
    flush(decoder);
    // H.264 would hold back, as doubtful, the frames of an open group at the very end.
    decoder->codec->flags |= AV_CODEC_FLAG_OUTPUT_CORRUPT;
}

void decoder_rejoin(Decoder *decoder)
{
    decoder->is_joining = true;
    flush(decoder);
}

void decoder_forget_damage(Decoder *decoder)
{
    decoder->flagged = 0;
    decoder->complained_of = 0;
    decoder->complained = false;
}

// Counts damage, and gives 1 for it.
static int check_codec(Decoder *decoder, int status)
{
    const int failure = atomic_load(&decoder->failure);
    if (failure < 0)
        return failure;
    if (status == AVERROR(ENOMEM))
        return report_no_memory(decoder->demuxer->observer);
    if (status >= 0 || status == AVERROR(EAGAIN) || status == AVERROR_EOF)
        return FFMIN(status, 0);
    decoder->flagged++;
    return 1;
}

static bool is_dv(const Decoder *decoder)
{
    return decoder->codec->codec_id == AV_CODEC_ID_DVVIDEO;
}

// The hardware's codec has one thread, or no software behind it at all.
static int start_again_in_software(Decoder *decoder)
{
    avcodec_free_context(&decoder->codec);
    hardware_close(&decoder->hardware);
    decoder_forget_damage(decoder);
    int status = open_codec(decoder);
    for (; status >= 0 && decoder->tried.count; packet_queue_drop(&decoder->tried, 1))
        status = check_codec(
            decoder, avcodec_send_packet(decoder->codec, packet_queue_first(&decoder->tried)));
    return status;
}

// The hardware answers when the codec has seen a picture's header.
static int try_hardware(Decoder *decoder, const AVPacket *packet)
{
    Hardware *hardware = &decoder->hardware;
    if (decoder->tried.count == MOST_TRIED)
        packet_queue_drop(&decoder->tried, 1);
    int status = packet_queue_add(&decoder->tried, packet, decoder->demuxer->observer);
    if (status < 0)
        return status;
    status = hardware_try_packet(decoder->codec, packet);
    if (hardware->was_asked && !hardware->is_in_use)
        return start_again_in_software(decoder);
    if (hardware->was_asked)
        packet_queue_free(&decoder->tried);
    return check_codec(decoder, status);
}

int decoder_send(Decoder *decoder, const AVPacket *packet)
{
    // An empty packet, which repeats the last frame in AVI, would end the decoder's stream.
    if (packet && !packet->size)
        return 0;
    const Demuxer *demuxer = decoder->demuxer;
    if (packet && packet->pts != AV_NOPTS_VALUE && (demuxer->pictures.count || is_dv(decoder))) {
        const int status = packet_queue_add(&decoder->tagged, packet, demuxer->observer);
        if (status < 0)
            return status;
    }
    const int64_t start = clock_ns();
    const int status = packet && decoder->hardware.device && !decoder->hardware.was_asked
                           ? try_hardware(decoder, packet)
                           : check_codec(decoder, avcodec_send_packet(decoder->codec, packet));
    report_span(demuxer->observer, BURNISH_WORK_DECODE, start);
    return FFMIN(status, 0);
}

static void settle_time(Decoder *decoder, AVFrame *frame)
{
    const Demuxer *demuxer = decoder->demuxer;
    frame->time_base = demuxer->video->time_base;
    if (FRAME_DURATION(frame) <= 0)
        FRAME_DURATION(frame) =
            FFMAX(1, av_rescale_q(1, av_inv_q(demuxer->frame_rate), frame->time_base));
    if (frame->pts == AV_NOPTS_VALUE)
        frame->pts = decoder->next_pts;
    if (decoder->last_pts != AV_NOPTS_VALUE && frame->pts <= decoder->last_pts)
        frame->pts = av_sat_add64(decoder->last_pts, 1);
    decoder->last_pts = frame->pts;
    decoder->next_pts = av_sat_add64(frame->pts, FRAME_DURATION(frame));
}

static void settle_fields(const Decoder *decoder, AVFrame *frame)
{
    static const enum AVFieldOrder forced[] = {
        [BURNISH_FIELDS_PROGRESSIVE] = AV_FIELD_PROGRESSIVE,
        [BURNISH_FIELDS_TOP_FIRST] = AV_FIELD_TT,
        [BURNISH_FIELDS_BOTTOM_FIRST] = AV_FIELD_BB,
    };
    const AVCodecParameters *stream = decoder->demuxer->video->codecpar;
    // These codecs flag each frame; the others often leave it to the container.
    const bool container_knows =
        stream->field_order > AV_FIELD_PROGRESSIVE &&
        !av_match_name(avcodec_get_name(stream->codec_id), "h264,mpeg2video,mpeg4,vc1");
    if (decoder->params.fields != BURNISH_FIELDS_AUTO)
        frame_set_field_order(frame, forced[decoder->params.fields]);
    else if (container_knows && frame_field_order(frame) == AV_FIELD_PROGRESSIVE)
        frame_set_field_order(frame, stream->field_order);
}

// Adds what libavcodec leaves unread in the frame's own packet.
static int read_packet_tags(Decoder *decoder, AVFrame *frame)
{
    const Demuxer *demuxer = decoder->demuxer;
    int status = 0;
    for (const AVPacket *packet = NULL;
         status >= 0 && (packet = packet_queue_first(&decoder->tagged)) &&
         packet->pts <= frame->pts;
         packet_queue_drop(&decoder->tagged, 1)) {
        if (packet->pts == frame->pts && is_dv(decoder))
            status = dv_read_tags(packet, demuxer->frame_rate, &frame->metadata);
        else if (packet->pts == frame->pts)
            status = photo_tags_attach(frame, packet, demuxer->name, demuxer->observer);
    }
    return status;
}

static int decode(Decoder *decoder, AVFrame *frame)
{
    const Demuxer *demuxer = decoder->demuxer;
    const int64_t start = clock_ns();
    int status = 1;
    while (status > 0)
        status = check_codec(decoder, avcodec_receive_frame(decoder->codec, frame));
    if (status < 0)
        return status;
    report_span(demuxer->observer, BURNISH_WORK_DECODE, start);
    if (frame->hw_frames_ctx)
        status = hardware_download(&decoder->hardware, frame,
                                   decoder->params.may_interleave ? NULL : decoder->params.pool);
    if (status < 0)
        return status;
    if (decoder->is_joining && frame->pict_type != AV_PICTURE_TYPE_B) {
        decoder_forget_damage(decoder);
        decoder->is_joining = false;
    }
    decoder->flagged += frame->decode_error_flags || (frame->flags & AV_FRAME_FLAG_CORRUPT);
    decoder->complained_of += atomic_exchange(&decoder->complained, false);
    frame->pts = frame->best_effort_timestamp;
    frame->sample_aspect_ratio =
        av_guess_sample_aspect_ratio(demuxer->format, demuxer->video, frame);
    frame_retag_range(frame);
    settle_fields(decoder, frame);
    if (side_data_to_frame(frame, demuxer->video) < 0 || read_packet_tags(decoder, frame) < 0)
        return report_no_memory(demuxer->observer);
    return 0;
}

static bool leaps(const Decoder *decoder, const AVFrame *frame)
{
    const AVRational base = decoder->demuxer->video->time_base;
    return decoder->last_pts != AV_NOPTS_VALUE && frame->pts != AV_NOPTS_VALUE &&
           to_microseconds(frame->pts, base) - to_microseconds(decoder->next_pts, base) > LEAP_US;
}

// One time that is too late would crowd all the frames up to it. The next frame tells it from a
// true pause.
static int check_leap(Decoder *decoder, AVFrame *frame)
{
    decoder->ahead = av_frame_alloc();
    if (!decoder->ahead)
        return report_no_memory(decoder->demuxer->observer);
    const int status = decode(decoder, decoder->ahead);
    if (status == AVERROR(EAGAIN))
        av_frame_move_ref(decoder->ahead, frame);
    else if (status < 0)
        av_frame_free(&decoder->ahead);
    else if (decoder->ahead->pts > decoder->last_pts && decoder->ahead->pts < frame->pts)
        frame->pts = FFMIN(decoder->next_pts, decoder->ahead->pts - 1);
    return status == AVERROR_EOF ? 0 : status;
}

int decoder_receive(Decoder *decoder, AVFrame *frame)
{
    int status = 0;
    if (decoder->ahead)
        av_frame_move_ref(frame, decoder->ahead);
    else
        status = decode(decoder, frame);
    av_frame_free(&decoder->ahead);
    if (status >= 0 && !decoder->params.is_prompt && leaps(decoder, frame))
        status = check_leap(decoder, frame);
    if (status >= 0)
        settle_time(decoder, frame);
    return status;
}
