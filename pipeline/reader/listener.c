#include "listener.h"

#include "input/cut.h"

void listener_init(Listener *listener, Feed *feed)
{
    *listener = (Listener){.feed = feed, .ended = true};
    pthread_mutex_init(&listener->lock, NULL);
}

void listener_uninit(Listener *listener)
{
    pthread_mutex_destroy(&listener->lock);
}

int listener_start(Listener *listener, const Demuxer *input, int64_t start_us)
{
    pthread_mutex_lock(&listener->lock);
    const int status =
        input->sound ? sound_open_plain(&listener->transcoder, input, input->sound) : 0;
    if (status < 0)
        transcoder_close(&listener->transcoder);
    listener->start_us = start_us;
    listener->ended = !listener->transcoder;
    pthread_mutex_unlock(&listener->lock);
    return status;
}

void listener_stop(Listener *listener)
{
    pthread_mutex_lock(&listener->lock);
    if (listener->transcoder)
        listener->transcoder->damaged = 0; // a seek lands inside a packet
    transcoder_close(&listener->transcoder);
    packet_queue_free(&listener->pieces);
    pthread_mutex_unlock(&listener->lock);
}

static int keep_piece(void *opaque, AVPacket *piece)
{
    Listener *listener = opaque;
    return packet_queue_add(&listener->pieces, piece, listener->transcoder->input->observer);
}

static int decode_more(Listener *listener)
{
    Transcoder *transcoder = listener->transcoder;
    if (listener->ended || !transcoder)
        return listener->ended ? AVERROR_EOF : AVERROR(EAGAIN);
    AVPacket *packet = NULL;
    int status = feed_take_sound(listener->feed, &packet);
    if (status == AVERROR(EAGAIN) || (!packet && transcoder->input->is_live))
        return AVERROR(EAGAIN);
    if (packet && packet_start_us(packet) >= transcoder->input->end_us)
        av_packet_free(&packet);
    status = transcoder->convert(transcoder, packet, keep_piece, listener);
    listener->ended = !packet || status < 0;
    av_packet_free(&packet);
    return status;
}

// Leaves out what comes before the start.
static void take_piece(Listener *listener, BurnishSound *sound)
{
    const AVPacket *piece = packet_queue_first(&listener->pieces);
    const int count = piece->size / (int)sizeof *sound->samples;
    const int64_t start = av_rescale_q(listener->start_us, AV_TIME_BASE_Q, piece->time_base);
    const int early = (int)av_clip64(start - piece->pts, 0, count);
    sound->time_us = to_microseconds(piece->pts + early, piece->time_base);
    sound->count = FFMIN(count - early, BURNISH_SOUND_PIECE);
    memcpy(sound->samples, piece->data + (size_t)early * sizeof *sound->samples,
           (size_t)sound->count * sizeof *sound->samples);
    packet_queue_drop(&listener->pieces, 1);
}

int listener_read(Listener *listener, BurnishSound *sound)
{
    int status = 0;
    sound->count = 0;
    pthread_mutex_lock(&listener->lock);
    while (status >= 0 && !sound->count) {
        if (listener->pieces.count)
            take_piece(listener, sound);
        else
            status = decode_more(listener);
    }
    pthread_mutex_unlock(&listener->lock);
    return status;
}
