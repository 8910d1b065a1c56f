// Frames in host memory that the device reaches at full speed: pinned for a GPU, shared with a CPU.
#ifndef BURNISH_HOST_POOL_H
#define BURNISH_HOST_POOL_H

#include "device.h"
#include "layout.h"

// The pool grows and never blocks. Its frames keep the device open, and may outlive the pool.
typedef struct HostPool {
    Device *device;
    const BurnishObserver *observer;
    pthread_mutex_t lock;
    AVBufferPool *buffers;
    size_t buffer_size;
    cl_int failure;
} HostPool;

// Without a device it gives ordinary memory, which is not cleared.
void host_pool_init(HostPool *pool, Device *device, const BurnishObserver *observer);
void host_pool_uninit(HostPool *pool);

// Gives `frame`, whose format is set, room for `width` by `height`. Any thread may call this.
int host_pool_get(HostPool *pool, AVFrame *frame, int width, int height);

// A new frame of `format` with the model's size and properties, but not its pixels. The caller
// frees it, on failure too.
int host_pool_get_like(HostPool *pool, AVFrame **frame, const AVFrame *model,
                       enum AVPixelFormat format);

// Where the device finds a frame: its planes lie as in `layout`, counted from `start`.
typedef struct HostLocation {
    uint8_t *start;
    cl_mem memory; // a kernel argument only if the device shares memory
    Layout layout;
} HostLocation;

// False unless the frame lies in a pool of this device, with its rows aligned.
bool host_pool_locate(Device *device, const AVFrame *frame, HostLocation *location);

#endif
