#include "snapshot.h"

#include "stem.h"

#include <SDL.h>
#include <errno.h>
#include <libavcodec/avcodec.h>
#include <stdio.h>

static int copy_to_rgb(AVFrame *target, const AVFrame *source)
{
    target->format = AV_PIX_FMT_RGB24;
    target->width = source->width;
    target->height = source->height;
    const int status = av_frame_get_buffer(target, 0);
    if (status >= 0)
        SDL_ConvertPixels(source->width, source->height, SDL_PIXELFORMAT_RGB888, source->data[0],
                          source->linesize[0], SDL_PIXELFORMAT_RGB24, target->data[0],
                          target->linesize[0]);
    return status;
}

static int encode(const AVFrame *frame, AVPacket *packet)
{
    AVCodecContext *encoder = avcodec_alloc_context3(avcodec_find_encoder(AV_CODEC_ID_PNG));
    AVFrame *rgb = av_frame_alloc();
    int status = encoder && rgb && packet ? copy_to_rgb(rgb, frame) : AVERROR(ENOMEM);
    if (status >= 0) {
        encoder->pix_fmt = AV_PIX_FMT_RGB24;
        encoder->width = frame->width;
        encoder->height = frame->height;
        encoder->sample_aspect_ratio = frame->sample_aspect_ratio;
        encoder->time_base = (AVRational){1, 1};
        encoder->compression_level = 1;
        av_opt_set(encoder->priv_data, "pred", "paeth", 0);
        status = avcodec_open2(encoder, NULL, NULL);
    }
    if (status >= 0)
        status = avcodec_send_frame(encoder, rgb);
    if (status >= 0)
        status = avcodec_receive_packet(encoder, packet);
    av_frame_free(&rgb);
    avcodec_free_context(&encoder);
    return status;
}

static int write_new(const AVPacket *packet, const char *stem, char *name, size_t size)
{
    FILE *file = NULL;
    for (int number = 1; !file; number++) {
        snprintf(name, size, "%s-%03d.png", stem, number);
        file = fopen(name, "wbx");
        if (!file && errno != EEXIST)
            return AVERROR(errno);
    }
    int status = fwrite(packet->data, (size_t)packet->size, 1, file) == 1 ? 0 : AVERROR(errno);
    if (fclose(file) != 0 && status >= 0)
        status = AVERROR(errno);
    if (status < 0)
        remove(name);
    return status;
}

static void *save(void *opaque)
{
    Snapshot *snapshot = opaque;
    char name[256] = "the frame";
    AVPacket *packet = av_packet_alloc();
    int status = encode(snapshot->frame, packet);
    if (status >= 0)
        status = write_new(packet, snapshot->stem, name, sizeof name);
    if (status >= 0)
        journal_show(snapshot->journal, TONE_PLAIN, false, "Saved %s", name);
    else
        tell(&snapshot->journal->observer, BURNISH_ERROR, "cannot save %s: %s", name,
             av_err2str(status));
    av_packet_free(&packet);
    av_frame_free(&snapshot->frame);
    return NULL;
}

void snapshot_save(Snapshot *snapshot, const AVFrame *frame, const char *path)
{
    snapshot_finish(snapshot);
    stem_of(path, snapshot->stem, sizeof snapshot->stem);
    snapshot->frame = av_frame_clone(frame);
    snapshot->is_running =
        snapshot->frame && pthread_create(&snapshot->thread, NULL, save, snapshot) == 0;
    if (!snapshot->is_running) {
        av_frame_free(&snapshot->frame);
        tell_no_memory(&snapshot->journal->observer);
    }
}

void snapshot_finish(Snapshot *snapshot)
{
    if (snapshot->is_running)
        pthread_join(snapshot->thread, NULL);
    snapshot->is_running = false;
}
