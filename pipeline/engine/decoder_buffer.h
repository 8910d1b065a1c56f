// A decoder's `get_buffer2`, with memory of ours.
#ifndef BURNISH_DECODER_BUFFER_H
#define BURNISH_DECODER_BUFFER_H

#include <libavcodec/avcodec.h>

// Gives the frame, whose format is set, room for `width` by `height`.
typedef int FrameAllocator(void *opaque, AVFrame *frame, int width, int height);

// A FrameAllocator for a HostPool.
int allocate_in_host_pool(void *pool, AVFrame *frame, int width, int height);

// libavcodec's own memory serves if `allocate` is NULL, if the decoder takes no other, or if the
// frame would be converted anyway.
int decoder_buffer_get(AVCodecContext *codec, AVFrame *frame, int flags, FrameAllocator *allocate,
                       void *opaque);

#endif
