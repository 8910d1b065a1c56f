#include "encoder.h"

#include "container.h"
#include "encoded_shape.h"
#include "encoder_choice.h"
#include "ffmpeg_compat.h"
#include "layout.h"
#include "losses.h"
#include "palette.h"
#include "recording.h"
#include "records/photo_tags.h"
#include "records/side_data.h"
#include "upload.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>

typedef struct FrameNotes {
    int64_t pts, duration;
    AVBufferRef *original; // see photo_tags.h
} FrameNotes;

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
    return params->encoder
               ? find_encoder(&encoder->type, params->encoder, AVMEDIA_TYPE_VIDEO, observer)
               : 0;
}

// Some codecs and containers count frames, not time.
static AVRational choose_time_base(const Encoder *encoder, const AVFrame *frame, AVRational rate)
{
    const bool counts_frames =
        av_match_name(encoder->container->name, "avi,yuv4mpegpipe,mxf,dv,ogv,ogg,h264,hevc") ||
        av_match_name(encoder->type->name, "mpeg1video,mpeg2video,dvvideo,libtheora");
    if (counts_frames)
        return av_inv_q(rate);
    const int mpeg4_finest = 65535;
    if (encoder->type->id == AV_CODEC_ID_MPEG4 && frame->time_base.den > mpeg4_finest)
        return (AVRational){1, 60000};
    return frame->time_base;
}

static bool takes_palette(const Encoder *encoder)
{
    return encoder->type->id == AV_CODEC_ID_GIF && encoder->shape->format == AV_PIX_FMT_RGB32;
}

static void configure(const Encoder *encoder, AVRational frame_rate)
{
    AVCodecContext *codec = encoder->codec;
    const AVFrame *shape = encoder->shape;
    codec->width = shape->width;
    codec->height = shape->height;
    codec->pix_fmt = encoder->type->id == AV_CODEC_ID_MJPEG ? format_full_range_twin(shape->format)
                                                            : shape->format;
    if (takes_palette(encoder))
        codec->pix_fmt = AV_PIX_FMT_PAL8;
    // AVI has no presentation times, so reordered frames would show late.
    if (av_match_name(encoder->container->name, "avi"))
        codec->max_b_frames = 0;
    codec->sample_aspect_ratio = shape->sample_aspect_ratio;
    codec->color_range = shape->color_range;
    codec->colorspace = shape->colorspace;
    codec->color_primaries = shape->color_primaries;
    codec->color_trc = shape->color_trc;
    codec->chroma_sample_location = shape->chroma_location;
    codec->framerate = frame_rate;
    codec->time_base = choose_time_base(encoder, shape, frame_rate);
    codec->thread_count = encoder->threads;
    if (encoder->is_single) {
        codec->thread_type = FF_THREAD_SLICE;
        // FFmpeg makes no tables of its own for a JPEG that threads share.
        if (av_dict_get(encoder->params->encoder_options, "huffman", NULL, 0))
            codec->thread_count = 1;
    }
    codec->field_order = frame_field_order(shape);
    if (codec->field_order != AV_FIELD_PROGRESSIVE &&
        av_match_name(avcodec_get_name(codec->codec_id), "h264,mpeg2video,mpeg4,prores,dnxhd"))
        codec->flags |= AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME;
    if (encoder->container->flags & AVFMT_GLOBALHEADER)
        codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
}

// Only a `loud` attempt reports its failure.
static int try_codec(Encoder *encoder, const AVFrame *first, AVRational frame_rate, bool loud)
{
    const char *name = encoder->type->name;
    avcodec_free_context(&encoder->codec);
    encoder->codec = avcodec_alloc_context3(encoder->type);
    AVDictionary *options = NULL;
    if (!encoder->codec || av_dict_copy(&options, encoder->params->encoder_options, 0) < 0 ||
        set_default_matrix(encoder->codec, options, first) < 0 ||
        (encoder->is_live &&
         recording_add_encoder_options(&options, encoder->type, first, frame_rate) < 0) ||
        add_default_options(&options, encoder, first) < 0 ||
        photo_tags_add_options(&options, encoder->type, first) < 0) {
        av_dict_free(&options);
        return loud ? report_no_memory(encoder->observer) : AVERROR(ENOMEM);
    }
    configure(encoder, frame_rate);
    encoder->codec->log_level_offset = loud ? 0 : AV_LOG_TRACE;
    int status = encoder->device ? upload_prepare(encoder->codec, encoder->device) : 0;
    if (status >= 0)
        status = avcodec_open2(encoder->codec, encoder->type, &options);
    encoder->codec->log_level_offset = 0;
    const AVDictionaryEntry *unused = av_dict_get(options, "", NULL, AV_DICT_IGNORE_SUFFIX);
    if (status < 0 && loud)
        report_error(encoder->observer, status,
                     "%s: the %s encoder refuses %dx%d %s with these options (%s); see `ffmpeg -h "
                     "encoder=%s`",
                     encoder->params->path, name, encoder->shape->width, encoder->shape->height,
                     av_get_pix_fmt_name(encoder->shape->format), av_err2str(status), name);
    if (status >= 0 && unused)
        status =
            report_error(loud ? encoder->observer : &(BurnishObserver){0}, AVERROR_OPTION_NOT_FOUND,
                         "the %s encoder has no option '%s'; see `ffmpeg -h encoder=%s`", name,
                         unused->key, name);
    av_dict_free(&options);
    return status;
}

