#include "demuxer.h"

#include "engine.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <string.h>
#include <sys/stat.h>

enum {
    // A broadcast clock that moves further than this has been reset.
    JUMP_AHEAD_US = 10 * AV_TIME_BASE,
    JUMP_BACK_US = AV_TIME_BASE / 2,
};

const char *local_file(const char *path)
{
    const size_t scheme = strspn(path, "abcdefghijklmnopqrstuvwxyz0123456789+");
    const bool is_url = scheme > 0 && av_strstart(path + scheme, "://", NULL);
    return is_url || !strcmp(path, "-") ? NULL : path;
}

static int open_format(Demuxer *demuxer, const BurnishInputParams *params, AVDictionary **options)
{
    const BurnishObserver *observer = demuxer->observer;
    const AVInputFormat *forced = params->format ? av_find_input_format(params->format) : NULL;
    if (params->format && !forced)
        return report_error(observer, AVERROR(EINVAL),
                            "there is no input format '%s'; `ffmpeg -demuxers` lists them",
                            params->format);
    const char *file = local_file(params->path);
    const bool is_pipe = !strcmp(params->path, "-");
    struct stat about;
    if (file && stat(file, &about) != 0)
        return report_error(observer, AVERROR(errno), "cannot open %s: %s", file,
                            av_err2str(AVERROR(errno)));
    // A playlist in a local file must not reach the network, and '%' in a name is no pattern.
    if (file || is_pipe)
        av_dict_set(options, "protocol_whitelist", "file,pipe,crypto,data", 0);
    av_dict_set(options, "pattern_type", "none", AV_DICT_DONT_OVERWRITE);

    char *url = av_asprintf("%s%s", file ? "file:" : "", is_pipe ? "pipe:0" : params->path);
    const int status =
        url ? avformat_open_input(&demuxer->format, url, forced, options) : AVERROR(ENOMEM);
    av_free(url);
    av_dict_set(options, "pattern_type", NULL, 0);
    if (status == AVERROR_EXIT)
        return status;
    if (status == AVERROR_INVALIDDATA || status == AVERROR_EOF)
        return report_error(observer, AVERROR_INVALIDDATA,
                            "cannot read %s: it is empty, damaged, or not a video or picture",
                            demuxer->name);
    if (status < 0)
        return report_error(observer, status, "cannot open %s: %s", demuxer->name,
                            av_err2str(status));
    const AVDictionaryEntry *unused = av_dict_get(*options, "", NULL, AV_DICT_IGNORE_SUFFIX);
    if (unused)
        return report_error(observer, AVERROR_OPTION_NOT_FOUND,
                            "the %s demuxer has no option '%s'; see `ffmpeg -h demuxer=NAME`",
                            demuxer->format->iformat->name, unused->key);
    return 0;
}

// The largest moving picture; the first of equals.
static AVStream *main_video(const AVFormatContext *format)
{
    AVStream *best = NULL;
    int64_t most = -1;
    for (unsigned i = 0; i < format->nb_streams; i++) {
        AVStream *stream = format->streams[i];
        const int64_t pixels = (int64_t)stream->codecpar->width * stream->codecpar->height;
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && pixels > most &&
            !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC)) {
            best = stream;
            most = pixels;
        }
    }
    return best;
}

static int check_size(const Demuxer *demuxer)
{
    const AVStream *video = main_video(demuxer->format);
    return video ? check_frame_size(demuxer->name, video->codecpar->width, video->codecpar->height,
                                    demuxer->observer)
                 : 0;
}

static bool has_broadcast_clock(const Demuxer *demuxer)
{
    return demuxer->format->iformat->flags & AVFMT_TS_DISCONT;
}

