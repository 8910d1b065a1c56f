// A photograph's EXIF, XMP, captions and resolution. Its frame keeps the original file in
// `opaque_ref`, and they are copied from there into the encoded one.
#ifndef BURNISH_PHOTO_TAGS_H
#define BURNISH_PHOTO_TAGS_H

#include "report.h"

#include <libavcodec/avcodec.h>
#include <stdbool.h>

// These fail only for want of memory, and do not report that.

// Also gives the frame its orientation. `name` is the file's.
int photo_tags_attach(AVFrame *frame, const AVPacket *file, const char *name,
                      const BurnishObserver *observer);

bool photo_tags_exist(const AVFrame *frame);
bool photo_tags_fit(enum AVCodecID codec);

// For what the encoder writes itself.
int photo_tags_add_options(AVDictionary **options, const AVCodec *encoder, const AVFrame *frame);

// `picture` is a whole file, with its frame's `opaque_ref`. `shape` gives the ICC profile.
int photo_tags_insert(AVPacket *picture, const AVFrame *shape, const char *name,
                      const BurnishObserver *observer);

#endif
