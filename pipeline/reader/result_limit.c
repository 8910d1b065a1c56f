#include "result_limit.h"

#include "ffmpeg_compat.h"

void result_limit_take_over(ResultLimit *limit, Source *source)
{
    *limit = (ResultLimit){&source->demuxer, source->frame_limit, .reached_us = INT64_MIN};
    source->frame_limit = 0;
}

int result_limit_admit(ResultLimit *limit, Item *item)
{
    const AVFrame *frame = item->frame;
    if (!limit->input)
        return 0;
    if (frame && limit->frames_left) {
        limit->reached_us = to_microseconds(frame->pts + FRAME_DURATION(frame), frame->time_base);
        limit->has_ended = --limit->frames_left == 0;
        if (limit->has_ended && limit->reached_us < limit->input->end_us)
            limit->input->end_us = limit->reached_us;
        return 0;
    }
    const int status =
        frame ? 0 : packet_queue_add(&limit->held, item->packet, limit->input->observer);
    item_free(item);
    return status;
}

int result_limit_release(ResultLimit *limit, AVPacket **packet)
{
    for (const AVPacket *next = NULL;
         (next = packet_queue_first(&limit->held)) &&
         (limit->has_ended || packet_latest_end_us(next) <= limit->reached_us);) {
        *packet = packet_queue_take(&limit->held);
        const int kept = cut_packet(limit->input, *packet);
        if (kept > 0)
            break;
        av_packet_free(packet);
        if (kept < 0)
            return report_no_memory(limit->input->observer);
    }
    return 0;
}
