// Every difference between FFmpeg 5.1 and its successors.
#ifndef BURNISH_FFMPEG_COMPAT_H
#define BURNISH_FFMPEG_COMPAT_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <stdbool.h>

#define FFMPEG_6_0 (LIBAVCODEC_VERSION_MAJOR >= 60)
#define FFMPEG_6_1 (LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100))
#define FFMPEG_7_1 (LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 19, 100))

#define MATROSKA_ALLOWS_FOR_OPUS_DELAY FFMPEG_6_0
#define BUFFER_FILTER_TAKES_COLOUR (LIBAVCODEC_VERSION_MAJOR >= 61)

#if FFMPEG_6_0
#define FRAME_DURATION(frame) ((frame)->duration)
#else
#define FRAME_DURATION(frame) ((frame)->pkt_duration)
#endif

// AV_FIELD_PROGRESSIVE, AV_FIELD_TT or AV_FIELD_BB.
static inline enum AVFieldOrder frame_field_order(const AVFrame *frame)
{
#if FFMPEG_6_1
    const bool interlaced = frame->flags & AV_FRAME_FLAG_INTERLACED;
    const bool top_first = frame->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST;
#else
    const bool interlaced = frame->interlaced_frame;
    const bool top_first = frame->top_field_first;
#endif
    if (!interlaced)
        return AV_FIELD_PROGRESSIVE;
    return top_first ? AV_FIELD_TT : AV_FIELD_BB;
}

static inline void frame_set_field_order(AVFrame *frame, enum AVFieldOrder order)
{
    const bool interlaced = order != AV_FIELD_PROGRESSIVE;
    const bool top_first = order == AV_FIELD_TT || order == AV_FIELD_TB;
#if FFMPEG_6_1
    frame->flags &= ~(AV_FRAME_FLAG_INTERLACED | AV_FRAME_FLAG_TOP_FIELD_FIRST);
    frame->flags |= (interlaced ? AV_FRAME_FLAG_INTERLACED : 0) |
                    (top_first ? AV_FRAME_FLAG_TOP_FIELD_FIRST : 0);
#else
    frame->interlaced_frame = interlaced;
    frame->top_field_first = top_first;
#endif
}

static inline void decoder_allow_threaded_buffers(AVCodecContext *decoder)
{
#if FFMPEG_6_0
    (void)decoder;
#else
    AV_NOWARN_DEPRECATED(decoder->thread_safe_callbacks = 1;)
#endif
}

#if FFMPEG_7_1
static inline const void *encoder_config(const AVCodec *codec, enum AVCodecConfig config)
{
    const void *values = NULL;
    avcodec_get_supported_config(NULL, codec, config, 0, &values, NULL);
    return values;
}
#define ENCODER_LIST(codec, member, config) encoder_config(codec, AV_CODEC_CONFIG_##config)
#else
#define ENCODER_LIST(codec, member, config) ((codec)->member)
#endif

// These end with AV_PIX_FMT_NONE, AV_SAMPLE_FMT_NONE and 0. NULL if the encoder takes any.
#define encoder_pixel_formats(codec) ENCODER_LIST(codec, pix_fmts, PIX_FORMAT)
#define encoder_sample_formats(codec) ENCODER_LIST(codec, sample_fmts, SAMPLE_FORMAT)
#define encoder_sample_rates(codec) ENCODER_LIST(codec, supported_samplerates, SAMPLE_RATE)

// Newer encoders would write the record beside the one that we do.
static inline void frame_drop_exif(AVFrame *frame)
{
#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(60, 10, 100)
    av_frame_remove_side_data(frame, AV_FRAME_DATA_EXIF);
#else
    (void)frame;
#endif
}

static inline const AVPacketSideData *stream_side_data(const AVStream *stream, int *count)
{
#if FFMPEG_6_1
    *count = stream->codecpar->nb_coded_side_data;
    return stream->codecpar->coded_side_data;
#else
    *count = stream->nb_side_data;
    return stream->side_data;
#endif
}

// Replaces any entry of that type.
static inline int stream_set_side_data(AVStream *stream, enum AVPacketSideDataType type,
                                       const uint8_t *data, size_t size)
{
#if FFMPEG_6_1
    AVCodecParameters *parameters = stream->codecpar;
    const AVPacketSideData *entry = av_packet_side_data_new(
        &parameters->coded_side_data, &parameters->nb_coded_side_data, type, size, 0);
    uint8_t *copy = entry ? entry->data : NULL;
#else
    uint8_t *copy = av_stream_new_side_data(stream, type, size);
#endif
    if (!copy)
        return AVERROR(ENOMEM);
    memcpy(copy, data, size);
    return 0;
}

#endif
