#include "sink.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <string.h>

static bool is_still(const AVOutputFormat *container)
{
    return !strcmp(container->name, "image2pipe");
}

static int choose_container(const AVOutputFormat **container, const BurnishOutputParams *params,
                            const BurnishObserver *observer)
{
    const char *name = params->format;
    if (!name && !strcmp(params->path, "-"))
        name = "yuv4mpegpipe";
    *container = av_guess_format(name, name ? NULL : params->path, NULL);
    if (!*container && name)
        return report_error(observer, AVERROR_MUXER_NOT_FOUND,
                            "there is no output format '%s'; `ffmpeg -muxers` lists them", name);
    if (!*container)
        return report_error(observer, AVERROR_MUXER_NOT_FOUND,
                            "%s: its extension names no format; try .mkv, or give -f",
                            params->path);
    // image2 would open files by itself, and take '%' in their names as a pattern.
    if (!strcmp((*container)->name, "image2"))
        *container = av_guess_format("image2pipe", NULL, NULL);
    if (((*container)->flags & AVFMT_NOFILE) && strcmp((*container)->name, "null") != 0)
        return report_error(observer, AVERROR(EINVAL),
                            "%s: the %s format writes files of its own, which could replace "
                            "yours; pipe the output into ffmpeg for it",
                            params->path, (*container)->name);
    return 0;
}

static int copy_chapters(AVFormatContext *output, const AVFormatContext *input)
{
    for (unsigned i = 0; i < input->nb_chapters; i++) {
        AVChapter *chapter = av_memdup(input->chapters[i], sizeof *chapter);
        if (!chapter)
            return AVERROR(ENOMEM);
        chapter->metadata = NULL;
        if (av_dynarray_add_nofree(&output->chapters, (int *)&output->nb_chapters, chapter) < 0) {
            av_free(chapter);
            return AVERROR(ENOMEM);
        }
        if (av_dict_copy(&chapter->metadata, input->chapters[i]->metadata, 0) < 0)
            return AVERROR(ENOMEM);
    }
    return 0;
}

static int add_streams(Sink *sink, const BurnishOutputParams *params, const Demuxer *input)
{
    sink->tracks = av_calloc(input->known_streams, sizeof *sink->tracks);
    if (!sink->tracks)
        return report_no_memory(sink->observer);
    sink->track_count = input->known_streams;
    int status = 0;
    for (unsigned i = 0; i < sink->track_count && status >= 0; i++) {
        const AVStream *stream = input->format->streams[i];
        if (stream != input->video)
            status = track_open(&sink->tracks[i], sink->format, stream, params, sink->observer);
        else if (!(sink->video = add_stream_like(sink->format, stream)))
            status = report_no_memory(sink->observer);
    }
    if (status >= 0 && (copy_tags(&sink->format->metadata, input->format->metadata) < 0 ||
                        copy_chapters(sink->format, input->format) < 0))
        status = report_no_memory(sink->observer);
    return status;
}

int sink_open(Sink *sink, const BurnishOutputParams *params, const char *const input_paths[],
              const Demuxer *input, const BurnishObserver *observer)
{
    *sink = (Sink){.observer = observer, .frame_rate = input->frame_rate};
    const AVOutputFormat *container = NULL;
    int status = choose_container(&container, params, observer);
    if (status >= 0)
        status = encoder_init(&sink->encoder, params, container, observer);
    if (status >= 0 && !(container->flags & AVFMT_NOFILE))
        status =
            output_file_open(&sink->file, params->path, params->overwrite, input_paths, observer);
    if (status < 0)
        return status;
    sink->early_packets = packet_queue_alloc();
    if (!sink->early_packets ||
        avformat_alloc_output_context2(&sink->format, container, NULL, sink->file.url) < 0)
        return report_no_memory(observer);
    sink->format->pb = sink->file.io;
    // y4m calls everything beyond 8 bits unofficial.
    sink->format->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
    return add_streams(sink, params, input);
}

