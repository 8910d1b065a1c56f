// Part of <burnish.h>: frames in memory that a device's engines take without a copy on the host. It
// is pinned for a GPU, and shared with a CPU. A pool grows as needed, and never blocks.
#ifndef BURNISH_PUBLIC_POOL_H
#define BURNISH_PUBLIC_POOL_H

#include <burnish/engine.h>

struct AVCodecContext;
typedef struct BurnishPool BurnishPool;

// It keeps buffers of one size, so give each stream its own. `observer` may be NULL.
int burnish_pool_open(BurnishPool **pool, BurnishDevice *device, const BurnishObserver *observer);

// As av_frame_get_buffer(): the frame has a format and a size, and no buffer yet. The pool goes on
// after a failure.
int burnish_pool_get(BurnishPool *pool, AVFrame *frame);

// Before avcodec_open2(), has the decoder write into the pool, which must outlive it. This takes
// its `opaque` and `get_buffer2`. Decoders that cannot, such as libdav1d, keep their own memory.
void burnish_pool_attach(BurnishPool *pool, struct AVCodecContext *decoder);

// If you need `opaque` yourself, call this from a `get_buffer2` of your own instead.
int burnish_pool_get_buffer2(BurnishPool *pool, struct AVCodecContext *decoder, AVFrame *frame,
                             int flags);

void burnish_pool_close(BurnishPool **pool);

#endif
