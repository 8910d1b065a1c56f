#include "demuxer.h"

#include "camera.h"
#include "engine/engine.h"
#include "files/sequence.h"
#include "records/dv.h"
#include "video_device.h"

#include <libavcodec/codec_desc.h>
#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <string.h>
#include <sys/stat.h>

bool demuxer_is_cancelled(const Demuxer *demuxer)
{
    return demuxer->interrupt.callback && demuxer->interrupt.callback(demuxer->interrupt.opaque);
}

static int is_interrupted(void *opaque)
{
    const Demuxer *demuxer = opaque;
    return demuxer_is_cancelled(demuxer) || live_is_overdue(&demuxer->live);
}

bool demuxer_note_error(const AVFormatContext *format)
{
    Demuxer *demuxer = format->interrupt_callback.opaque;
    if (format->interrupt_callback.callback != is_interrupted)
        return !format->iformat || !av_match_name(format->iformat->name, "pulse,alsa");
    if (demuxer->is_live || demuxer->live.is_camera || demuxer->live.deadline_us)
        return false;
    // Complaints about a header that was read after all are not about lost frames.
    demuxer->damaged += demuxer->known_streams > 0;
    return true;
}

static int cannot_open(const Demuxer *demuxer, int status)
{
    if (demuxer_is_cancelled(demuxer))
        return AVERROR_EXIT;
    if (live_is_overdue(&demuxer->live))
        status = AVERROR(ETIMEDOUT);
    if (status == AVERROR_INVALIDDATA || status == AVERROR_EOF)
        return report_error(demuxer->observer, AVERROR_INVALIDDATA,
                            "cannot read %s: it is empty, damaged, or not a video or picture",
                            demuxer->name);
    return report_error(demuxer->observer, status, "cannot open %s: %s", demuxer->name,
                        av_err2str(status));
}

static int open_url(Demuxer *demuxer, const char *path, const AVInputFormat *forced,
                    AVDictionary **options)
{
    const bool is_file = local_file(path);
    struct stat about;
    if (is_file && stat(path, &about) != 0)
        return AVERROR(errno);
    int status = 0;
    if (is_pipe(path))
        status = input_pipe_open(&demuxer->pipe, path, demuxer->format->interrupt_callback);
    demuxer->format->pb = demuxer->pipe.io;
    // A playlist in a local file must not reach the network, and '%' in a name is no pattern.
    if (status >= 0 && (is_file || demuxer->pipe.io))
        status = av_dict_set(options, "protocol_whitelist", "file,crypto,data", 0);
    if (status >= 0)
        status = av_dict_set(options, "pattern_type", "none", 0);
    if (status < 0)
        return status;
    char *url = av_asprintf("%s%s", is_file ? "file:" : "", path);
    status = url ? avformat_open_input(&demuxer->format, url, forced, options) : AVERROR(ENOMEM);
    av_free(url);
    av_dict_set(options, "pattern_type", NULL, 0);
    return status;
}

// A sequence takes its codec from a frame that has something in it.
static const char *path_to_probe(const Demuxer *demuxer, const BurnishInputParams *params)
{
    struct stat about;
    for (int i = 0; i < demuxer->pictures.count; i++)
        if (stat(demuxer->pictures.paths[i], &about) == 0 && about.st_size > 0)
            return demuxer->pictures.paths[i];
    return demuxer->pictures.count ? demuxer->pictures.paths[0] : params->path;
}

static int open_path(Demuxer *demuxer, const BurnishInputParams *params, AVDictionary **options)
{
    demuxer->live.is_camera = !demuxer->pictures.count && is_video_device(params->path);
    if (demuxer->live.is_camera)
        return camera_open(&demuxer->format, params, options, demuxer->observer);
    const AVInputFormat *forced = params->format ? av_find_input_format(params->format) : NULL;
    if (params->format && !forced)
        return report_error(demuxer->observer, AVERROR(EINVAL),
                            "there is no input format '%s'; `ffmpeg -demuxers` lists them",
                            params->format);
    int status = live_prepare(demuxer, params, options);
    if (status >= 0)
        status = open_url(demuxer, path_to_probe(demuxer, params), forced, options);
    return status < 0 ? cannot_open(demuxer, status) : 0;
}