static int check_write(Sink *sink, int status)
{
    if (status >= 0)
        return 0;
    sink->write_failed = true;
    return output_file_failed(&sink->file, status);
}

static int write_packet(void *opaque, AVPacket *packet, const AVStream *stream)
{
    Sink *sink = opaque;
    const int64_t start = clock_ns();
    av_packet_rescale_ts(packet, packet->time_base, stream->time_base);
    packet->time_base = stream->time_base;
    packet->stream_index = stream->index;
    const int status = av_interleaved_write_frame(sink->format, packet);
    report_span(sink->observer, BURNISH_WORK_WRITE, start);
    return check_write(sink, status);
}

static int write_other(Sink *sink, AVPacket *packet)
{
    return track_write(&sink->tracks[packet->stream_index], packet, write_packet, sink);
}

static int write_header(Sink *sink, const AVFrame *first)
{
    int status = encoder_open(&sink->encoder, first, sink->frame_rate, sink->video);
    if (status < 0)
        return status;
    status = avformat_write_header(sink->format, NULL);
    if (status < 0 && !(sink->file.io && sink->file.io->error))
        return report_error(sink->observer, status,
                            "%s: the %s format refuses %s video or another stream (%s); try .mkv",
                            sink->file.name, sink->format->oformat->name, sink->encoder.type->name,
                            av_err2str(status));
    status = check_write(sink, status);
    sink->has_header = status >= 0;
    AVPacket *packet = NULL;
    while (status >= 0 && av_fifo_read(sink->early_packets, &packet, 1) >= 0) {
        status = write_other(sink, packet);
        av_packet_free(&packet);
    }
    return status;
}

static int encode(Sink *sink, const AVFrame *frame)
{
    AVPacket *packet = av_packet_alloc();
    int status = packet ? encoder_send(&sink->encoder, frame) : report_no_memory(sink->observer);
    while (status >= 0) {
        status = encoder_receive(&sink->encoder, packet);
        if (status >= 0)
            status = write_packet(sink, packet, sink->video);
    }
    av_packet_free(&packet);
    return status == AVERROR(EAGAIN) || status == AVERROR_EOF ? 0 : status;
}

int sink_write(Sink *sink, Item *item)
{
    if (item->packet && sink->has_header)
        return write_other(sink, item->packet);
    if (item->packet) {
        if (av_fifo_write(sink->early_packets, &item->packet, 1) < 0)
            return report_no_memory(sink->observer);
        item->packet = NULL;
        return 0;
    }
    if (sink->frames > 0 && is_still(sink->format->oformat) && !sink->encoder.params->format) {
        sink->frames = 0; // nothing worth keeping
        return report_error(sink->observer, AVERROR(EINVAL),
                            "%s holds one picture, and the input has more; add -frames:v 1, or "
                            "choose a video format",
                            sink->file.name);
    }
    int status = sink->has_header ? 0 : write_header(sink, item->frame);
    if (status >= 0)
        status = encode(sink, item->frame);
    sink->frames += status >= 0;
    return status;
}

// Also after a failure elsewhere, so that the partial file plays.
static int write_trailer(Sink *sink)
{
    int status = sink->write_failed ? 0 : encode(sink, NULL);
    const int trailer = av_write_trailer(sink->format);
    return status < 0 || sink->write_failed ? status : check_write(sink, trailer);
}

int sink_close(Sink *sink, int status)
{
    const int finished = sink->has_header ? write_trailer(sink) : 0;
    status = status < 0 ? status : finished;
    if (status >= 0)
        status = output_file_commit(&sink->file);
    else
        output_file_abandon(&sink->file, sink->frames > 0);
    encoder_close(&sink->encoder);
    packet_queue_free(&sink->early_packets);
    avformat_free_context(sink->format);
    av_free(sink->tracks);
    return status;
}
