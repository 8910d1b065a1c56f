// Sound is decoded, resampled to one rate and layout, held to its times, and encoded again.
#include "records/dv.h"
#include "sound_encoder.h"
#include "transcoder.h"

#include <libavutil/audio_fifo.h>
#include <libavutil/avstring.h>
#include <libswresample/swresample.h>

enum {
    PLAIN_FRAME_SAMPLES = BURNISH_SOUND_PIECE, // for codecs that take any number
    // Sound that is further than this from its time is stretched, by one part in STRETCH.
    DRIFT_MS = 15,
    STRETCH = 500,
    // Further than this it has a gap, which becomes silence unless it is long, or an overlap.
    BREAK_MS = 100,
    LONG_GAP_MS = 60000,
    // A microphone's times are exact, but its clock may be far off: its stretch grows with the
    // drift.
    MICROPHONE_BREAK_MS = 30,
    MICROPHONE_CATCH_UP_SECONDS = 3,
};

typedef struct Sound {
    Transcoder base;
    SwrContext *resampler;
    AVAudioFifo *samples; // as the encoder takes them
    int64_t position;     // the time of the first of them, in samples
    bool has_position, is_microphone;
    int input_rate; // of the last frame; 0 before the first
    bool warned_of_change;
    AVFrame *decoded, *scratch;
    AVPacket *packet;
} Sound;

static int prepare_scratch(Sound *sound, int samples)
{
    const AVCodecContext *encoder = sound->base.encoder;
    AVFrame *frame = sound->scratch;
    av_frame_unref(frame);
    frame->format = encoder->sample_fmt;
    frame->sample_rate = encoder->sample_rate;
    frame->nb_samples = samples;
    const int status = av_channel_layout_copy(&frame->ch_layout, &encoder->ch_layout);
    return status < 0 || !samples ? status : av_frame_get_buffer(frame, 0);
}

static int keep_scratch(Sound *sound)
{
    const AVFrame *frame = sound->scratch;
    return frame->nb_samples ? av_audio_fifo_write(sound->samples, (void **)frame->extended_data,
                                                   frame->nb_samples)
                             : 0;
}

// NULL takes what the resampler holds back.
static int resample(Sound *sound, const AVFrame *frame)
{
    if (!frame && !swr_is_initialized(sound->resampler))
        return 0;
    int status = prepare_scratch(sound, 0);
    if (status >= 0)
        status = swr_convert_frame(sound->resampler, sound->scratch, frame);
    if (frame && status == AVERROR_INPUT_CHANGED) {
        status = resample(sound, NULL);
        swr_close(sound->resampler);
        return status < 0 ? status : resample(sound, frame);
    }
    return status < 0 ? status : keep_scratch(sound);
}

static int add_silence(Sound *sound, int samples)
{
    const AVFrame *frame = sound->scratch;
    const int status = prepare_scratch(sound, samples);
    if (status < 0)
        return status;
    av_samples_set_silence(frame->extended_data, 0, samples, frame->ch_layout.nb_channels,
                           frame->format);
    return keep_scratch(sound);
}

// Leaves out the samples that come before the container's forced start.
static int start_within(Sound *sound, const AVFrame *frame, int64_t early)
{
    if (av_rescale(early, frame->sample_rate, sound->base.encoder->sample_rate) >=
        frame->nb_samples)
        return 0;
    sound->input_rate = frame->sample_rate;
    const int status = resample(sound, frame);
    return status < 0 ? status : av_audio_fifo_drain(sound->samples, (int)early);
}