// Encoders do not list the sizes that they take, so ever rounder ones are tried.
static int open_codec(Encoder *encoder, const AVFrame *first, AVRational frame_rate)
{
    AVFrame *shape = encoder->shape;
    const int width = shape->width;
    const int height = shape->height;
    int status = try_codec(encoder, first, frame_rate, false);
    for (int step = 2; step <= 64 && status < 0 && status != AVERROR(ENOMEM); step *= 2) {
        if (shape->width % step == 0 && shape->height % step == 0)
            continue;
        shape->width = FFALIGN(width, step);
        shape->height = FFALIGN(height, step);
        status = try_codec(encoder, first, frame_rate, false);
    }
    if (status >= 0)
        return 0;
    shape->width = width;
    shape->height = height;
    return try_codec(encoder, first, frame_rate, true);
}

static int describe_stream(const Encoder *encoder, AVStream *stream)
{
    stream->time_base = encoder->codec->time_base;
    stream->avg_frame_rate = encoder->codec->framerate;
    stream->sample_aspect_ratio = encoder->codec->sample_aspect_ratio;
    if (avcodec_parameters_from_context(stream->codecpar, encoder->codec) < 0 ||
        side_data_to_stream(stream, encoder->shape) < 0)
        return report_no_memory(encoder->observer);
    return 0;
}

int encoder_open(Encoder *encoder, const AVFrame *first, AVRational frame_rate, AVStream *stream)
{
    if (!encoder->type)
        encoder->type = default_encoder(encoder, first);
    if (!encoder->type || encoder->type->type != AVMEDIA_TYPE_VIDEO)
        return report_error(encoder->observer, AVERROR_ENCODER_NOT_FOUND,
                            "%s: there is no video encoder for the %s format; try .mkv",
                            encoder->params->path, encoder->container->name);
    const enum AVPixelFormat forced = encoder->forced_format;
    if (encoder->type->id == AV_CODEC_ID_RAWVIDEO && forced != AV_PIX_FMT_NONE &&
        container_raw_format(encoder->container, forced) != forced)
        return report_error(encoder->observer, AVERROR(EINVAL),
                            "%s cannot hold raw %s; leave -pix_fmt out, or use .nut",
                            encoder->params->path, av_get_pix_fmt_name(forced));
    encoder->shape = av_frame_alloc();
    if (!encoder->shape || av_frame_copy_props(encoder->shape, first) < 0)
        return report_no_memory(encoder->observer);
    if (encoder->is_live && encoder->forced_format == AV_PIX_FMT_NONE)
        encoder->forced_format = recording_pixel_format(encoder->container, encoder->type, first);
    choose_encoded_shape(encoder->shape, encoder->type, encoder->container, encoder->forced_format,
                         first);
    encoder->first_kind = frame_kind(first);
    int status = upload_open_device(&encoder->device, encoder->type, encoder->observer);
    if (status >= 0)
        status = open_codec(encoder, first, frame_rate);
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
    const FrameKind first = encoder->first_kind;
    const bool is_resized = frame->width != first.width || frame->height != first.height;
    if (!encoder->warned_of_change && (is_resized || frame->format != first.format)) {
        report_warning(encoder->observer,
                       "%s: the picture changes to %dx%d %s; it is converted to its first %dx%d %s",
                       encoder->params->path, frame->width, frame->height,
                       av_get_pix_fmt_name(frame->format), first.width, first.height,
                       av_get_pix_fmt_name(first.format));
        encoder->warned_of_change = true;
    }
    const bool as_it_is = !is_resized && frame_kinds_equal(frame_kind(frame), frame_kind(shape));
    if ((as_it_is ? av_frame_ref(result, frame) : av_frame_copy_props(result, frame)) < 0)
        return report_no_memory(encoder->observer);
    result->colorspace = shape->colorspace;
    result->color_range = shape->color_range;
    result->sample_aspect_ratio = shape->sample_aspect_ratio;
    if (!av_frame_get_side_data(shape, AV_FRAME_DATA_ICC_PROFILE))
        av_frame_remove_side_data(result, AV_FRAME_DATA_ICC_PROFILE);
    if (as_it_is)
        return 0;

    const int64_t start = clock_ns();
    result->format = shape->format;
    result->width = shape->width;
    result->height = shape->height;
    if (av_frame_get_buffer(result, 0) < 0)
        return report_no_memory(encoder->observer);
    result->width = first.width;
    result->height = first.height;
    const int status = converter_run(&encoder->converter, result, frame, encoder->observer);
    if (status >= 0 && (result->width != shape->width || result->height != shape->height))
        pad(result, shape->width, shape->height);
    report_span(encoder->observer, BURNISH_WORK_CONVERT, start);
    return status;
}

