#include "encoder.h"

#include "encoder_choice.h"
#include "ffmpeg_compat.h"
#include "layout.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>

typedef struct FrameLength {
    int64_t pts, duration;
} FrameLength;

int encoder_init(Encoder *encoder, const BurnishOutputParams *params,
                 const AVOutputFormat *container, const BurnishObserver *observer)
{
    *encoder = (Encoder){.observer = observer,
                         .params = params,
                         .container = container,
                         .forced_format = AV_PIX_FMT_NONE,
                         .last_pts = AV_NOPTS_VALUE};
    if (params->pixel_format) {
        encoder->forced_format = av_get_pix_fmt(params->pixel_format);
        if (encoder->forced_format == AV_PIX_FMT_NONE)
            return report_error(observer, AVERROR(EINVAL),
                                "there is no pixel format '%s'; `ffmpeg -pix_fmts` lists them",
                                params->pixel_format);
    }
    if (!params->encoder)
        return 0;
    const AVCodecDescriptor *codec = avcodec_descriptor_get_by_name(params->encoder);
    encoder->type = avcodec_find_encoder_by_name(params->encoder);
    if (!encoder->type && codec)
        encoder->type = avcodec_find_encoder(codec->id);
    if (!encoder->type || encoder->type->type != AVMEDIA_TYPE_VIDEO)
        return report_error(observer, AVERROR_ENCODER_NOT_FOUND,
                            "there is no video encoder '%s'; `ffmpeg -encoders` lists them",
                            params->encoder);
    return 0;
}

static void warn_of_losses(const Encoder *encoder, const AVFrame *frame)
{
    const AVFrame *shape = encoder->shape;
    const AVPixFmtDescriptor *from = av_pix_fmt_desc_get(format_planar(frame->format));
    const AVPixFmtDescriptor *to = av_pix_fmt_desc_get(shape->format);
    const char *name = encoder->type->name;
    if (shape->width != frame->width || shape->height != frame->height)
        report_warning(encoder->observer, "%s cannot encode %dx%d; the picture is padded to %dx%d",
                       name, frame->width, frame->height, shape->width, shape->height);
    if (encoder->forced_format != AV_PIX_FMT_NONE)
        return;
    if (to->comp[0].depth < from->comp[0].depth && shape->format != frame->format)
        report_warning(encoder->observer,
                       "the depth falls from %d to %d bits in %s; -c:v ffv1 in .mkv keeps it",
                       from->comp[0].depth, to->comp[0].depth, name);
    if (from->flags & ~to->flags & AV_PIX_FMT_FLAG_ALPHA)
        report_warning(encoder->observer, "the alpha is lost in %s; -c:v ffv1 in .mkv keeps it",
                       name);
}

// Some codecs and containers count frames, not time.
static AVRational choose_time_base(const Encoder *encoder, const AVFrame *frame, AVRational rate)
{
    const bool counts_frames =
        av_match_name(encoder->container->name, "avi,yuv4mpegpipe,mxf,dv,ogv,ogg") ||
        av_match_name(encoder->type->name, "mpeg1video,mpeg2video,dvvideo,libtheora");
    if (counts_frames)
        return av_inv_q(rate);
    const int mpeg4_finest = 65535;
    if (encoder->type->id == AV_CODEC_ID_MPEG4 && frame->time_base.den > mpeg4_finest)
        return (AVRational){1, 60000};
    return frame->time_base;
}

static void configure(const Encoder *encoder, AVRational frame_rate)
{
    AVCodecContext *codec = encoder->codec;
    const AVFrame *shape = encoder->shape;
    codec->width = shape->width;
    codec->height = shape->height;
    codec->pix_fmt = encoder->type->id == AV_CODEC_ID_MJPEG ? format_full_range_twin(shape->format)
                                                            : shape->format;
    codec->sample_aspect_ratio = shape->sample_aspect_ratio;
    codec->color_range = shape->color_range;
    codec->colorspace = shape->colorspace;
    codec->color_primaries = shape->color_primaries;
    codec->color_trc = shape->color_trc;
    codec->chroma_sample_location = shape->chroma_location;
    codec->framerate = frame_rate;
    codec->time_base = choose_time_base(encoder, shape, frame_rate);
    codec->thread_count = 0;
    codec->field_order = frame_field_order(shape);
    if (codec->field_order != AV_FIELD_PROGRESSIVE &&
        av_match_name(avcodec_get_name(codec->codec_id), "h264,mpeg2video,mpeg4,prores,dnxhd"))
        codec->flags |= AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME;
    if (encoder->container->flags & AVFMT_GLOBALHEADER)
        codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
}