// Adds the frame so that it is heard at its own time.
static int place(Sound *sound, const AVFrame *frame)
{
    const AVCodecContext *encoder = sound->base.encoder;
    const int rate = encoder->sample_rate;
    int64_t drift = 0;
    if (frame->pts != AV_NOPTS_VALUE) {
        const int64_t time = to_microseconds(frame->pts, sound->base.decoder->pkt_timebase);
        drift = av_rescale(av_clip64(time, -(1LL << 52), 1LL << 52), rate, AV_TIME_BASE) -
                sound->position - av_audio_fifo_size(sound->samples) -
                (sound->input_rate ? swr_get_delay(sound->resampler, rate) : 0);
    }
    const int64_t drift_ms = av_rescale(drift, 1000, rate);
    const int break_ms = sound->is_microphone ? MICROPHONE_BREAK_MS : BREAK_MS;
    int status = 0;
    if (sound->has_position && !sound->input_rate && drift < 0)
        return start_within(sound, frame, -drift);
    if (!sound->has_position || drift_ms > LONG_GAP_MS)
        sound->position += drift;
    else if (drift_ms < -break_ms)
        return 0;
    else if (drift_ms > (sound->input_rate ? break_ms : 0))
        status = add_silence(sound, (int)drift);
    else if (sound->input_rate && FFABS(drift_ms) > DRIFT_MS && FFABS(drift) < INT_MAX / STRETCH)
        status = swr_set_compensation(sound->resampler, (int)drift,
                                      sound->is_microphone ? rate * MICROPHONE_CATCH_UP_SECONDS
                                                           : (int)FFABS(drift) * STRETCH);
    if (sound->input_rate && sound->input_rate != frame->sample_rate && !sound->warned_of_change) {
        report_warning(sound->base.input->observer,
                       "%s: the sound of stream %d changes from %d to %d Hz; all of it becomes %d",
                       sound->base.input->name, sound->base.index, sound->input_rate,
                       frame->sample_rate, rate);
        sound->warned_of_change = true;
    }
    sound->input_rate = frame->sample_rate;
    sound->has_position = true;
    return status < 0 ? status : resample(sound, frame);
}

static int encode(Sound *sound, const AVFrame *frame, PacketWriter *write, void *opaque)
{
    AVCodecContext *encoder = sound->base.encoder;
    int status = transcoder_check(&sound->base, avcodec_send_frame(encoder, frame));
    while (status >= 0) {
        status = avcodec_receive_packet(encoder, sound->packet);
        if (status == AVERROR(EAGAIN) || status == AVERROR_EOF)
            return 0;
        sound->packet->time_base = encoder->time_base;
        status = status < 0 ? transcoder_check(&sound->base, status) : write(opaque, sound->packet);
    }
    return status;
}

// How many of the waiting samples come before the end of the cut.
static int samples_due(Sound *sound)
{
    const int64_t end =
        av_rescale(sound->base.input->end_us, sound->base.encoder->sample_rate, AV_TIME_BASE);
    const int waiting = av_audio_fifo_size(sound->samples);
    return sound->base.input->end_us == INT64_MAX || end >= sound->position + waiting
               ? waiting
               : (int)FFMAX(end - sound->position, 0);
}

// Whole frames only, unless it is the `last` time.
static int encode_samples(Sound *sound, bool last, PacketWriter *write, void *opaque)
{
    if (sound->base.input->skipped_us && sound->position < 0) {
        const int early = (int)FFMIN(-sound->position, av_audio_fifo_size(sound->samples));
        av_audio_fifo_drain(sound->samples, early);
        sound->position += early;
    }
    const int frame_size = sound->base.encoder->frame_size;
    const int whole = frame_size ? frame_size : PLAIN_FRAME_SAMPLES;
    int status = 0;
    while (status >= 0 && samples_due(sound) >= (last ? 1 : whole)) {
        const int count = FFMIN(whole, samples_due(sound));
        status = transcoder_check(&sound->base, prepare_scratch(sound, count));
        if (status < 0)
            break;
        av_audio_fifo_read(sound->samples, (void **)sound->scratch->extended_data, count);
        sound->scratch->pts = sound->position;
        sound->position += count;
        status = encode(sound, sound->scratch, write, opaque);
    }
    return status;
}

