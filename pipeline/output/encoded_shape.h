// The layout, size and colour tags of the frames that an encoder is given.
#ifndef BURNISH_ENCODED_SHAPE_H
#define BURNISH_ENCODED_SHAPE_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <stdbool.h>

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
