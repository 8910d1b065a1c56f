#include "sink.h"

#include "container.h"
#include "output_folder.h"
#include "recording.h"
#include "records/photo_tags.h"
#include "records/side_data.h"
#include "tags.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <string.h>

static int check_write(Sink *sink, int status)
{
    if (status >= 0)
        return 0;
    sink->write_failed = true;
    return output_file_failed(&sink->file, status);
}

static int mux(Sink *sink, AVPacket *packet)
{
    const AVStream *stream = sink->format->streams[packet->stream_index];
    av_packet_rescale_ts(packet, packet->time_base, stream->time_base);
    packet->time_base = stream->time_base;
    return check_write(sink, av_interleaved_write_frame(sink->format, packet));
}

static int write_packet(void *opaque, AVPacket *packet)
{
    Sink *sink = opaque;
    const int64_t start = clock_ns();
    int status = 0;
    if ((sink->part && part_record_add(sink->part, packet) < 0) ||
        (container_is_picture(sink->format->oformat) &&
         photo_tags_insert(packet, sink->encoder.shape, sink->params.path, sink->observer) < 0))
        status = report_no_memory(sink->observer);
    else if (sink->frame_files.params)
        status = frame_files_write(&sink->frame_files, packet);
    else
        status = mux(sink, packet);
    sink->write_failed |= status < 0;
    report_span(sink->observer, BURNISH_WORK_WRITE, start);
    return status;
}

static int add_streams(Sink *sink, const Demuxer *input)
{
    sink->route = (Route){input, sink->format, &sink->params, write_packet, sink};
    sink->tracks = av_calloc(input->known_streams, sizeof *sink->tracks);
    if (!sink->tracks)
        return report_no_memory(sink->observer);
    sink->track_count = sink->part ? 0 : input->known_streams;
    // The video comes first, as some containers demand.
    sink->video = add_stream_like(sink->format, input->video);
    if (!sink->video || (!sink->part && copy_file_tags(sink->format, sink->video, input) < 0))
        return report_no_memory(sink->observer);
    int status = 0;
    for (unsigned i = 0; i < sink->track_count && status >= 0; i++)
        if (input->streams[i] != input->video)
            status = track_open(&sink->tracks[i], &sink->route, input->streams[i]);
    return status;
}

// A name with '%d' is taken as typed for a single picture, and where it is the input file's own.
static bool wants_frame_files(const BurnishOutputParams *params, const Demuxer *input)
{
    const bool is_own =
        !input->pictures.count && !strcmp(av_basename(params->path), av_basename(input->name));
    return (is_pattern(params->path) && !input->is_still && !is_own) ||
           (input->pictures.count && names_folder(params->path));
}

static int open_frame_files(Sink *sink, const BurnishOutputParams *params, const Demuxer *input)
{
    const int status = frame_files_open(&sink->frame_files, params, input);
    // The first file's name tells the format.
    if (status >= 0 && sink->frame_files.names.count)
        sink->params.path = sink->frame_files.names.paths[0];
    return status;
}

static bool starts_near_zero(const Demuxer *input)
{
    const int64_t start = input->format->start_time;
    return start == AV_NOPTS_VALUE || start > -AV_TIME_BASE;
}

int sink_protect(const Sink *sink, const Demuxer *input)
{
    const FileList single = {&(char *){input->name}, 1};
    const FileList *inputs = input->pictures.count ? &input->pictures : &single;
    if (sink->frame_files.params)
        return frame_files_protect(&sink->frame_files, inputs);
    const FileList target = {&(char *){sink->file.target}, sink->file.target != NULL};
    return check_outputs(&target, inputs, true, sink->observer);
}

