#include "stretch.h"

#include "seek.h"

static int read_to_key(Demuxer *demuxer, int64_t key, PacketQueue *first, AVPacket *packet)
{
    for (;;) {
        av_packet_unref(packet);
        int status = 0;
        if (!packet_queue_take_into(first, packet))
            status = demuxer_is_cancelled(demuxer) ? AVERROR_EXIT : demuxer_read(demuxer, packet);
        if (status < 0)
            return status == AVERROR_EOF ? STRETCH_TOO_LATE : status;
        if (packet->stream_index != demuxer->video->index)
            continue;
        if (packet->pts == key)
            return 0;
        if (packet->dts != AV_NOPTS_VALUE && packet->dts > key)
            return STRETCH_TOO_LATE;
    }
}

int stretch_enter(const Stretch *stretch, Source *source)
{
    Demuxer *demuxer = &source->demuxer;
    const bool is_fresh = source->furthest_us == INT64_MIN && !source->input_ended;
    if (stretch->key == INT64_MIN)
        return is_fresh ? 0 : STRETCH_IS_PAST;
    const int64_t key_us = to_microseconds(stretch->key, demuxer->video->time_base);
    PacketQueue first = {0};
    int status = stretch->can_seek ? seek_key_frame(demuxer, key_us, &first) : 0;
    if (status == 0 && stretch->can_seek)
        return STRETCH_TOO_LATE;
    if (status == 0 && !is_fresh && (source->input_ended || source->furthest_us >= key_us))
        return STRETCH_IS_PAST;
    AVPacket *packet = av_packet_alloc();
    if (status >= 0)
        status = packet ? read_to_key(demuxer, stretch->key, &first, packet)
                        : report_no_memory(demuxer->observer);
    if (status >= 0)
        status = source_resume(source, packet);
    av_packet_free(&packet);
    packet_queue_free(&first);
    return status;
}

// A container may call any frame a key frame, and a decoder may need several to recover.
static bool is_sound_start(const Stretch *stretch, const Demuxer *demuxer, const AVFrame *frame)
{
    return frame->pts <= stretch->lead && !frame->decode_error_flags &&
           !(frame->flags & AV_FRAME_FLAG_CORRUPT) &&
           (frame->pict_type == AV_PICTURE_TYPE_I || demuxer->pictures.count ||
            demuxer_is_intra_only(demuxer));
}

// Gives 1 if the chain gets the frame.
static int admit(Stretch *stretch, Source *source, const AVFrame *frame)
{
    const int64_t time = frame->pts;
    // Some decoders give out what an open group shows before its key frame, half made.
    if (time < stretch->key)
        return 0;
    if (!stretch->has_begun && stretch->key != INT64_MIN &&
        !is_sound_start(stretch, &source->demuxer, frame))
        return STRETCH_TOO_LATE;
    stretch->has_begun = true;
    if (time < stretch->start) {
        stretch->led += time >= stretch->lead;
        return time >= stretch->lead;
    }
    // There are fewer frames than packets where each field has its own, or some are damaged.
    if (stretch->led < stretch->before && stretch->lead != INT64_MIN)
        return STRETCH_TOO_LATE;
    if (time >= stretch->stop || (time >= stretch->end && stretch->trailed == stretch->after)) {
        source_stop(source);
        return 0;
    }
    stretch->kept += time < stretch->end;
    stretch->trailed += time >= stretch->end;
    return 1;
}

int stretch_read(Stretch *stretch, Source *source, Item *item)
{
    int status = 0;
    while (status == 0) {
        item_free(item);
        status = source_read(source, item);
        if (status >= 0 && item->frame)
            status = admit(stretch, source, item->frame);
    }
    return FFMIN(status, 0);
}
