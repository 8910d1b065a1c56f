#include "seek.h"

#include "cut.h"

enum {
    FIRST_MARGIN_US = AV_TIME_BASE / 2,
    MOST_REORDERED = 16
};

// Without a presentation time, a frame may be shown after a whole run of B-frames.
static int64_t shown_by_us(const Demuxer *demuxer, const AVPacket *packet)
{
    const int delay = demuxer->video->codecpar->video_delay ? MOST_REORDERED + 1 : 0;
    return packet_start_us(packet) + (packet->pts == AV_NOPTS_VALUE
                                          ? to_microseconds(delay, av_inv_q(demuxer->frame_rate))
                                          : 0);
}

// Demuxers land near their target, on either side, and some on any frame.
static int read_to_key_frame(Demuxer *demuxer, int64_t time_us, PacketQueue *first)
{
    AVPacket *packet = av_packet_alloc();
    int status = packet ? 0 : report_no_memory(demuxer->observer);
    bool found = false;
    // In a program stream the remnant of a frame takes the first stated time, and small frames
    // count on from it until the next.
    int doubtful_times = demuxer_is_format(demuxer, "mpeg") ? 2 : 0;
    while (status >= 0 && !found && (status = demuxer_read(demuxer, packet)) >= 0) {
        const bool is_video = packet->stream_index == demuxer->video->index;
        doubtful_times -= is_video && packet->pos >= 0;
        const bool has_time = packet_start_us(packet) != INT64_MIN && doubtful_times <= 0;
        found = is_video && has_time && (packet->flags & AV_PKT_FLAG_KEY);
        if (is_video && has_time && shown_by_us(demuxer, packet) > time_us &&
            (found || to_microseconds(packet->dts, packet->time_base) > time_us))
            status = AVERROR_EOF;
        else if (found || !is_video)
            status = packet_queue_add(first, packet, demuxer->observer);
        av_packet_unref(packet);
    }
    av_packet_free(&packet);
    if (status < 0)
        packet_queue_free(first);
    return status >= 0 ? 1 : status == AVERROR_EOF ? 0 : status;
}

int seek_key_frame(Demuxer *demuxer, int64_t time_us, PacketQueue *first)
{
    AVFormatContext *format = demuxer->format;
    const AVRational base = demuxer->video->time_base;
    if (demuxer->pictures.count) {
        // The one before, so that rounding cannot pass the frame.
        const int64_t index = av_rescale_q(time_us - demuxer->shift_us, AV_TIME_BASE_Q, base) - 1;
        demuxer->next_picture = (int)av_clip64(index, 0, demuxer->pictures.count - 1);
        timeline_restart(&demuxer->timeline, demuxer->known_streams);
        return 1;
    }
    if (demuxer->counts_frames || demuxer->video->start_time == AV_NOPTS_VALUE ||
        demuxer->timeline.was_reset)
        return 0;
    const int64_t start = demuxer->origin_us - demuxer->skipped_us;
    const int64_t nearest =
        demuxer->length_us ? FFMIN(time_us, demuxer->origin_us + demuxer->length_us) : time_us;
    int status = 0;
    int64_t target = INT64_MAX;
    for (int64_t margin = 0; !status && target > start; margin = 2 * margin + FIRST_MARGIN_US) {
        target = FFMAX(nearest - margin, start);
        timeline_restart(&demuxer->timeline, demuxer->known_streams);
        if (av_seek_frame(format, demuxer->video->index,
                          av_rescale_q(target - demuxer->shift_us, AV_TIME_BASE_Q, base),
                          AVSEEK_FLAG_BACKWARD) >= 0)
            status = read_to_key_frame(demuxer, time_us, first);
    }
    return demuxer->timeline.was_reset ? FFMIN(status, 0) : status;
}