static int open_output(Sink *sink, const BurnishOutputParams *params,
                       const char *const input_paths[], const Demuxer *input)
{
    const BurnishObserver *observer = sink->observer;
    sink->params = *params;
    sink->frame_rate = input->frame_rate;
    const bool has_frame_files = wants_frame_files(params, input);
    const AVOutputFormat *container = NULL;
    int status = has_frame_files ? open_frame_files(sink, params, input) : 0;
    if (status >= 0)
        status = container_choose(&container, &sink->params, observer);
    if (status >= 0 && has_frame_files && !container_is_picture(container))
        status = report_error(observer, AVERROR(EINVAL),
                              "%s: the %s format has no file for each frame; choose one such as "
                              "png, or name a single file",
                              params->path, container->name);
    if (status >= 0)
        status = encoder_init(&sink->encoder, &sink->params, container, observer);
    sink->encoder.is_single = input->is_still;
    sink->encoder.is_live = input->is_live;
    if (status >= 0 && !has_frame_files && !(container->flags & AVFMT_NOFILE))
        status =
            output_file_open(&sink->file, params->path, params->overwrite, input_paths, observer);
    if (status >= 0 && !has_frame_files && input->pictures.count > 1)
        status = sink_protect(sink, input);
    if (status < 0)
        return status;
    if (avformat_alloc_output_context2(&sink->format, container, NULL, sink->file.url) < 0)
        return report_no_memory(observer);
    sink->format->pb = sink->file.io;
    // y4m calls everything beyond 8 bits unofficial.
    if (av_match_name(container->name, "yuv4mpegpipe"))
        sink->format->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
    // Matroska lets the sound's run-up lie a little before 0; FFmpeg would delay every frame for
    // it.
    if (av_match_name(container->name, "matroska") && starts_near_zero(input))
        sink->format->avoid_negative_ts = 0;
    return add_streams(sink, input);
}

int sink_open(Sink *sink, const BurnishOutputParams *params, const char *const input_paths[],
              const Demuxer *input, const BurnishObserver *observer)
{
    *sink = (Sink){.observer = observer};
    return open_output(sink, params, input_paths, input);
}

int sink_open_part(Sink *sink, const BurnishOutputParams *params, const Demuxer *input,
                   PartRecord *record, const BurnishObserver *observer)
{
    *sink = (Sink){.observer = observer, .part = record};
    const int status = open_output(sink, params, (const char *[]){input->name, NULL}, input);
    sink->encoder.is_part = true;
    return status;
}

static int start_muxer(Sink *sink, const AVFrame *first)
{
    AVCodecParameters *video = sink->video->codecpar;
    // Apple's players take no other tag.
    if (video->codec_id == AV_CODEC_ID_HEVC && container_is_quicktime(sink->format->oformat))
        video->codec_tag = MKTAG('h', 'v', 'c', '1');
    AVDictionary *options = NULL;
    int status = settle_tags(sink->format, first, &options, sink->params.path, sink->observer);
    // These cannot go back to write their index into a pipe, but can do without it.
    if (status >= 0 && container_is_quicktime(sink->format->oformat) && !sink->file.io->seekable &&
        av_dict_set(&options, "movflags", "+frag_keyframe+delay_moov", AV_DICT_APPEND) < 0)
        status = report_no_memory(sink->observer);
    if (status >= 0 && sink->encoder.is_live && recording_prepare_muxer(sink->format, &options) < 0)
        status = report_no_memory(sink->observer);
    const int written =
        status < 0 || sink->frame_files.params ? 0 : avformat_write_header(sink->format, &options);
    av_dict_free(&options);
    // MP4 in fragments turns this off, and then refuses a broadcast's AAC.
    sink->format->flags |= AVFMT_FLAG_AUTO_BSF;
    if (written < 0 && !(sink->file.io && sink->file.io->error))
        return report_error(sink->observer, written,
                            "%s: the %s format refuses %s video or another stream (%s); try .mkv",
                            sink->file.name, sink->format->oformat->name,
                            avcodec_get_name(video->codec_id), av_err2str(written));
    return status < 0 ? status : check_write(sink, written);
}

int sink_start(Sink *sink, const AVFrame *first)
{
    int status = encoder_open(&sink->encoder, first, sink->frame_rate, sink->video);
    if (status >= 0 && sink->part && part_record_describe(sink->part, sink->format, first) < 0)
        status = report_no_memory(sink->observer);
    if (status >= 0)
        status = start_muxer(sink, first);
    sink->has_header = status >= 0;
    for (AVPacket *packet = NULL; status >= 0 && (packet = packet_queue_take(&sink->early_packets));
         av_packet_free(&packet))
        status = track_write(&sink->tracks[packet->stream_index], packet);
    return status;
}

