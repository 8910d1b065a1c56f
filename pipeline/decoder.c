#include "decoder.h"

#include "ffmpeg_compat.h"

static int get_buffer(AVCodecContext *codec, AVFrame *frame, int flags)
{
    Decoder *decoder = codec->opaque;
    if (!format_is_uploadable(frame->format))
        return avcodec_default_get_buffer2(codec, frame, flags);
    int width = frame->width;
    int height = frame->height;
    int alignments[AV_NUM_DATA_POINTERS];
    avcodec_align_dimensions2(codec, &width, &height, alignments);
    return host_pool_get(&decoder->pool, frame, width, height);
}

int decoder_open(Decoder *decoder, const Demuxer *demuxer, BurnishFields fields, Device *device)
{
    const AVStream *stream = demuxer->video;
    *decoder = (Decoder){.demuxer = demuxer, .fields = fields, .last_pts = AV_NOPTS_VALUE};
    const AVCodec *type = avcodec_find_decoder(stream->codecpar->codec_id);
    if (!type)
        return report_error(demuxer->observer, AVERROR_DECODER_NOT_FOUND,
                            "%s: this FFmpeg has no decoder for its video (%s)", demuxer->name,
                            avcodec_get_name(stream->codecpar->codec_id));
    AVCodecContext *codec = decoder->codec = avcodec_alloc_context3(type);
    if (!codec || avcodec_parameters_to_context(codec, stream->codecpar) < 0)
        return report_no_memory(demuxer->observer);
    codec->pkt_timebase = stream->time_base;
    codec->thread_count = 0;
    codec->flags |= AV_CODEC_FLAG_UNALIGNED; // or a crop on the left is rounded down
    if (device && (type->capabilities & AV_CODEC_CAP_DR1)) {
        host_pool_init(&decoder->pool, device, demuxer->observer);
        codec->opaque = decoder;
        codec->get_buffer2 = get_buffer;
        decoder_allow_threaded_buffers(codec);
    }
    const int status = avcodec_open2(codec, type, NULL);
    if (status < 0)
        return report_error(demuxer->observer, status, "%s: cannot start the %s decoder: %s",
                            demuxer->name, type->name, av_err2str(status));
    return 0;
}

void decoder_close(Decoder *decoder)
{
    avcodec_free_context(&decoder->codec);
    host_pool_uninit(&decoder->pool);
}

static bool is_damage(int status)
{
    return status < 0 && status != AVERROR(EAGAIN) && status != AVERROR_EOF &&
           status != AVERROR(ENOMEM);
}

static int check_memory(const Decoder *decoder, int status)
{
    return status == AVERROR(ENOMEM) ? report_no_memory(decoder->demuxer->observer) : status;
}

int decoder_send(Decoder *decoder, const AVPacket *packet)
{
    // An empty packet, which repeats the last frame in AVI, would end the decoder's stream.
    if (packet && !packet->size)
        return 0;
    const int64_t start = clock_ns();
    const int status = avcodec_send_packet(decoder->codec, packet);
    report_span(decoder->demuxer->observer, BURNISH_WORK_DECODE, start);
    decoder->damaged += is_damage(status);
    return is_damage(status) ? 0 : check_memory(decoder, status);
}

static void settle_time(Decoder *decoder, AVFrame *frame)
{
    const Demuxer *demuxer = decoder->demuxer;
    frame->time_base = demuxer->video->time_base;
    if (FRAME_DURATION(frame) <= 0)
        FRAME_DURATION(frame) =
            FFMAX(1, av_rescale_q(1, av_inv_q(demuxer->frame_rate), frame->time_base));
    frame->pts = frame->best_effort_timestamp;
    if (frame->pts == AV_NOPTS_VALUE)
        frame->pts = decoder->next_pts;
    if (decoder->last_pts != AV_NOPTS_VALUE && frame->pts <= decoder->last_pts)
        frame->pts = av_sat_add64(decoder->last_pts, 1);
    decoder->last_pts = frame->pts;
    decoder->next_pts = av_sat_add64(frame->pts, FRAME_DURATION(frame));
}

static void settle_fields(const Decoder *decoder, AVFrame *frame)
{
    static const enum AVFieldOrder forced[] = {
        [BURNISH_FIELDS_PROGRESSIVE] = AV_FIELD_PROGRESSIVE,
        [BURNISH_FIELDS_TOP_FIRST] = AV_FIELD_TT,
        [BURNISH_FIELDS_BOTTOM_FIRST] = AV_FIELD_BB,
    };
    const AVCodecParameters *stream = decoder->demuxer->video->codecpar;
    const AVCodecDescriptor *codec = avcodec_descriptor_get(stream->codec_id);
    // Codecs that predict between frames flag each one; the others often leave it to the container.
    const bool container_knows = stream->field_order > AV_FIELD_PROGRESSIVE && codec &&
                                 (codec->props & AV_CODEC_PROP_INTRA_ONLY);
    if (decoder->fields != BURNISH_FIELDS_AUTO)
        frame_set_field_order(frame, forced[decoder->fields]);
    else if (container_knows && frame_field_order(frame) == AV_FIELD_PROGRESSIVE)
        frame_set_field_order(frame, stream->field_order);
}

static int inherit_rotation(const AVStream *stream, AVFrame *frame)
{
    int count = 0;
    const AVPacketSideData *entries = stream_side_data(stream, &count);
    for (int i = 0; i < count; i++) {
        if (entries[i].type != AV_PKT_DATA_DISPLAYMATRIX ||
            av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX))
            continue;
        const AVFrameSideData *copy =
            av_frame_new_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX, entries[i].size);
        if (!copy)
            return AVERROR(ENOMEM);
        memcpy(copy->data, entries[i].data, entries[i].size);
    }
    return 0;
}

int decoder_receive(Decoder *decoder, AVFrame *frame)
{
    const Demuxer *demuxer = decoder->demuxer;
    const int64_t start = clock_ns();
    int status = 0;
    while (is_damage(status = avcodec_receive_frame(decoder->codec, frame)))
        decoder->damaged++;
    if (status < 0)
        return check_memory(decoder, status);
    report_span(demuxer->observer, BURNISH_WORK_DECODE, start);
    decoder->damaged += frame->decode_error_flags || (frame->flags & AV_FRAME_FLAG_CORRUPT);
    frame->sample_aspect_ratio =
        av_guess_sample_aspect_ratio(demuxer->format, demuxer->video, frame);
    frame_retag_range(frame);
    settle_time(decoder, frame);
    settle_fields(decoder, frame);
    return check_memory(decoder, inherit_rotation(demuxer->video, frame));
}
