#include "demuxer.h"

#include "files/sequence.h"

#include <libavutil/common.h>

enum {
    MAX_FAILED_READS = 10000, // in a row; a demuxer may fail for ever at one place
    // Headers round their duration, and may count a last subtitle or the sound's padding.
    DURATION_SLACK_US = AV_TIME_BASE / 2,
    MOST_REORDERED = 16,
};

static int read_picture(Demuxer *demuxer, AVPacket *packet)
{
    while (demuxer->next_picture < demuxer->pictures.count) {
        const int index = demuxer->next_picture++;
        const char *path = demuxer->pictures.paths[index];
        const int status = read_picture_file(path, packet);
        if (status >= 0) {
            packet->stream_index = demuxer->video->index;
            packet->pts = packet->dts = index;
            packet->duration = 1;
            packet->flags |= AV_PKT_FLAG_KEY;
        }
        if (status >= 0 || status == AVERROR(ENOMEM) || demuxer->is_still)
            return status;
        report_warning(demuxer->observer, "cannot read %s: %s", path, av_err2str(status));
        demuxer->damaged++;
    }
    return AVERROR_EOF;
}

// Demuxers end quietly where a file is cut off.
static int note_end(Demuxer *demuxer)
{
    const AVFormatContext *format = demuxer->format;
    int64_t promised = 0;
    if (demuxer_is_format(demuxer, "avi"))
        promised = to_microseconds(demuxer->video->nb_frames, demuxer->video->time_base);
    else if (demuxer_is_format(demuxer, "mov,matroska,flv,mxf,asf") &&
             format->duration_estimation_method == AVFMT_DURATION_FROM_STREAM &&
             !demuxer->has_subtitles)
        promised = to_microseconds(format->duration, AV_TIME_BASE_Q);
    const int64_t missing = promised - FFMAX(demuxer->timeline.furthest_us, 0);
    // Decoding times trail by as many frames as are reordered.
    const int64_t step =
        FFMAX(demuxer->longest_step_us, to_microseconds(1, av_inv_q(demuxer->frame_rate)));
    const int trailing = av_clip(demuxer->video->codecpar->video_delay, 0, MOST_REORDERED) + 1;
    // QuickTime's last frame may last for any time, and its demuxer does tell of a cut.
    const bool may_be_whole = demuxer_is_format(demuxer, "mov") && !demuxer->damaged;
    if ((missing - DURATION_SLACK_US) / trailing > step && !may_be_whole)
        demuxer->missing_us = missing;
    if (demuxer_is_format(demuxer, "yuv4mpegpipe,dv") && demuxer->last_video_end)
        demuxer->damaged += avio_tell(format->pb) != demuxer->last_video_end;
    return AVERROR_EOF;
}

static int read_past_damage(Demuxer *demuxer, AVPacket *packet)
{
    AVIOContext *io = demuxer->format->pb;
    for (int failures = 0; failures < MAX_FAILED_READS; failures++) {
        const int status = av_read_frame(demuxer->format, packet);
        if (status >= 0 || status == AVERROR_EXIT || status == AVERROR(ENOMEM))
            return status;
        if (io && io->error < 0 && io->error != AVERROR_EOF)
            return io->error;
        // Some demuxers call their ordinary end an I/O error.
        if (status == AVERROR_EOF || (status == AVERROR(EIO) && io && io->eof_reached))
            break;
        if (!io && status != AVERROR_INVALIDDATA)
            return status;
        demuxer->damaged += failures == 0;
    }
    return note_end(demuxer);
}

int demuxer_read_stream(Demuxer *demuxer, AVPacket *packet)
{
    const unsigned own_streams = demuxer->known_streams - (demuxer->live.microphone != NULL);
    for (;;) {
        const int status = read_past_damage(demuxer, packet);
        if (status < 0 || (unsigned)packet->stream_index < own_streams)
            return status;
        if (!demuxer->warned_of_late_stream)
            report_warning(demuxer->observer,
                           "%s has a stream that starts too late to be copied; raise the "
                           "demuxer's probesize and analyzeduration to keep it",
                           demuxer->name);
        demuxer->warned_of_late_stream = true;
        av_packet_unref(packet);
    }
}

static void settle_time(Demuxer *demuxer, AVPacket *packet, const AVStream *stream)
{
    const enum AVMediaType type = stream->codecpar->codec_type;
    packet->time_base = stream->time_base;
    if (stream->disposition & AV_DISPOSITION_ATTACHED_PIC)
        return;
    if (demuxer->counts_frames && !demuxer->pictures.count) {
        packet->pts = packet->dts = AV_NOPTS_VALUE;
        packet->duration = 1;
    }
    if (stream == demuxer->video && packet->dts != AV_NOPTS_VALUE) {
        const int64_t time = to_microseconds(packet->dts, packet->time_base);
        demuxer->longest_step_us = FFMAX(demuxer->longest_step_us, time - demuxer->last_video_us);
        demuxer->last_video_us = time;
    }
    // DV's sound lies inside its frames, which are the only clock that outlasts a change of rate.
    if (demuxer->has_dv_sound && type == AVMEDIA_TYPE_AUDIO)
        packet->pts = packet->dts =
            av_rescale_q(demuxer->last_video_us, AV_TIME_BASE_Q, packet->time_base);
    const int64_t offset_us = timeline_follow(&demuxer->timeline, packet, type) + demuxer->shift_us;
    const int64_t offset = av_rescale_q(offset_us, AV_TIME_BASE_Q, packet->time_base);
    if (packet->pts != AV_NOPTS_VALUE)
        packet->pts = av_sat_add64(packet->pts, offset);
    if (packet->dts != AV_NOPTS_VALUE)
        packet->dts = av_sat_add64(packet->dts, offset);
}

void demuxer_settle_packet(Demuxer *demuxer, AVPacket *packet)
{
    const AVStream *stream = demuxer->streams[packet->stream_index];
    demuxer->damaged += (packet->flags & AV_PKT_FLAG_CORRUPT) != 0;
    if (stream == demuxer->video && packet->pos >= 0)
        demuxer->last_video_end = packet->pos + packet->size;
    settle_time(demuxer, packet, stream);
}

int demuxer_read(Demuxer *demuxer, AVPacket *packet)
{
    if (demuxer->is_live)
        return live_read(demuxer, packet);
    const int64_t start = clock_ns();
    const int status = demuxer->pictures.count ? read_picture(demuxer, packet)
                                               : demuxer_read_stream(demuxer, packet);
    report_span(demuxer->observer, BURNISH_WORK_READ, start);
    if (status == AVERROR_EOF || status == AVERROR_EXIT)
        return status;
    if (status < 0)
        return report_error(demuxer->observer, status, "cannot read %s: %s", demuxer->name,
                            av_err2str(status));
    demuxer_settle_packet(demuxer, packet);
    return 0;
}
