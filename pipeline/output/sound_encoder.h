// The encoder for sound that must be converted: the one that loses least, at a generous rate.
#ifndef BURNISH_SOUND_ENCODER_H
#define BURNISH_SOUND_ENCODER_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <stdbool.h>

bool sound_is_lossless(enum AVCodecID codec);

// Leaves `*encoder` NULL if there is none for such sound. A NULL `type` chooses one. It fails only
// for want of memory, and reports nothing.
int sound_encoder_open(AVCodecContext **encoder, const AVCodec *type, const AVCodecContext *decoder,
                       const AVOutputFormat *container);

#endif
