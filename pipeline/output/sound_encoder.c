#include "sound_encoder.h"

#include "container.h"
#include "ffmpeg_compat.h"

#include <libavutil/avstring.h>

enum {
    BITS_A_SECOND_A_CHANNEL = 128000,
    FULL_RATE = 44100, // slower sound needs fewer bits, and codecs refuse more
};

bool sound_is_lossless(enum AVCodecID codec)
{
    const AVCodecDescriptor *about = avcodec_descriptor_get(codec);
    return about && (about->props & AV_CODEC_PROP_LOSSLESS) &&
           !(about->props & AV_CODEC_PROP_LOSSY);
}

// The slowest that loses nothing, else the fastest.
static int choose_rate(const AVCodec *type, int wanted)
{
    int best = 0;
    for (const int *rate = encoder_sample_rates(type); rate && *rate; rate++)
        if (best < wanted ? *rate > best : *rate >= wanted && *rate < best)
            best = *rate;
    return best ? best : wanted;
}

static enum AVSampleFormat choose_format(const AVCodec *type, enum AVSampleFormat wanted)
{
    const enum AVSampleFormat *offered = encoder_sample_formats(type);
    enum AVSampleFormat best = *offered;
    for (; *offered != AV_SAMPLE_FMT_NONE; offered++)
        if (av_get_bytes_per_sample(best) <
            FFMIN(av_get_bytes_per_sample(wanted), av_get_bytes_per_sample(*offered)))
            best = *offered;
    return best;
}

static int try_encoder(AVCodecContext **encoder, const AVCodec *type, const AVChannelLayout *layout,
                       const AVCodecContext *decoder, const AVOutputFormat *container)
{
    AVCodecContext *codec = *encoder = avcodec_alloc_context3(type);
    if (!codec || av_channel_layout_copy(&codec->ch_layout, layout) < 0)
        return AVERROR(ENOMEM);
    const int only_rate = container_sound_rate(container);
    codec->sample_rate = choose_rate(type, only_rate ? only_rate : decoder->sample_rate);
    codec->sample_fmt = choose_format(type, decoder->sample_fmt);
    codec->time_base = (AVRational){1, codec->sample_rate};
    codec->bit_rate = av_rescale((int64_t)BITS_A_SECOND_A_CHANNEL * layout->nb_channels,
                                 FFMIN(codec->sample_rate, FULL_RATE), FULL_RATE);
    // These take bit rates from a list only, and their defaults are on it.
    if (av_match_name(type->name, "mp2,ac3,eac3,libvorbis") || sound_is_lossless(type->id))
        codec->bit_rate = 0;
    if (av_match_name(type->name, "libvorbis")) {
        codec->flags |= AV_CODEC_FLAG_QSCALE;
        codec->global_quality = 8 * FF_QP2LAMBDA;
    }
    if (container->flags & AVFMT_GLOBALHEADER)
        codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    codec->log_level_offset = AV_LOG_TRACE; // a refusal is no news
    const int status = avcodec_open2(codec, type, NULL);
    codec->log_level_offset = 0;
    if (status < 0)
        avcodec_free_context(encoder);
    return status == AVERROR(ENOMEM) ? status : 0;
}

// With the sound's own layout, else the usual one for as many channels, else in stereo.
static int try_layouts(AVCodecContext **encoder, const AVCodec *type, const AVCodecContext *decoder,
                       const AVOutputFormat *container)
{
    AVChannelLayout layouts[] = {
        decoder->ch_layout, {0}, AV_CHANNEL_LAYOUT_5POINT1_BACK, AV_CHANNEL_LAYOUT_STEREO};
    av_channel_layout_default(&layouts[1], decoder->ch_layout.nb_channels);
    int status = 0;
    for (size_t i = layouts[0].order == AV_CHANNEL_ORDER_UNSPEC;
         i < FF_ARRAY_ELEMS(layouts) && status >= 0 && !*encoder; i++)
        if (layouts[i].nb_channels <= FFMAX(decoder->ch_layout.nb_channels, 2))
            status = try_encoder(encoder, type, &layouts[i], decoder, container);
    return status;
}

int sound_encoder_open(AVCodecContext **encoder, const AVCodec *type, const AVCodecContext *decoder,
                       const AVOutputFormat *container)
{
    *encoder = NULL;
    if (decoder->sample_rate <= 0 || decoder->ch_layout.nb_channels <= 0)
        return 0;
    if (type)
        return try_layouts(encoder, type, decoder, container);
    const bool is_lossless = sound_is_lossless(decoder->codec_id);
    const char *pcm = av_get_bytes_per_sample(decoder->sample_fmt) > 2 ? "pcm_s24le" : "pcm_s16le";
    const AVCodec *candidates[] = {
        is_lossless ? avcodec_find_encoder(decoder->codec_id) : NULL,
        avcodec_find_encoder_by_name(is_lossless ? pcm : NULL),
        avcodec_find_encoder_by_name(is_lossless ? "flac" : NULL),
        avcodec_find_encoder_by_name("aac"),
        avcodec_find_encoder_by_name("libopus"),
        avcodec_find_encoder_by_name("ac3"),
        avcodec_find_encoder(container->audio_codec),
    };
    int status = 0;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(candidates) && status >= 0 && !*encoder; i++) {
        if (candidates[i] && container_takes(container, &(AVCodecParameters){
                                                            .codec_id = candidates[i]->id,
                                                        }))
            status = try_layouts(encoder, candidates[i], decoder, container);
    }
    return status;
}