static int convert(Transcoder *base, const AVPacket *packet, PacketWriter *write, void *opaque)
{
    Sound *sound = (Sound *)base;
    AVFrame *frame = sound->decoded;
    if (packet && !packet->size)
        return 0;
    int status = transcoder_pass_damage(base, avcodec_send_packet(base->decoder, packet));
    while (status >= 0) {
        const int received = avcodec_receive_frame(base->decoder, frame);
        status = transcoder_pass_damage(base, received);
        if (received < 0)
            break;
        if (base->input->has_dv_sound && packet)
            frame->sample_rate = dv_sound_rate(packet, base->input->frame_rate);
        if (frame->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
            av_channel_layout_default(&frame->ch_layout, frame->ch_layout.nb_channels);
        status = transcoder_check(base, place(sound, frame));
    }
    if (status >= 0 && !packet)
        status = transcoder_check(base, resample(sound, NULL));
    if (status >= 0)
        status = encode_samples(sound, !packet, write, opaque);
    return status < 0 || packet ? status : encode(sound, NULL, write, opaque);
}

static void uninit(Transcoder *base)
{
    Sound *sound = (Sound *)base;
    swr_free(&sound->resampler);
    av_audio_fifo_free(sound->samples);
    av_frame_free(&sound->decoded);
    av_frame_free(&sound->scratch);
    av_packet_free(&sound->packet);
}

int64_t sound_forced_start_us(const Demuxer *input, const AVOutputFormat *container)
{
    // AVI fills the time before late video with empty frames; the others begin with the first one.
    if (av_match_name(container->name, "avi"))
        return 0;
    if (!av_match_name(container->name, "mxf,dv"))
        return AV_NOPTS_VALUE;
    return FFMAX(demuxer_start_of(input, input->video), 0);
}

// Closes a transcoder that has found no encoder.
static int complete(Transcoder **transcoder)
{
    Transcoder *base = *transcoder;
    if (!base->encoder) {
        transcoder_close(transcoder);
        return 0;
    }
    base->convert = convert;
    base->uninit = uninit;
    Sound *sound = (Sound *)base;
    sound->resampler = swr_alloc();
    sound->samples = av_audio_fifo_alloc(base->encoder->sample_fmt,
                                         base->encoder->ch_layout.nb_channels, PLAIN_FRAME_SAMPLES);
    sound->decoded = av_frame_alloc();
    sound->scratch = av_frame_alloc();
    sound->packet = av_packet_alloc();
    return sound->resampler && sound->samples && sound->decoded && sound->scratch && sound->packet
               ? 0
               : report_no_memory(base->input->observer);
}

int sound_open(Transcoder **transcoder, const Demuxer *input, const AVStream *stream,
               const AVOutputFormat *container, const AVCodec *encoder)
{
    int status = transcoder_create(transcoder, sizeof(Sound), input, stream);
    Transcoder *base = *transcoder;
    if (status < 0 || !base)
        return status;
    if (sound_encoder_open(&base->encoder, encoder, base->decoder, container) < 0)
        return report_no_memory(input->observer);
    status = complete(transcoder);
    if (status < 0 || !*transcoder)
        return status;
    const int channels = base->encoder->ch_layout.nb_channels;
    if (channels < base->decoder->ch_layout.nb_channels)
        report_warning(input->observer, "%s: the %d channels of stream %d are mixed to %d for %s",
                       input->name, base->decoder->ch_layout.nb_channels, stream->index, channels,
                       base->encoder->codec->name);
    Sound *sound = (Sound *)base;
    sound->is_microphone = demuxer_is_microphone(input, stream);
    const int64_t start = sound_forced_start_us(input, container);
    sound->has_position = start != AV_NOPTS_VALUE;
    if (sound->has_position)
        sound->position = av_rescale(start, base->encoder->sample_rate, AV_TIME_BASE);
    if (sound->has_position && start - FFMAX(demuxer_start_of(input, stream), 0) > BREAK_MS * 1000L)
        report_warning(
            input->observer,
            "%s: the sound of stream %d before the first frame is left out of %s; .mkv keeps it",
            input->name, stream->index, container->name);
    return 0;
}

int sound_open_plain(Transcoder **transcoder, const Demuxer *input, const AVStream *stream)
{
    const int status = transcoder_create(transcoder, sizeof(Sound), input, stream);
    if (status < 0 || !*transcoder)
        return status;
    const AVCodec *type = avcodec_find_encoder(AV_NE(AV_CODEC_ID_PCM_F32BE, AV_CODEC_ID_PCM_F32LE));
    const AVCodecContext model = {.sample_rate = BURNISH_SOUND_RATE,
                                  .sample_fmt = AV_SAMPLE_FMT_FLT,
                                  .ch_layout = AV_CHANNEL_LAYOUT_STEREO};
    if (sound_encoder_open(&(*transcoder)->encoder, type, &model, &(AVOutputFormat){.name = ""}) <
        0)
        return report_no_memory(input->observer);
    return complete(transcoder);
}
