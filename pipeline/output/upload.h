// For hardware encoders, such as VAAPI's, that take frames in their own memory only.
#ifndef BURNISH_UPLOAD_H
#define BURNISH_UPLOAD_H

#include "report.h"

#include <libavcodec/avcodec.h>
#include <stdbool.h>

bool upload_is_needed(const AVCodec *encoder);

// Leaves `*device` NULL for other encoders.
int upload_open_device(AVBufferRef **device, const AVCodec *encoder,
                       const BurnishObserver *observer);

// These two report nothing. The first is for a codec that is set up for frames in host memory.
int upload_prepare(AVCodecContext *codec, AVBufferRef *device);
int upload_frame(const AVCodecContext *codec, AVFrame *frame);

#endif