static void check_steadiness(Encoder *encoder, int64_t wanted_pts)
{
    const bool holds_gaps = !av_match_name(encoder->container->name, "yuv4mpegpipe,mxf,dv");
    const bool is_moved = wanted_pts < encoder->last_pts ||
                          (!holds_gaps && wanted_pts > av_sat_add64(encoder->last_pts, 2));
    if (is_moved && !encoder->warned_of_times)
        report_warning(encoder->observer,
                       "%s holds a steady frame rate only, so frames move in time; .mkv and .mp4 "
                       "keep their times",
                       encoder->params->path);
    encoder->warned_of_times |= is_moved;
}

static int settle_time(Encoder *encoder, AVFrame *frame)
{
    const AVRational base = encoder->codec->time_base;
    FrameNotes notes = {av_rescale_q(frame->pts, frame->time_base, base),
                        FFMAX(1, av_rescale_q(FRAME_DURATION(frame), frame->time_base, base)),
                        frame->opaque_ref};
    if (encoder->last_pts != AV_NOPTS_VALUE) {
        check_steadiness(encoder, notes.pts);
        notes.pts = FFMAX(notes.pts, av_sat_add64(encoder->last_pts, 1));
    }
    frame->pts = encoder->last_pts = notes.pts;
    FRAME_DURATION(frame) = notes.duration;
    frame->time_base = base;
    FrameNotes *all = av_fast_realloc(encoder->notes, &encoder->notes_bytes,
                                      ((size_t)encoder->note_count + 1) * sizeof notes);
    if (!all)
        return report_no_memory(encoder->observer);
    encoder->notes = all;
    all[encoder->note_count++] = notes;
    frame->opaque_ref = NULL;
    encoder->sent++;
    return 0;
}

static int check_codec(const Encoder *encoder, int status)
{
    if (status >= 0 || status == AVERROR(EAGAIN) || status == AVERROR_EOF)
        return status;
    return report_error(encoder->observer, status, "%s: the %s encoder failed: %s",
                        encoder->params->path, encoder->type->name, av_err2str(status));
}

int encoder_send(Encoder *encoder, const AVFrame *frame)
{
    if (!frame)
        return check_codec(encoder, avcodec_send_frame(encoder->codec, NULL));
    AVFrame *ready = av_frame_alloc();
    int status = ready ? conform(encoder, ready, frame) : report_no_memory(encoder->observer);
    if (ready && status >= 0 && takes_palette(encoder))
        status = reduce_to_palette(ready, encoder->observer);
    if (ready && status >= 0)
        status = settle_time(encoder, ready);
    if (ready && status >= 0 && encoder->device)
        status = check_codec(encoder, upload_frame(encoder->codec, ready));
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
    // x265 gives rubbish for the decoding times of a clip too short to be reordered.
    if (encoder->type->id == AV_CODEC_ID_HEVC && encoder->sent <= 2)
        packet->dts = packet->pts;
    for (int i = 0; i < encoder->note_count; i++) {
        if (encoder->notes[i].pts == packet->pts) {
            packet->duration = encoder->notes[i].duration;
            packet->opaque_ref = encoder->notes[i].original;
            encoder->notes[i] = encoder->notes[--encoder->note_count];
            break;
        }
    }
    return 0;
}

void encoder_close(Encoder *encoder)
{
    avcodec_free_context(&encoder->codec);
    av_buffer_unref(&encoder->device);
    av_frame_free(&encoder->shape);
    converter_uninit(&encoder->converter);
    for (int i = 0; i < encoder->note_count; i++)
        av_buffer_unref(&encoder->notes[i].original);
    av_freep(&encoder->notes);
}