int sink_start_copy(Sink *sink, const AVStream *video, const PartRecord *record)
{
    // A muxer may take more than its table lists, as the parts show.
    const AVOutputFormat *container = sink->format->oformat;
    if (sink->frame_files.params || (strcmp(container->name, record->container) != 0 &&
                                     !container_takes(container, video->codecpar)))
        return report_error(sink->observer, AVERROR(EINVAL),
                            "%s cannot hold the parts' %s video; give it their extension",
                            sink->params.path, avcodec_get_name(video->codecpar->codec_id));
    AVFrame *first = av_frame_alloc();
    int status = !first || av_dict_copy(&first->metadata, record->tags, 0) < 0 ||
                         side_data_to_frame(first, video) < 0 ||
                         describe_copy(sink->video, video) < 0
                     ? report_no_memory(sink->observer)
                     : 0;
    part_record_restore(record, sink->video);
    if (status >= 0)
        status = start_muxer(sink, first);
    sink->has_header = status >= 0;
    av_frame_free(&first);
    return status;
}

int sink_copy(Sink *sink, AVPacket *packet)
{
    packet->stream_index = sink->video->index;
    packet->pos = -1;
    sink->frames++;
    return write_packet(sink, packet);
}

static int encode(Sink *sink, const AVFrame *frame)
{
    AVPacket *packet = av_packet_alloc();
    int status = packet ? encoder_send(&sink->encoder, frame) : report_no_memory(sink->observer);
    while (status >= 0) {
        status = encoder_receive(&sink->encoder, packet);
        if (status >= 0)
            status = write_packet(sink, packet);
    }
    av_packet_free(&packet);
    return status == AVERROR(EAGAIN) || status == AVERROR_EOF ? 0 : status;
}

static bool holds_one_picture(const Sink *sink)
{
    return container_is_picture(sink->format->oformat) && !sink->frame_files.params &&
           (!sink->params.format || (sink->file.target && !strstr(sink->params.format, "image2")));
}

int sink_write(Sink *sink, Item *item)
{
    if (item->packet && sink->has_header)
        return track_write(&sink->tracks[item->packet->stream_index], item->packet);
    if (item->packet)
        return packet_queue_add(&sink->early_packets, item->packet, sink->observer);
    if (sink->frames > 0 && holds_one_picture(sink)) {
        sink->frames = 0; // nothing worth keeping
        return report_error(sink->observer, AVERROR(EINVAL),
                            "%s holds one picture, and the input has more; add -frames:v 1, put "
                            "%%04d in the name, or choose a video format",
                            sink->file.name);
    }
    int status = sink->has_header ? 0 : sink_start(sink, item->frame);
    if (status >= 0)
        status = encode(sink, item->frame);
    if (status >= 0 && sink->encoder.is_live)
        status = check_write(sink, recording_follow(sink->format, sink->frames, sink->frame_rate));
    sink->frames += status >= 0;
    return status;
}

// Also after a failure elsewhere, so that the partial file plays.
static int write_trailer(Sink *sink)
{
    int status = sink->write_failed || !sink->encoder.codec ? 0 : encode(sink, NULL);
    for (unsigned i = 0; i < sink->track_count && status >= 0 && !sink->write_failed; i++)
        status = track_write(&sink->tracks[i], NULL);
    const int trailer = sink->frame_files.params ? 0 : av_write_trailer(sink->format);
    return status < 0 || sink->write_failed ? status : check_write(sink, trailer);
}

int sink_close(Sink *sink, int status)
{
    const int finished = sink->has_header ? write_trailer(sink) : 0;
    status = status < 0 ? status : finished;
    if (status >= 0 && sink->part && sink->file.partial)
        status = check_write(sink, part_record_write(sink->part, sink->format, sink->file.partial));
    const bool is_half_a_picture = sink->write_failed && holds_one_picture(sink);
    if (status >= 0)
        status = output_file_commit(&sink->file);
    else
        output_file_abandon(&sink->file, sink->frames > 0 && !is_half_a_picture &&
                                             sink->encoder.codec && !sink->part);
    encoder_close(&sink->encoder);
    frame_files_close(&sink->frame_files);
    packet_queue_free(&sink->early_packets);
    for (unsigned i = 0; i < sink->track_count; i++)
        track_close(&sink->tracks[i]);
    avformat_free_context(sink->format);
    av_free(sink->tracks);
    return status;
}
