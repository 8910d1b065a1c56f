// The public pool.
#include "decoder_buffer.h"
#include "device_handle.h"
#include "ffmpeg_compat.h"
#include "files/no_observer.h"
#include "frame_shape.h"
#include "host_pool.h"

#include <libavutil/mem.h>

struct BurnishPool {
    BurnishObserver observer;
    HostPool frames;
};

int burnish_pool_open(BurnishPool **pool, BurnishDevice *device, const BurnishObserver *observer)
{
    *pool = NULL;
    observer = observer_or_none(observer);
    if (!device)
        return report_error(observer, AVERROR(EINVAL), "a pool needs a device, and none was given");
    Device *opened = NULL;
    const int status = device_from_handle(device, &opened);
    if (status < 0)
        return status;
    BurnishPool *self = *pool = av_malloc(sizeof *self);
    if (!self)
        return report_no_memory(observer);
    self->observer = *observer;
    host_pool_init(&self->frames, opened, &self->observer);
    return 0;
}

int burnish_pool_get(BurnishPool *pool, AVFrame *frame)
{
    const int status = check_frame_shape("the frame", frame, &pool->observer);
    if (status < 0)
        return status;
    if (frame->buf[0])
        return report_error(&pool->observer, AVERROR(EINVAL),
                            "the frame has a buffer already; call av_frame_unref() first");
    return frame_get_from_pool(frame, &pool->frames);
}

int burnish_pool_get_buffer2(BurnishPool *pool, AVCodecContext *decoder, AVFrame *frame, int flags)
{
    const int status =
        check_frame_size(decoder->codec->name, decoder->width, decoder->height, &pool->observer);
    return status < 0
               ? status
               : decoder_buffer_get(decoder, frame, flags, allocate_in_host_pool, &pool->frames);
}

static int get_buffer(AVCodecContext *decoder, AVFrame *frame, int flags)
{
    return burnish_pool_get_buffer2(decoder->opaque, decoder, frame, flags);
}

void burnish_pool_attach(BurnishPool *pool, AVCodecContext *decoder)
{
    decoder->opaque = pool;
    decoder->get_buffer2 = get_buffer;
    decoder_allow_threaded_buffers(decoder);
}

void burnish_pool_close(BurnishPool **pool)
{
    if (*pool)
        host_pool_uninit(&(*pool)->frames);
    av_freep(pool);
}
