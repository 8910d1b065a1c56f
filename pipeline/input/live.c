// Telling which inputs are live, and of what kind.
#include "demuxer.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <libavutil/time.h>

static bool has_scheme(const char *path, const char *schemes)
{
    char scheme[16];
    av_strlcpy(scheme, path, FFMIN(sizeof scheme, strcspn(path, ":") + 1));
    return !local_file(path) && av_match_name(scheme, schemes);
}

int live_prepare(Demuxer *demuxer, const BurnishInputParams *params, AVDictionary **options)
{
    if (!has_scheme(params->path, "rtsp,rtsps") || av_dict_get(*options, "rtsp_flags", NULL, 0))
        return 0;
    demuxer->live.deadline_us = av_gettime_relative() + LIVE_PATIENCE_US;
    // Over UDP a busy network smears pictures, and a firewall stops them.
    return av_dict_set(options, "rtsp_flags", "prefer_tcp", 0);
}

// Whether the server has a whole file, and not a stream.
static bool has_known_end(const AVFormatContext *format)
{
    return format->duration > 0 || (format->nb_streams && format->streams[0]->duration > 0) ||
           (format->pb && !av_match_name(format->iformat->name, "hls,dash") &&
            avio_size(format->pb) > 0);
}

void live_classify(Demuxer *demuxer, const BurnishInputParams *params)
{
    Live *live = &demuxer->live;
    const AVFormatContext *format = demuxer->format;
    const char *name = format->iformat->name;
    const bool is_pushed = has_scheme(params->path, "rtsp,rtsps,rtp,srtp,udp,udplite,srt,rist");
    const bool is_pulled =
        has_scheme(params->path, "http,https,tcp,tls,rtmp,rtmps,rtmpt,rtmpe,mmsh,mmst");
    const bool has_end = has_known_end(format);
    live->deadline_us = 0;
    demuxer->is_live = live->is_camera || is_pushed || (is_pulled && !has_end);
    if (!demuxer->is_live)
        return;
    const bool has_no_clock = (format->iformat->flags & AVFMT_NOTIMESTAMPS) ||
                              av_match_name(name, "mpjpeg,jpeg_pipe,mjpeg,h264,hevc");
    live->is_timed_here = live->is_camera || (has_no_clock && !params->frame_rate.num);
    live->is_endless = live->is_camera || (!has_end && av_match_name(name, "rtsp,mpjpeg"));
    live->can_wait = is_pulled && !live->is_timed_here;
    live->is_segmented = av_match_name(name, "hls,dash");
}

static int add_microphone(Demuxer *demuxer, const char *name)
{
    const unsigned index = demuxer->known_streams;
    AVStream **streams = av_realloc_array(demuxer->streams, index + 1, sizeof(AVStream *));
    if (!streams)
        return report_no_memory(demuxer->observer);
    demuxer->streams = streams;
    const int status =
        microphone_open(&demuxer->live.microphone, name, (int)index, demuxer->observer);
    if (status >= 0)
        demuxer->sound = streams[demuxer->known_streams++] =
            microphone_stream(demuxer->live.microphone);
    return status;
}

int live_start(Demuxer *demuxer, const BurnishInputParams *params)
{
    if (params->width && !demuxer->live.is_camera)
        return report_error(demuxer->observer, AVERROR(EINVAL),
                            "--size chooses a camera's mode, and %s is no camera; -vf scale=W:H "
                            "resizes, and --demux video_size=WxH describes raw video",
                            demuxer->name);
    if (params->microphone && !demuxer->is_live)
        return report_error(demuxer->observer, AVERROR(EINVAL),
                            "--mic goes with a camera or a live stream, and %s is neither",
                            demuxer->name);
    if (demuxer_is_format(demuxer, "rtsp,rtp,sdp"))
        live_time_first_frame(demuxer);
    return params->microphone ? add_microphone(demuxer, params->microphone) : 0;
}

void live_close(Live *live)
{
    microphone_close(&live->microphone);
    packet_queue_free(&live->early);
}

bool live_is_overdue(const Live *live)
{
    return live->deadline_us && av_gettime_relative() > live->deadline_us;
}

const char *live_loss_text(const Live *live)
{
    if (live->loss == AVERROR(ENODEV))
        return "was unplugged";
    if (live->loss == AVERROR(ETIMEDOUT))
        return "has stopped sending";
    return live->is_camera ? "has failed with an input/output error" : "has disconnected";
}

int live_report_loss(const Demuxer *demuxer)
{
    return report_error(demuxer->observer, AVERROR(EIO), "%s %s", demuxer->name,
                        live_loss_text(&demuxer->live));
}
