// An input's frame rate, where its times start, and where they are cut.
#include "demuxer.h"

#include "report.h"

#include <libavutil/opt.h>

enum {
    ASSUMED_RATE = 25,
    // A seek lands this far before a cut, to find the sound that reaches into it.
    SOUND_LEAD_US = 2 * AV_TIME_BASE,
};

static AVRational or_assumed(AVRational rate)
{
    return rate.num > 0 && rate.den > 0 ? rate : (AVRational){ASSUMED_RATE, 1};
}

static int settle_rate(Demuxer *demuxer, const BurnishInputParams *params)
{
    AVFormatContext *format = demuxer->format;
    if (demuxer->live.is_timed_here) {
        demuxer->video->time_base = AV_TIME_BASE_Q;
        demuxer->frame_rate = or_assumed(demuxer->live.is_camera ? demuxer->video->avg_frame_rate
                                                                 : live_measure_rate(demuxer));
        return 0;
    }
    const bool has_no_clock =
        demuxer->pictures.count || demuxer_is_format(demuxer, "mpjpeg") ||
        (format->iformat->priv_class && av_opt_find(format->priv_data, "framerate", NULL, 0, 0));
    demuxer->counts_frames = params->frame_rate.num;
    if (demuxer->counts_frames && !has_no_clock)
        return report_error(demuxer->observer, AVERROR(EINVAL),
                            "%s has times of its own; -framerate is for pictures and raw streams",
                            demuxer->name);
    demuxer->lacks_rate = has_no_clock && !demuxer->counts_frames &&
                          !av_dict_get(params->options, "framerate", NULL, 0);
    demuxer->frame_rate =
        or_assumed(demuxer->counts_frames ? params->frame_rate
                                          : av_guess_frame_rate(format, demuxer->video, NULL));
    if (demuxer->counts_frames || demuxer->pictures.count) {
        demuxer->video->time_base = av_inv_q(demuxer->frame_rate);
        format->start_time = 0;
        format->duration = to_microseconds(demuxer->pictures.count, demuxer->video->time_base);
    }
    return 0;
}

// A time that was typed with fewer digits than a frame's own must still find that frame.
static int64_t on_video_tick(const Demuxer *demuxer, int64_t time_us)
{
    const AVRational base = demuxer->video->time_base;
    const int64_t time = to_microseconds(time_us, AV_TIME_BASE_Q);
    return to_microseconds(av_rescale_q(time, AV_TIME_BASE_Q, base), base);
}

static void settle_times(Demuxer *demuxer, const BurnishInputParams *params)
{
    const AVFormatContext *format = demuxer->format;
    const bool is_broadcast = demuxer->timeline.is_broadcast || demuxer->is_live;
    int64_t first = format->start_time == AV_NOPTS_VALUE ? 0 : format->start_time;
    first = to_microseconds(is_broadcast ? first : FFMAX(first, 0), AV_TIME_BASE_Q);
    const int64_t start = on_video_tick(demuxer, first) + on_video_tick(demuxer, params->start_us);
    demuxer->skipped_us = on_video_tick(demuxer, params->start_us);
    // A broadcast clock's first value means nothing; any other start is kept.
    demuxer->shift_us = demuxer->skipped_us || is_broadcast ? -start : 0;
    demuxer->origin_us = start + demuxer->shift_us;
    demuxer->end_us = INT64_MAX;
    int64_t length = format->duration > 0 ? format->duration - demuxer->skipped_us : INT64_MAX;
    if (params->end_us) {
        const int64_t kept = on_video_tick(demuxer, params->end_us) - demuxer->skipped_us;
        demuxer->end_us = demuxer->origin_us + kept;
        length = FFMIN(length, kept);
    }
    if (params->frame_limit > 0 && params->frame_limit < INT_MAX)
        length = FFMIN(length, to_microseconds(params->frame_limit, av_inv_q(demuxer->frame_rate)));
    demuxer->length_us = length == INT64_MAX ? 0 : FFMAX(length, 0);
}

static const AVIndexEntry *key_frame_by(const Demuxer *demuxer, int64_t time)
{
    return avformat_index_get_entry_from_timestamp(demuxer->video, time, AVSEEK_FLAG_BACKWARD);
}

// Only to save time: without a seek, the packets before the cut are read and passed over.
static void seek_near_start(Demuxer *demuxer)
{
    AVFormatContext *format = demuxer->format;
    if (demuxer->pictures.count) {
        const int64_t first =
            av_rescale_q(demuxer->skipped_us, AV_TIME_BASE_Q, demuxer->video->time_base);
        demuxer->next_picture = (int)FFMIN(first, demuxer->pictures.count);
        return;
    }
    // A subtitle may last for any time, and only MP4's seek goes back to it.
    if (demuxer->has_subtitles && !demuxer_is_format(demuxer, "mov"))
        return;
    if (demuxer->skipped_us <= SOUND_LEAD_US || !format->pb || !format->pb->seekable ||
        demuxer_may_need_first_packet(demuxer) ||
        !demuxer_is_format(demuxer, "mov,matroska,avi,nut,mxf,dv,yuv4mpegpipe"))
        return;
    const int64_t target =
        av_rescale_q(-demuxer->shift_us - SOUND_LEAD_US, AV_TIME_BASE_Q, demuxer->video->time_base);
    AVStream *video = demuxer->video;
    // A seek to before the first key frame would land on it, past the sound that comes earlier.
    if (demuxer_is_format(demuxer, "mov,matroska,nut") && !key_frame_by(demuxer, target))
        return;
    av_seek_frame(format, video->index, target, AVSEEK_FLAG_BACKWARD);
    // A picture that is refreshed bit by bit may need the group before, too. Matroska has its whole
    // index only after a seek.
    const AVIndexEntry *key = key_frame_by(demuxer, target);
    if (key)
        av_seek_frame(format, video->index, av_sat_sub64(key->timestamp, 1), AVSEEK_FLAG_BACKWARD);
}

int demuxer_settle_clock(Demuxer *demuxer, const BurnishInputParams *params)
{
    const int status = settle_rate(demuxer, params);
    if (status < 0)
        return status;
    settle_times(demuxer, params);
    seek_near_start(demuxer);
    return 0;
}

int64_t demuxer_start_of(const Demuxer *demuxer, const AVStream *stream)
{
    const int64_t file_start = demuxer->format->start_time;
    if (stream->start_time == AV_NOPTS_VALUE || file_start == AV_NOPTS_VALUE)
        return demuxer->origin_us;
    const int64_t delay =
        av_sat_sub64(to_microseconds(stream->start_time, stream->time_base), file_start);
    return av_sat_add64(delay, demuxer->origin_us - demuxer->skipped_us);
}