static int open_format(Demuxer *demuxer, const BurnishInputParams *params)
{
    AVDictionary *options = NULL;
    int status = av_dict_copy(&options, params->options, 0) < 0
                     ? report_no_memory(demuxer->observer)
                     : open_path(demuxer, params, &options);
    const AVDictionaryEntry *unused = av_dict_get(options, "", NULL, AV_DICT_IGNORE_SUFFIX);
    if (status >= 0 && unused)
        status = report_error(demuxer->observer, AVERROR_OPTION_NOT_FOUND,
                              "the %s demuxer has no option '%s'; see `ffmpeg -h demuxer=NAME`",
                              demuxer->format->iformat->name, unused->key);
    av_dict_free(&options);
    return status;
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

static bool is_picture_format(const AVInputFormat *format)
{
    return !strcmp(format->name, "image2") || strstr(format->name, "_pipe");
}

static int find_streams(Demuxer *demuxer, const BurnishInputParams *params)
{
    AVFormatContext *format = demuxer->format;
    demuxer->is_still = !demuxer->pictures.count && !demuxer->pipe.io && local_file(params->path) &&
                        has_picture_extension(params->path) && is_picture_format(format->iformat);
    demuxer->known_streams = format->nb_streams;
    live_classify(demuxer, params);
    // Looking into a still would decode it twice, and hide when a live input's frames came.
    int status = demuxer->is_still || demuxer->live.is_timed_here
                     ? 0
                     : avformat_find_stream_info(format, NULL);
    if (status < 0)
        return cannot_open(demuxer, AVERROR_INVALIDDATA);
    demuxer->known_streams = format->nb_streams;
    demuxer->video = main_video(format);
    if (!demuxer->video)
        return report_error(demuxer->observer, AVERROR_STREAM_NOT_FOUND, "%s has no video",
                            demuxer->name);
    demuxer->streams = av_memdup(format->streams, format->nb_streams * sizeof(AVStream *));
    if (!demuxer->streams)
        return report_no_memory(demuxer->observer);
    const int sound =
        av_find_best_stream(format, AVMEDIA_TYPE_AUDIO, -1, demuxer->video->index, NULL, 0);
    demuxer->sound = sound < 0 ? NULL : format->streams[sound];
    if (demuxer->pictures.count)
        demuxer->damaged = 0; // each frame is read again
    if (demuxer->is_still)
        status = file_list_add(&demuxer->pictures, av_strdup(params->path), demuxer->observer);
    if (status >= 0 && timeline_init(&demuxer->timeline, format) < 0)
        status = report_no_memory(demuxer->observer);
    for (unsigned i = 0; i < format->nb_streams; i++)
        demuxer->has_subtitles |= format->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE;
    demuxer->has_dv_sound = dv_holds_sound(format, demuxer->video);
    return status < 0 ? status : check_size(demuxer);
}

static int ask_caller(void *opaque)
{
    const BurnishInputParams *params = opaque;
    return params->cancelled && params->cancelled(params->opaque);
}

AVIOInterruptCB interrupt_of(const BurnishInputParams *params)
{
    return (AVIOInterruptCB){ask_caller, (void *)params};
}

bool is_stream(const char *path)
{
    return !local_file(path) || is_pipe(path) || is_video_device(path);
}

char *input_name(const char *path)
{
    if (!strcmp(path, "-"))
        return av_strdup("standard input");
    return local_file(path) ? av_strdup(path) : burnish_hide_credentials(path);
}

int demuxer_open(Demuxer *demuxer, const BurnishInputParams *params, AVIOInterruptCB interrupt,
                 const BurnishObserver *observer)
{
    *demuxer = (Demuxer){
        .observer = observer,
        .name = input_name(params->path),
        .format = avformat_alloc_context(),
        .is_cut = params->start_us || params->end_us || params->frame_limit,
        .strict = params->strict,
        .interrupt = interrupt,
    };
    if (!demuxer->name || !demuxer->format)
        return report_no_memory(observer);
    demuxer->format->interrupt_callback = (AVIOInterruptCB){is_interrupted, demuxer};
    int status = 0;
    if (is_sequence(params))
        status = sequence_list(&demuxer->pictures, params, observer);
    else if (names_many(params))
        status = report_error(observer, AVERROR(EINVAL),
                              "%s: several files are one clip only with -framerate", params->path);
    if (status >= 0)
        status = open_format(demuxer, params);
    if (status >= 0)
        status = check_size(demuxer); // before a frame is decoded, where the header tells
    if (status >= 0)
        status = find_streams(demuxer, params);
    if (status >= 0)
        status = demuxer_settle_clock(demuxer, params);
    return status < 0 ? status : live_start(demuxer, params);
}

void demuxer_close(Demuxer *demuxer)
{
    live_close(&demuxer->live);
    avformat_close_input(&demuxer->format);
    input_pipe_close(&demuxer->pipe);
    timeline_uninit(&demuxer->timeline);
    file_list_free(&demuxer->pictures);
    av_freep(&demuxer->streams);
    av_freep(&demuxer->name);
}

// A format may have several names, such as "matroska,webm".
bool demuxer_is_format(const Demuxer *demuxer, const char *names)
{
    return av_match_list(demuxer->format->iformat->name, names, ',') > 0;
}

bool demuxer_is_seekable(const Demuxer *demuxer)
{
    const AVFormatContext *format = demuxer->format;
    return !demuxer->is_live && !demuxer->live.is_segmented && !demuxer->pipe.io &&
           (demuxer->pictures.count || demuxer->length_us || (format->pb && format->pb->seekable));
}

bool demuxer_is_intra_only(const Demuxer *demuxer)
{
    const AVCodecDescriptor *codec = avcodec_descriptor_get(demuxer->video->codecpar->codec_id);
    return codec && (codec->props & AV_CODEC_PROP_INTRA_ONLY);
}

bool demuxer_may_need_first_packet(const Demuxer *demuxer)
{
    const int high_444_predictive = 244;
    const AVCodecParameters *video = demuxer->video->codecpar;
    return video->format == AV_PIX_FMT_PAL8 ||
           (video->codec_id == AV_CODEC_ID_H264 && video->profile == high_444_predictive);
}

bool demuxer_is_microphone(const Demuxer *demuxer, const AVStream *stream)
{
    return demuxer->live.microphone && stream == demuxer->sound;
}
