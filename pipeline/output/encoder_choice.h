// The defaults for an output: its encoder, and that encoder's quality.
#ifndef BURNISH_ENCODER_CHOICE_H
#define BURNISH_ENCODER_CHOICE_H

#include "encoder.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

// NULL if the container holds no video, or this FFmpeg cannot encode it.
const AVCodec *default_encoder(const Encoder *encoder, const AVFrame *frame);

// By an encoder's name or a codec's.
int find_encoder(const AVCodec **encoder, const char *name, enum AVMediaType type,
                 const BurnishObserver *observer);

// Adds what `options` leaves open. The quality is such that no loss can be seen.
int add_default_options(AVDictionary **options, const Encoder *encoder, const AVFrame *frame);
int set_default_matrix(AVCodecContext *codec, const AVDictionary *options, const AVFrame *frame);

#endif
