#include "cut.h"

#include <libavutil/intreadwrite.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_HELD_BYTES = 64 << 20,
    SOUND_RUN_UP_US = AV_TIME_BASE / 10,
    LONGEST_PACKET_US = AV_TIME_BASE,
    SKIP_SAMPLES_BYTES = 10,
    SIGNATURE_WITHIN_BYTES = 1024,
    FIRST_CORRECT_X264 = 151,
};

int64_t packet_start_us(const AVPacket *packet)
{
    const int64_t time = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
    return time == AV_NOPTS_VALUE ? INT64_MIN : to_microseconds(time, packet->time_base);
}

int64_t packet_end_us(const AVPacket *packet)
{
    return packet_start_us(packet) + to_microseconds(FFMAX(packet->duration, 0), packet->time_base);
}

int64_t packet_latest_end_us(const AVPacket *packet)
{
    return packet_end_us(packet) + (packet->duration > 0 ? 0 : LONGEST_PACKET_US);
}

// Early x264 broke the standard in 4:4:4 and lossless video. Decoders allow for that once they have
// seen its signature, which only the first packet has.
static bool is_signed_by_early_x264(const AVPacket *packet)
{
    static const char label[] = "x264 - core ";
    const size_t length = sizeof label - 1;
    const size_t head = (size_t)FFMIN(packet->size, SIGNATURE_WITHIN_BYTES);
    for (size_t at = 0; at + length < head; at++)
        if (!memcmp(packet->data + at, label, length))
            return strtol((const char *)packet->data + at + length, NULL, 10) < FIRST_CORRECT_X264;
    return false;
}

bool has_lasting_effect(const Demuxer *demuxer, const AVPacket *packet)
{
    return av_packet_get_side_data(packet, AV_PKT_DATA_PALETTE, NULL) ||
           av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL) ||
           (demuxer_may_need_first_packet(demuxer) && is_signed_by_early_x264(packet));
}

int approach_add(Approach *approach, const Demuxer *demuxer, const AVPacket *packet)
{
    approach->arrived = !packet || packet_start_us(packet) == INT64_MIN ||
                        packet_start_us(packet) >= approach->target_us ||
                        has_lasting_effect(demuxer, packet) ||
                        approach->packets.bytes > MAX_HELD_BYTES;
    if (!packet)
        return 0;
    // The group before the last key frame stays: an open group of pictures leans on it.
    if (!approach->arrived && (packet->flags & AV_PKT_FLAG_KEY)) {
        packet_queue_drop(&approach->packets, approach->before_last_key);
        approach->before_last_key = approach->packets.count;
    }
    return packet_queue_add(&approach->packets, packet, demuxer->observer);
}

AVPacket *approach_take(Approach *approach)
{
    if (!approach->arrived)
        return NULL;
    approach->before_last_key = 0;
    return packet_queue_take(&approach->packets);
}

// Decoders, Matroska and MP4 each honour one of the two marks.
static int shorten_sound(AVPacket *packet, int sample_rate, int64_t excess_us)
{
    uint8_t *skip = av_packet_get_side_data(packet, AV_PKT_DATA_SKIP_SAMPLES, NULL);
    if (!skip)
        skip = av_packet_new_side_data(packet, AV_PKT_DATA_SKIP_SAMPLES, SKIP_SAMPLES_BYTES);
    if (!skip)
        return AVERROR(ENOMEM);
    AV_WL32(skip + 4, (uint32_t)av_rescale(excess_us, sample_rate, AV_TIME_BASE));
    packet->duration -= av_rescale_q(excess_us, AV_TIME_BASE_Q, packet->time_base);
    return 1;
}

int cut_packet(const Demuxer *demuxer, AVPacket *packet)
{
    const int64_t end_us = demuxer->end_us;
    const AVStream *stream = demuxer->streams[packet->stream_index];
    const enum AVMediaType type = stream->codecpar->codec_type;
    const int64_t start = packet_start_us(packet);
    const int64_t end = packet_end_us(packet);
    if (start == INT64_MIN || (stream->disposition & AV_DISPOSITION_ATTACHED_PIC))
        return 1;
    const bool is_early = demuxer->skipped_us && start < 0;
    if (start >= end_us || (is_early && end <= (type == AVMEDIA_TYPE_AUDIO ? -SOUND_RUN_UP_US : 0)))
        return 0;
    if (type == AVMEDIA_TYPE_AUDIO && end > end_us)
        return shorten_sound(packet, stream->codecpar->sample_rate, end - end_us);
    if (type == AVMEDIA_TYPE_SUBTITLE && (is_early || end > end_us)) {
        if (is_early)
            packet->pts = packet->dts = 0;
        packet->duration = av_rescale_q(FFMIN(end, end_us) - (is_early ? 0 : start), AV_TIME_BASE_Q,
                                        packet->time_base);
    }
    return 1;
}
