#include "source.h"

#include "device_handle.h"

#include <inttypes.h>

void item_free(Item *item)
{
    av_frame_free(&item->frame);
    av_packet_free(&item->packet);
}

AVFifo *packet_queue_alloc(void)
{
    AVFifo *queue = av_fifo_alloc2(1, sizeof(AVPacket *), AV_FIFO_FLAG_AUTO_GROW);
    if (queue)
        av_fifo_auto_grow_limit(queue, INT_MAX);
    return queue;
}

void packet_queue_free(AVFifo **queue)
{
    AVPacket *packet = NULL;
    while (*queue && av_fifo_read(*queue, &packet, 1) >= 0)
        av_packet_free(&packet);
    av_fifo_freep2(queue);
}

int source_open(Source *source, const BurnishInputParams *params, AVIOInterruptCB interrupt,
                const BurnishObserver *observer)
{
    *source = (Source){.fields = params->fields, .frame_limit = params->frame_limit};
    source->early_packets = packet_queue_alloc();
    if (!source->early_packets)
        return report_no_memory(observer);
    return demuxer_open(&source->demuxer, params, interrupt, observer);
}

int source_start(Source *source, const BurnishEngineParams *engine)
{
    Device *device = NULL;
    const int status = engine->device ? device_from_handle(engine->device, &device) : 0;
    return status < 0 ? status
                      : decoder_open(&source->decoder, &source->demuxer, source->fields, device);
}

void source_close(Source *source)
{
    packet_queue_free(&source->early_packets);
    decoder_close(&source->decoder);
    demuxer_close(&source->demuxer);
}

static bool is_at_limit(const Source *source)
{
    return source->frame_limit > 0 && source->frames >= source->frame_limit;
}

static bool is_after_video(const Source *source, const AVPacket *packet)
{
    return packet->pts != AV_NOPTS_VALUE &&
           av_compare_ts(packet->pts, packet->time_base, source->decoder.next_pts,
                         source->demuxer.video->time_base) >= 0;
}

static AVPacket *due_packet(Source *source)
{
    AVPacket *packet = NULL;
    while (av_fifo_peek(source->early_packets, &packet, 1, 0) >= 0) {
        const bool is_early = source->frame_limit > 0 && is_after_video(source, packet);
        if (is_early && !source->ended)
            break;
        av_fifo_drain2(source->early_packets, 1);
        if (!is_early || !is_at_limit(source))
            return packet;
        av_packet_free(&packet);
    }
    return NULL;
}

// Takes the next packet to the decoder, or to the packets that wait.
static int read_packet(Source *source)
{
    Demuxer *demuxer = &source->demuxer;
    AVPacket *packet = av_packet_alloc();
    int status = packet ? demuxer_read(demuxer, packet) : AVERROR(ENOMEM);
    if (status == AVERROR_EOF || status == AVERROR_INVALIDDATA) {
        source->decoder.damaged += status != AVERROR_EOF;
        status = decoder_send(&source->decoder, NULL);
    } else if (status < 0) {
        if (status != AVERROR_EXIT)
            report_error(demuxer->observer, 0, "cannot read %s: %s", demuxer->name,
                         av_err2str(status));
    } else if (packet->stream_index == demuxer->video->index) {
        status = decoder_send(&source->decoder, packet);
    } else if (av_fifo_write(source->early_packets, &packet, 1) >= 0) {
        return 0;
    } else {
        status = report_no_memory(demuxer->observer);
    }
    av_packet_free(&packet);
    return status;
}

static int finish(const Source *source)
{
    const Demuxer *demuxer = &source->demuxer;
    if (!source->frames)
        return report_error(demuxer->observer, AVERROR_INVALIDDATA,
                            "%s has no video frame that can be decoded", demuxer->name);
    if (source->decoder.damaged)
        report_warning(demuxer->observer, "%s: %" PRId64 " damaged frames; %" PRId64 " decoded",
                       demuxer->name, source->decoder.damaged, source->frames);
    return AVERROR_EOF;
}

int source_read(Source *source, Item *item)
{
    *item = (Item){0};
    for (;;) {
        item->packet = due_packet(source);
        if (item->packet)
            return 0;
        if (source->ended)
            return finish(source);
        item->frame = av_frame_alloc();
        if (!item->frame)
            return report_no_memory(source->demuxer.observer);
        int status = decoder_receive(&source->decoder, item->frame);
        source->frames += status >= 0;
        source->ended = status == AVERROR_EOF || is_at_limit(source);
        if (status >= 0)
            return 0;
        av_frame_free(&item->frame);
        if (status == AVERROR(EAGAIN))
            status = read_packet(source);
        if (status < 0 && status != AVERROR_EOF)
            return status;
    }
}