static int open_codec(const Encoder *encoder, const AVFrame *first)
{
    const char *name = encoder->type->name;
    AVDictionary *options = NULL;
    int status = av_dict_copy(&options, encoder->params->encoder_options, 0);
    if (status >= 0)
        status = add_default_options(&options, encoder->type, first);
    if (status >= 0)
        status = avcodec_open2(encoder->codec, encoder->type, &options);
    const AVDictionaryEntry *unused = av_dict_get(options, "", NULL, AV_DICT_IGNORE_SUFFIX);
    if (status < 0)
        report_error(encoder->observer, status,
                     "the %s encoder refuses %dx%d %s with these options (%s); see `ffmpeg -h "
                     "encoder=%s`",
                     name, encoder->shape->width, encoder->shape->height,
                     av_get_pix_fmt_name(encoder->shape->format), av_err2str(status), name);
    else if (unused)
        status = report_error(encoder->observer, AVERROR_OPTION_NOT_FOUND,
                              "the %s encoder has no option '%s'; see `ffmpeg -h encoder=%s`", name,
                              unused->key, name);
    av_dict_free(&options);
    return status;
}

static int describe_stream(const Encoder *encoder, AVStream *stream)
{
    static const struct {
        enum AVFrameSideDataType frame;
        enum AVPacketSideDataType stream;
    } carried[] = {
        {AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, AV_PKT_DATA_MASTERING_DISPLAY_METADATA},
        {AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, AV_PKT_DATA_CONTENT_LIGHT_LEVEL},
        {AV_FRAME_DATA_ICC_PROFILE, AV_PKT_DATA_ICC_PROFILE},
        {AV_FRAME_DATA_SPHERICAL, AV_PKT_DATA_SPHERICAL},
        {AV_FRAME_DATA_STEREO3D, AV_PKT_DATA_STEREO3D},
        {AV_FRAME_DATA_DISPLAYMATRIX, AV_PKT_DATA_DISPLAYMATRIX},
    };
    int status = avcodec_parameters_from_context(stream->codecpar, encoder->codec);
    stream->time_base = encoder->codec->time_base;
    stream->avg_frame_rate = encoder->codec->framerate;
    stream->sample_aspect_ratio = encoder->codec->sample_aspect_ratio;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(carried) && status >= 0; i++) {
        const AVFrameSideData *side = av_frame_get_side_data(encoder->shape, carried[i].frame);
        if (side)
            status = stream_set_side_data(stream, carried[i].stream, side->data, side->size);
    }
    return status < 0 ? report_no_memory(encoder->observer) : 0;
}

int encoder_open(Encoder *encoder, const AVFrame *first, AVRational frame_rate, AVStream *stream)
{
    const char *path = encoder->params->path;
    if (!encoder->type)
        encoder->type = default_encoder(encoder->container, path, first);
    if (!encoder->type || encoder->type->type != AVMEDIA_TYPE_VIDEO)
        return report_error(encoder->observer, AVERROR_ENCODER_NOT_FOUND,
                            "%s: there is no video encoder for the %s format; try .mkv", path,
                            encoder->container->name);
    encoder->codec = avcodec_alloc_context3(encoder->type);
    encoder->shape = av_frame_alloc();
    if (!encoder->codec || !encoder->shape || av_frame_copy_props(encoder->shape, first) < 0)
        return report_no_memory(encoder->observer);
    choose_encoded_shape(encoder->shape, encoder->type, encoder->container, encoder->forced_format,
                         first);
    encoder->visible_width = first->width;
    encoder->visible_height = first->height;
    configure(encoder, frame_rate);
    const int status = open_codec(encoder, first);
    if (status < 0)
        return status;
    warn_of_losses(encoder, first);
    return describe_stream(encoder, stream);
}

// Continues the picture's last column and row into the padding.
static void pad(AVFrame *frame, int width, int height)
{
    const AVFrame visible = *frame;
    frame->width = width;
    frame->height = height;
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    for (int i = 0; i < format->nb_components; i++) {
        const int plane = format->comp[i].plane;
        const size_t step = (size_t)format->comp[i].step;
        const ptrdiff_t pitch = frame->linesize[plane];
        uint8_t *row = frame->data[plane];
        for (int y = 0; y < plane_height(frame, plane); y++, row += pitch) {
            if (y >= plane_height(&visible, plane))
                memcpy(row, row - pitch, (size_t)pitch);
            for (int x = plane_width(&visible, plane); x < plane_width(frame, plane); x++)
                memcpy(row + (size_t)x * step, row + (size_t)(x - 1) * step, step);
        }
    }
}

