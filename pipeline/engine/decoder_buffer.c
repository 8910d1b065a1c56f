#include "decoder_buffer.h"

#include "host_pool.h"

int allocate_in_host_pool(void *pool, AVFrame *frame, int width, int height)
{
    return host_pool_get(pool, frame, width, height);
}

int decoder_buffer_get(AVCodecContext *codec, AVFrame *frame, int flags, FrameAllocator *allocate,
                       void *opaque)
{
    if (!allocate || codec->codec_type != AVMEDIA_TYPE_VIDEO ||
        !(codec->codec->capabilities & AV_CODEC_CAP_DR1) || !format_is_uploadable(frame->format))
        return avcodec_default_get_buffer2(codec, frame, flags);
    int width = frame->width;
    int height = frame->height;
    int alignments[AV_NUM_DATA_POINTERS];
    avcodec_align_dimensions2(codec, &width, &height, alignments);
    return allocate(opaque, frame, width, height);
}
