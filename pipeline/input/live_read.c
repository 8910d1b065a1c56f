// Reading a live input: its frames' times, those that are missing, and its microphone's sound.
#include "cut.h"

#include <libavutil/time.h>

enum {
    // libavdevice's blocking read cannot be cancelled, so a camera is polled: closely when a frame
    // is due.
    NEAR_DUE_US = 2000,
    NEAR_LOOK_US = 50,
    FAR_LOOK_US = 1500,
    OLDEST_STAMP_US = 60 * AV_TIME_BASE,
    MEASURING_US = AV_TIME_BASE / 2,
    MOST_MEASURED = 60,
    LONGEST_MUTE_US = 5 * AV_TIME_BASE / 2, // PulseAudio may give two seconds at a time
    SILENCE_US = AV_TIME_BASE / 10,
    MOST_DRIFT = 1000, // a sender's clock is within one part in this many of ours
};

LiveStamp live_stamp(const Live *live, const AVPacket *packet)
{
    if (packet && packet->opaque_ref)
        return *(const LiveStamp *)packet->opaque_ref->data;
    return (LiveStamp){live->heard_us, live->missed, live->corrupt, live->dropped};
}

static int64_t period_us(const Demuxer *demuxer)
{
    return FFMAX(to_microseconds(1, av_inv_q(demuxer->frame_rate)), 1);
}

// The driver's sequence numbers do not get through libavdevice, but gaps in its times do. A frame
// that was only late is followed by an early one.
static void count_missed(Demuxer *demuxer, int64_t time_us)
{
    Live *live = &demuxer->live;
    const int64_t periods = av_rescale(time_us - live->last_us, 1, period_us(demuxer));
    if (live->has_begun && (periods > 1 || live->was_late))
        live->missed += periods - 1;
    live->was_late = live->has_begun && periods > 1;
}

static void set_time(Demuxer *demuxer, AVPacket *packet)
{
    Live *live = &demuxer->live;
    // Most drivers stamp a frame with our clock as it is taken.
    const bool is_stamped = live->is_camera && packet->pts <= live->heard_us &&
                            packet->pts > FFMAX(live->heard_us - OLDEST_STAMP_US, live->last_us);
    const int64_t time = is_stamped ? packet->pts : FFMAX(live->heard_us, live->last_us + 1);
    if (live->is_camera && demuxer->video->avg_frame_rate.num)
        count_missed(demuxer, time);
    if (!live->first_us && packet->size)
        live->first_us = time;
    live->last_us = time;
    packet->pts = packet->dts = time - live->first_us;
    packet->duration = 0;
}

static int note_frame(Demuxer *demuxer, AVPacket *packet)
{
    Live *live = &demuxer->live;
    const int64_t now = av_gettime_relative();
    live->interval_us = now - live->heard_us;
    live->heard_us = now;
    if (live->is_timed_here)
        set_time(demuxer, packet);
    // Many cameras begin with a broken frame.
    live->corrupt += !packet->size && live->has_begun;
    if (!packet->size)
        return AVERROR(EAGAIN);
    av_buffer_unref(&packet->opaque_ref);
    if (!(packet->opaque_ref = av_buffer_alloc(sizeof(LiveStamp))))
        return AVERROR(ENOMEM);
    *(LiveStamp *)packet->opaque_ref->data = live_stamp(live, NULL);
    return 0;
}

static int read_once(Demuxer *demuxer, AVPacket *packet)
{
    Live *live = &demuxer->live;
    const bool may_time_out = !live->is_camera && !live->is_segmented;
    live->deadline_us = may_time_out ? av_gettime_relative() + LIVE_PATIENCE_US : 0;
    int status = demuxer_read_stream(demuxer, packet);
    // What a read that was broken off gives may be half a packet.
    if (demuxer_is_cancelled(demuxer))
        status = AVERROR_EXIT;
    else if (live_is_overdue(live))
        status = AVERROR(ETIMEDOUT);
    else if (status >= 0 && packet->stream_index == demuxer->video->index)
        status = note_frame(demuxer, packet);
    if (status < 0)
        av_packet_unref(packet);
    if (status >= 0 || status == AVERROR(EAGAIN) || status == AVERROR(ENOMEM))
        return status;
    if (status != AVERROR_EXIT && (status != AVERROR_EOF || live->is_endless))
        live->loss = status;
    return AVERROR_EOF;
}

static void wait_for_frame(Demuxer *demuxer)
{
    Live *live = &demuxer->live;
    const int64_t now = av_gettime_relative();
    if (!live->heard_us)
        live->heard_us = now;
    const int64_t waited = now - live->heard_us;
    if (waited > LIVE_PATIENCE_US / 2 && !live->warned_of_silence) {
        report_warning(demuxer->observer, "%s sends no frames; waiting for them", demuxer->name);
        live->warned_of_silence = true;
    }
    const bool is_due = llabs(waited - live->interval_us) < NEAR_DUE_US ||
                        llabs(waited - period_us(demuxer)) < NEAR_DUE_US;
    av_usleep(is_due ? NEAR_LOOK_US : FAR_LOOK_US);
}