static int find_streams(Demuxer *demuxer)
{
    AVFormatContext *format = demuxer->format;
    int status = avformat_find_stream_info(format, NULL);
    if (status < 0)
        return status == AVERROR_EXIT
                   ? status
                   : report_error(demuxer->observer, AVERROR_INVALIDDATA, "cannot read %s: %s",
                                  demuxer->name, av_err2str(status));
    demuxer->video = main_video(format);
    if (!demuxer->video)
        return report_error(demuxer->observer, AVERROR_STREAM_NOT_FOUND, "%s has no video",
                            demuxer->name);
    demuxer->frame_rate = av_guess_frame_rate(format, demuxer->video, NULL);
    if (demuxer->frame_rate.num <= 0 || demuxer->frame_rate.den <= 0)
        demuxer->frame_rate = (AVRational){25, 1};

    const int64_t start = format->start_time == AV_NOPTS_VALUE ? 0 : format->start_time;
    // A broadcast clock's first value means nothing; any other start is kept.
    demuxer->offset_us = has_broadcast_clock(demuxer) ? -start : 0;
    demuxer->origin_us = start + demuxer->offset_us;
    demuxer->known_streams = format->nb_streams;
    demuxer->expected_us = av_malloc_array(format->nb_streams, sizeof(int64_t));
    if (!demuxer->expected_us)
        return report_no_memory(demuxer->observer);
    for (unsigned i = 0; i < format->nb_streams; i++)
        demuxer->expected_us[i] = AV_NOPTS_VALUE;
    return check_size(demuxer);
}

int demuxer_open(Demuxer *demuxer, const BurnishInputParams *params, AVIOInterruptCB interrupt,
                 const BurnishObserver *observer)
{
    *demuxer = (Demuxer){
        .observer = observer,
        .name = av_strdup(strcmp(params->path, "-") ? params->path : "standard input"),
        .format = avformat_alloc_context(),
    };
    AVDictionary *options = NULL;
    if (!demuxer->name || !demuxer->format || av_dict_copy(&options, params->options, 0) < 0) {
        av_dict_free(&options);
        return report_no_memory(observer);
    }
    demuxer->format->interrupt_callback = interrupt;
    int status = open_format(demuxer, params, &options);
    av_dict_free(&options);
    if (status >= 0)
        status = check_size(demuxer); // before a frame is decoded, where the header tells
    return status < 0 ? status : find_streams(demuxer);
}

void demuxer_close(Demuxer *demuxer)
{
    avformat_close_input(&demuxer->format);
    av_freep(&demuxer->expected_us);
    av_freep(&demuxer->name);
}

// All streams share the offset, so they stay in step across a reset.
static void follow_clock(Demuxer *demuxer, const AVPacket *packet)
{
    const enum AVMediaType type =
        demuxer->format->streams[packet->stream_index]->codecpar->codec_type;
    if (packet->dts == AV_NOPTS_VALUE || (type != AVMEDIA_TYPE_VIDEO && type != AVMEDIA_TYPE_AUDIO))
        return;
    int64_t *expected = &demuxer->expected_us[packet->stream_index];
    const int64_t time = av_rescale_q(packet->dts, packet->time_base, AV_TIME_BASE_Q);
    const int64_t jump = *expected == AV_NOPTS_VALUE ? 0 : time + demuxer->offset_us - *expected;
    if (jump > JUMP_AHEAD_US || jump < -JUMP_BACK_US)
        demuxer->offset_us -= jump;
    *expected = time + demuxer->offset_us +
                av_rescale_q(packet->duration, packet->time_base, AV_TIME_BASE_Q);
}

static int read_known_stream(Demuxer *demuxer, AVPacket *packet)
{
    for (;;) {
        const int status = av_read_frame(demuxer->format, packet);
        if (status < 0 || (unsigned)packet->stream_index < demuxer->known_streams)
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

int demuxer_read(Demuxer *demuxer, AVPacket *packet)
{
    const int64_t start = clock_ns();
    const int status = read_known_stream(demuxer, packet);
    report_span(demuxer->observer, BURNISH_WORK_READ, start);
    if (status < 0)
        return status;
    packet->time_base = demuxer->format->streams[packet->stream_index]->time_base;
    if (has_broadcast_clock(demuxer))
        follow_clock(demuxer, packet);
    const int64_t offset = av_rescale_q(demuxer->offset_us, AV_TIME_BASE_Q, packet->time_base);
    if (packet->pts != AV_NOPTS_VALUE)
        packet->pts = av_sat_add64(packet->pts, offset);
    if (packet->dts != AV_NOPTS_VALUE)
        packet->dts = av_sat_add64(packet->dts, offset);
    return 0;
}
