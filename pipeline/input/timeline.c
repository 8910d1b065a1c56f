#include "timeline.h"

#include <libavutil/mem.h>

enum {
    // A clock that moves further than this has been reset.
    JUMP_AHEAD_US = 10 * AV_TIME_BASE,
    JUMP_BACK_US = AV_TIME_BASE / 2,
};

static int64_t limited(int64_t microseconds)
{
    return av_clip64(microseconds, INT64_MIN / 16, INT64_MAX / 16);
}

int64_t to_microseconds(int64_t time, AVRational time_base)
{
    return limited(av_rescale_q(time, time_base, AV_TIME_BASE_Q));
}

int timeline_init(Timeline *timeline, const AVFormatContext *format)
{
    *timeline = (Timeline){.is_broadcast = format->iformat->flags & AVFMT_TS_DISCONT,
                           .streams = av_calloc(format->nb_streams, sizeof(StreamClock)),
                           .furthest_us = limited(INT64_MIN)};
    return timeline->streams ? 0 : AVERROR(ENOMEM);
}

void timeline_uninit(Timeline *timeline)
{
    av_freep(&timeline->streams);
}

void timeline_restart(Timeline *timeline, unsigned stream_count)
{
    memset(timeline->streams, 0, stream_count * sizeof *timeline->streams);
    timeline->latest_offset_us = 0;
    timeline->furthest_us = limited(INT64_MIN);
}

static bool is_near(int64_t a, int64_t b, int64_t tolerance)
{
    return a - b <= tolerance && b - a <= tolerance;
}

// The return from a single packet that was ahead is no reset, and nor is a pause in one stream.
static bool is_reset(const Timeline *timeline, const StreamClock *clock, int64_t time)
{
    return time < FFMIN(clock->expected_us, clock->formerly_expected_us) - JUMP_BACK_US ||
           (timeline->is_broadcast && time > timeline->furthest_us + JUMP_AHEAD_US);
}

// Streams meet a reset one by one, and take the first one's offset, so they stay in step.
static int64_t offset_for(Timeline *timeline, const StreamClock *clock, int64_t time)
{
    const int64_t seamless = limited(clock->expected_us - time);
    if (is_near(clock->offset_us, seamless, JUMP_BACK_US))
        return clock->offset_us;
    if (is_near(clock->former_offset_us, seamless, JUMP_BACK_US))
        return timeline->latest_offset_us = clock->former_offset_us;
    if (!is_reset(timeline, clock, time + clock->offset_us))
        return clock->offset_us;
    if (timeline->latest_offset_us == clock->offset_us ||
        !is_near(timeline->latest_offset_us, seamless, JUMP_AHEAD_US))
        timeline->latest_offset_us = seamless;
    return timeline->latest_offset_us;
}

int64_t timeline_follow(Timeline *timeline, const AVPacket *packet, enum AVMediaType type)
{
    if (type != AVMEDIA_TYPE_VIDEO && type != AVMEDIA_TYPE_AUDIO)
        return timeline->latest_offset_us;
    StreamClock *clock = &timeline->streams[packet->stream_index];
    if (packet->dts == AV_NOPTS_VALUE)
        return clock->offset_us;
    const int64_t time = to_microseconds(packet->dts, packet->time_base);
    const int64_t offset =
        clock->started ? offset_for(timeline, clock, time) : timeline->latest_offset_us;
    const int64_t end = time + offset + to_microseconds(packet->duration, packet->time_base);
    if (offset != clock->offset_us || is_near(end, clock->expected_us, JUMP_BACK_US))
        clock->former_offset_us = clock->offset_us;
    timeline->was_reset |= offset != 0;
    clock->offset_us = offset;
    clock->formerly_expected_us = clock->started ? clock->expected_us : end;
    clock->expected_us = end;
    clock->started = true;
    timeline->furthest_us = FFMAX(timeline->furthest_us, end);
    return offset;
}