// The frame that took the least time to come tells best how the sender's clock stands to ours.
static void follow_clock(Demuxer *demuxer, const AVPacket *packet)
{
    Live *live = &demuxer->live;
    if (packet->dts == AV_NOPTS_VALUE)
        return;
    const int64_t offset = live->is_timed_here
                               ? live->first_us - demuxer->shift_us
                               : live->heard_us - to_microseconds(packet->dts, packet->time_base);
    live->offset_us =
        live->has_begun ? FFMIN(offset, live->offset_us + live->interval_us / MOST_DRIFT) : offset;
    live->has_begun = true;
}

// The muxer and the end of a cut would wait for a microphone that has stopped.
static bool take_silence(Demuxer *demuxer, AVPacket *packet)
{
    Live *live = &demuxer->live;
    const int64_t now = av_gettime_relative();
    if (!live->mute_since_us)
        live->mute_since_us = now;
    if (now - live->mute_since_us < LONGEST_MUTE_US ||
        live->heard_us - live->offset_us - live->sound_end_us < LONGEST_MUTE_US ||
        microphone_make_silence(live->microphone, packet, SILENCE_US) < 0)
        return false;
    if (!live->warned_of_microphone)
        report_warning(demuxer->observer, "the microphone gives no sound; silence is recorded");
    live->warned_of_microphone = true;
    packet->pts = packet->dts = live->sound_end_us;
    return true;
}

static bool take_sound(Demuxer *demuxer, AVPacket *packet)
{
    Live *live = &demuxer->live;
    if (!live->microphone || !live->has_begun)
        return false;
    bool found = false;
    for (AVPacket *sound = NULL; !found && microphone_read(live->microphone, &sound) >= 0;
         av_packet_free(&sound)) {
        live->mute_since_us = 0;
        sound->pts = sound->dts = sound->pts - live->offset_us;
        found = sound->pts >= 0;
        if (found)
            av_packet_move_ref(packet, sound);
    }
    found = found || take_silence(demuxer, packet);
    if (found)
        live->sound_end_us = packet_end_us(packet);
    return found;
}

static int read_next(Demuxer *demuxer, AVPacket *packet)
{
    if (packet_queue_take_into(&demuxer->live.early, packet))
        return 0;
    return demuxer->live.loss ? AVERROR_EOF : read_once(demuxer, packet);
}

int live_read(Demuxer *demuxer, AVPacket *packet)
{
    while (!take_sound(demuxer, packet)) {
        const int status = read_next(demuxer, packet);
        if (status == AVERROR(EAGAIN)) {
            wait_for_frame(demuxer);
            continue;
        }
        if (status < 0)
            return status == AVERROR_EOF ? status : report_no_memory(demuxer->observer);
        demuxer_settle_packet(demuxer, packet);
        if (packet->stream_index == demuxer->video->index)
            follow_clock(demuxer, packet);
        break;
    }
    return 0;
}

void live_time_first_frame(Demuxer *demuxer)
{
    const AVStream *video = demuxer->video;
    AVPacket *packet = av_packet_alloc();
    for (bool is_frame = false; packet && !is_frame && read_once(demuxer, packet) >= 0;) {
        is_frame = packet->stream_index == video->index;
        if (is_frame && packet->pts == AV_NOPTS_VALUE && video->start_time != AV_NOPTS_VALUE) {
            packet->pts = video->start_time -
                          av_rescale_q(1, av_inv_q(demuxer->frame_rate), video->time_base);
            demuxer->shift_us =
                FFMAX(demuxer->shift_us,
                      -demuxer->skipped_us - to_microseconds(packet->pts, video->time_base));
        }
        is_frame |= packet_queue_add(&demuxer->live.early, packet, demuxer->observer) < 0;
        av_packet_unref(packet);
    }
    av_packet_free(&packet);
}

AVRational live_measure_rate(Demuxer *demuxer)
{
    Live *live = &demuxer->live;
    AVPacket *packet = av_packet_alloc();
    int64_t start_us = 0;
    // The first frame may be an old one that the server had ready.
    while (packet && live->early.count < MOST_MEASURED &&
           (live->early.count < 3 || live->last_us - start_us < MEASURING_US) &&
           read_once(demuxer, packet) >= 0 &&
           packet_queue_add(&live->early, packet, &(BurnishObserver){0}) >= 0) {
        av_packet_unref(packet);
        if (live->early.count == 2)
            start_us = live->last_us;
    }
    av_packet_free(&packet);
    const int64_t took_us = live->last_us - start_us;
    if (live->early.count < 3 || took_us < MEASURING_US / 4)
        return (AVRational){0, 1};
    return (AVRational){(int)FFMAX(av_rescale(live->early.count - 2, AV_TIME_BASE, took_us), 1), 1};
}