static int conform(Encoder *encoder, AVFrame *result, const AVFrame *frame)
{
    const AVFrame *shape = encoder->shape;
    const bool as_it_is = frame_kinds_equal(frame_kind(frame), frame_kind(shape));
    if ((as_it_is ? av_frame_ref(result, frame) : av_frame_copy_props(result, frame)) < 0)
        return report_no_memory(encoder->observer);
    result->colorspace = shape->colorspace;
    result->color_range = shape->color_range;
    if (as_it_is)
        return 0;

    if (!encoder->warned_of_change &&
        (frame->width != encoder->visible_width || frame->height != encoder->visible_height)) {
        report_warning(encoder->observer, "the size changes to %dx%d; it is scaled back to %dx%d",
                       frame->width, frame->height, encoder->visible_width,
                       encoder->visible_height);
        encoder->warned_of_change = true;
    }
    const int64_t start = clock_ns();
    result->format = shape->format;
    result->width = shape->width;
    result->height = shape->height;
    result->sample_aspect_ratio = shape->sample_aspect_ratio;
    if (av_frame_get_buffer(result, 0) < 0)
        return report_no_memory(encoder->observer);
    result->width = encoder->visible_width;
    result->height = encoder->visible_height;
    const int status = converter_run(&encoder->converter, result, frame, encoder->observer);
    if (status >= 0 && (result->width != shape->width || result->height != shape->height))
        pad(result, shape->width, shape->height);
    report_span(encoder->observer, BURNISH_WORK_CONVERT, start);
    return status;
}

static int settle_time(Encoder *encoder, AVFrame *frame)
{
    const AVRational base = encoder->codec->time_base;
    FrameLength length = {av_rescale_q(frame->pts, frame->time_base, base),
                          FFMAX(1, av_rescale_q(FRAME_DURATION(frame), frame->time_base, base))};
    if (encoder->last_pts != AV_NOPTS_VALUE && length.pts <= encoder->last_pts)
        length.pts = av_sat_add64(encoder->last_pts, 1);
    frame->pts = encoder->last_pts = length.pts;
    FRAME_DURATION(frame) = length.duration;
    frame->time_base = base;
    return av_dynarray2_add((void **)&encoder->lengths, &encoder->length_count, sizeof length,
                            (const uint8_t *)&length)
               ? 0
               : report_no_memory(encoder->observer);
}

static int check_codec(const Encoder *encoder, int status)
{
    if (status >= 0 || status == AVERROR(EAGAIN) || status == AVERROR_EOF)
        return status;
    return report_error(encoder->observer, status, "the %s encoder failed: %s", encoder->type->name,
                        av_err2str(status));
}

int encoder_send(Encoder *encoder, const AVFrame *frame)
{
    if (!frame)
        return check_codec(encoder, avcodec_send_frame(encoder->codec, NULL));
    AVFrame *ready = av_frame_alloc();
    int status = ready ? conform(encoder, ready, frame) : report_no_memory(encoder->observer);
    if (ready && status >= 0)
        status = settle_time(encoder, ready);
    if (ready && status >= 0) {
        ready->format = encoder->codec->pix_fmt;
        ready->pict_type = AV_PICTURE_TYPE_NONE; // or the input's frame types are forced
        ready->quality = encoder->codec->global_quality;
        const int64_t start = clock_ns();
        status = check_codec(encoder, avcodec_send_frame(encoder->codec, ready));
        report_span(encoder->observer, BURNISH_WORK_ENCODE, start);
    }
    av_frame_free(&ready);
    return status;
}

int encoder_receive(Encoder *encoder, AVPacket *packet)
{
    const int64_t start = clock_ns();
    const int status = avcodec_receive_packet(encoder->codec, packet);
    if (status < 0)
        return check_codec(encoder, status);
    report_span(encoder->observer, BURNISH_WORK_ENCODE, start);
    packet->time_base = encoder->codec->time_base;
    for (int i = 0; i < encoder->length_count; i++) {
        if (encoder->lengths[i].pts == packet->pts) {
            packet->duration = encoder->lengths[i].duration;
            encoder->lengths[i] = encoder->lengths[--encoder->length_count];
            break;
        }
    }
    return 0;
}

void encoder_close(Encoder *encoder)
{
    avcodec_free_context(&encoder->codec);
    av_frame_free(&encoder->shape);
    converter_uninit(&encoder->converter);
    av_freep(&encoder->lengths);
}
