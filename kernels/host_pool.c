#include "host_pool.h"

#include <libavutil/common.h>
#include <libavutil/mem.h>
#include <stdlib.h>
#include <string.h>

enum {
    PAGE_BYTES = 4096,
    // Decoders and libswscale read a little past the last row.
    TAIL_BYTES = 4 * ROW_ALIGNMENT,
};

typedef struct HostBuffer {
    struct HostBuffer *next;
    Device *device;
    cl_mem memory;
    uint8_t *data;
} HostBuffer;

static cl_int allocate_shared(HostBuffer *buffer, size_t size)
{
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    buffer->data = aligned_alloc(PAGE_BYTES, FFALIGN(size, (size_t)PAGE_BYTES));
    if (buffer->data)
        buffer->memory =
            clCreateBuffer(buffer->device->context, CL_MEM_USE_HOST_PTR, size, buffer->data, &code);
    return code;
}

static cl_int allocate_pinned(HostBuffer *buffer, size_t size)
{
    Device *device = buffer->device;
    cl_int code = CL_SUCCESS;
    buffer->memory = clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &code);
    if (buffer->memory)
        buffer->data =
            clEnqueueMapBuffer(device->mapping_queue, buffer->memory, CL_TRUE,
                               CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &code);
    return code;
}

static void destroy(HostBuffer *buffer)
{
    Device *device = buffer->device;
    if (buffer->data && !device->shares_memory) {
        clEnqueueUnmapMemObject(device->mapping_queue, buffer->memory, buffer->data, 0, NULL, NULL);
        clFlush(device->mapping_queue);
    }
    if (buffer->memory)
        clReleaseMemObject(buffer->memory);
    if (device->shares_memory)
        free(buffer->data);
    av_free(buffer);
    device_release(&device);
}

static void unlist_and_destroy(void *opaque, uint8_t *data)
{
    (void)data;
    HostBuffer *buffer = opaque;
    pthread_mutex_lock(&buffer->device->host_lock);
    HostBuffer **link = &buffer->device->host_buffers;
    while (*link != buffer)
        link = &(*link)->next;
    *link = buffer->next;
    pthread_mutex_unlock(&buffer->device->host_lock);
    destroy(buffer);
}

static AVBufferRef *create(void *opaque, size_t size)
{
    HostPool *pool = opaque;
    Device *device = pool->device;
    HostBuffer *buffer = av_mallocz(sizeof *buffer);
    if (!buffer)
        return NULL;
    buffer->device = device_retain(device);
    pool->failure = (device->shares_memory ? allocate_shared : allocate_pinned)(buffer, size);
    AVBufferRef *reference =
        pool->failure ? NULL : av_buffer_create(buffer->data, size, unlist_and_destroy, buffer, 0);
    if (!reference) {
        destroy(buffer);
        return NULL;
    }
    // A decoder leaves the damaged parts of a frame unwritten; they must not show old memory.
    memset(buffer->data, 0, size);
    pthread_mutex_lock(&device->host_lock);
    buffer->next = device->host_buffers;
    device->host_buffers = buffer;
    pthread_mutex_unlock(&device->host_lock);
    return reference;
}

void host_pool_init(HostPool *pool, Device *device, const BurnishObserver *observer)
{
    *pool = (HostPool){.device = device ? device_retain(device) : NULL, .observer = observer};
    pthread_mutex_init(&pool->lock, NULL);
}

void host_pool_uninit(HostPool *pool)
{
    if (!pool->observer)
        return;
    av_buffer_pool_uninit(&pool->buffers);
    pthread_mutex_destroy(&pool->lock);
    device_release(&pool->device);
}

int host_pool_get(HostPool *pool, AVFrame *frame, int width, int height)
{
    const Layout layout = layout_for(frame->format, width, height);
    const size_t size = layout.size + TAIL_BYTES;
    pthread_mutex_lock(&pool->lock);
    if (!pool->buffers || size != pool->buffer_size) {
        av_buffer_pool_uninit(&pool->buffers);
        pool->buffers = pool->device ? av_buffer_pool_init2(size, pool, create, NULL)
                                     : av_buffer_pool_init(size, av_buffer_alloc);
        pool->buffer_size = size;
    }
    frame->buf[0] = pool->buffers ? av_buffer_pool_get(pool->buffers) : NULL;
    const cl_int failure = pool->failure;
    pthread_mutex_unlock(&pool->lock);
    if (!frame->buf[0] && failure)
        return report_opencl(pool->observer, failure, "allocate a frame in host memory");
    if (!frame->buf[0])
        return report_no_memory(pool->observer);
    for (int plane = 0; plane < layout.planes; plane++) {
        frame->data[plane] = frame->buf[0]->data + layout.offset[plane];
        frame->linesize[plane] = layout.pitch[plane];
    }
    frame->extended_data = frame->data;
    return 0;
}

int host_pool_get_like(HostPool *pool, AVFrame **frame, const AVFrame *model,
                       enum AVPixelFormat format)
{
    AVFrame *self = *frame = av_frame_alloc();
    if (!self || av_frame_copy_props(self, model) < 0)
        return report_no_memory(pool->observer);
    self->format = format;
    self->width = model->width;
    self->height = model->height;
    return host_pool_get(pool, self, self->width, self->height);
}

static cl_mem memory_at(Device *device, const uint8_t *data)
{
    pthread_mutex_lock(&device->host_lock);
    const HostBuffer *buffer = device->host_buffers;
    while (buffer && buffer->data != data)
        buffer = buffer->next;
    cl_mem memory = buffer ? buffer->memory : NULL;
    pthread_mutex_unlock(&device->host_lock);
    return memory;
}

bool host_pool_locate(Device *device, const AVFrame *frame, HostLocation *location)
{
    const AVBufferRef *buffer = frame->buf[0];
    if (!buffer)
        return false;
    *location = (HostLocation){buffer->data, memory_at(device, buffer->data), {0}};
    Layout *layout = &location->layout;
    layout->planes = av_pix_fmt_count_planes(frame->format);
    for (int plane = 0; plane < layout->planes; plane++) {
        const int pitch = frame->linesize[plane];
        const size_t offset = (uintptr_t)frame->data[plane] - (uintptr_t)buffer->data;
        if (pitch <= 0 || pitch % ROW_ALIGNMENT || offset % ROW_ALIGNMENT || offset > buffer->size)
            return false;
        layout->pitch[plane] = pitch;
        layout->offset[plane] = offset;
        layout->size =
            FFMAX(layout->size, offset + (size_t)pitch * (size_t)plane_height(frame, plane));
    }
    return location->memory && layout->size <= buffer->size;
}
