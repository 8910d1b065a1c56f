// The defaults for an output: its encoder, that encoder's quality, and the frames it is given.
#ifndef BURNISH_ENCODER_CHOICE_H
#define BURNISH_ENCODER_CHOICE_H

#include "encoder.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <stdbool.h>

// NULL if the container holds no video, or this FFmpeg cannot encode it.
const AVCodec *default_encoder(const AVOutputFormat *container, const BurnishOutputParams *params,
                               const AVFrame *frame);

// By an encoder's name or a codec's.
int find_encoder(const AVCodec **encoder, const char *name, enum AVMediaType type,
                 const BurnishObserver *observer);

// Adds what `options` leaves open. The quality is such that no loss can be seen.
int add_default_options(AVDictionary **options, const Encoder *encoder, const AVFrame *frame);
int set_default_matrix(AVCodecContext *codec, const AVDictionary *options, const AVFrame *frame);

// A palette has alpha only if one of its colours is not opaque.
bool frame_has_alpha(const AVFrame *frame);

// Players expect YUV 4:2:0 from these, and whole chroma samples.
bool encoder_is_for_delivery(const AVCodec *encoder);

// Whether players can tell the range of its YUV.
bool output_tags_range(const AVCodec *encoder, const AVOutputFormat *container);

// Sets the format, size and colour tags of `target` to those nearest to `frame` that the encoder
// takes. `forced` is a pixel format, or AV_PIX_FMT_NONE.
void choose_encoded_shape(AVFrame *target, const AVCodec *encoder, const AVOutputFormat *container,
                          enum AVPixelFormat forced, const AVFrame *frame);

#endif
