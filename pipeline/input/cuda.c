#include "cuda.h"

#include <dlfcn.h>
#include <libavutil/hwcontext.h>
#include <libavutil/mem.h>
#include <stdbool.h>

enum {
    MOST_REGISTERED = 64,
    NON_BLOCKING_STREAM = 1,
};

// The start of AVCUDADeviceContext, whose header needs NVIDIA's.
typedef struct Handles {
    void *context, *stream;
} Handles;

struct Cuda {
    void *library;
    int (*push_context)(void *context);
    int (*pop_context)(void **context);
    int (*create_stream)(void **stream, unsigned flags);
    int (*destroy_stream)(void *stream);
    int (*register_memory)(void *start, size_t size, unsigned flags);
    int (*unregister_memory)(void *start);

    Handles *handles;
    void *registered[MOST_REGISTERED];
    int count;
};

static bool find(const Cuda *cuda, void *function, const char *name)
{
    return (*(void **)function = dlsym(cuda->library, name));
}

Cuda *cuda_open(AVBufferRef *device)
{
    Cuda *cuda = av_mallocz(sizeof *cuda);
    if (!cuda)
        return NULL;
    cuda->library = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!cuda->library || !find(cuda, &cuda->push_context, "cuCtxPushCurrent_v2") ||
        !find(cuda, &cuda->pop_context, "cuCtxPopCurrent_v2") ||
        !find(cuda, &cuda->create_stream, "cuStreamCreate") ||
        !find(cuda, &cuda->destroy_stream, "cuStreamDestroy_v2") ||
        !find(cuda, &cuda->register_memory, "cuMemHostRegister_v2") ||
        !find(cuda, &cuda->unregister_memory, "cuMemHostUnregister")) {
        if (cuda->library)
            dlclose(cuda->library);
        av_free(cuda);
        return NULL;
    }
    cuda->handles = ((AVHWDeviceContext *)device->data)->hwctx;
    cuda->push_context(cuda->handles->context);
    cuda->create_stream(&cuda->handles->stream, NON_BLOCKING_STREAM);
    cuda->pop_context(&(void *){0});
    return cuda;
}

void cuda_register(Cuda *cuda, const AVBufferRef *buffer)
{
    if (!cuda || cuda->count == MOST_REGISTERED)
        return;
    for (int i = 0; i < cuda->count; i++)
        if (cuda->registered[i] == buffer->data)
            return;
    cuda->registered[cuda->count++] = buffer->data;
    cuda->push_context(cuda->handles->context);
    cuda->register_memory(buffer->data, buffer->size, 0);
    cuda->pop_context(&(void *){0});
}

void cuda_forget(Cuda *cuda)
{
    if (!cuda || !cuda->count)
        return;
    cuda->push_context(cuda->handles->context);
    while (cuda->count)
        cuda->unregister_memory(cuda->registered[--cuda->count]);
    cuda->pop_context(&(void *){0});
}

void cuda_close(Cuda **cuda)
{
    Cuda *self = *cuda;
    if (!self)
        return;
    cuda_forget(self);
    self->push_context(self->handles->context);
    if (self->handles->stream)
        self->destroy_stream(self->handles->stream);
    self->handles->stream = NULL;
    self->pop_context(&(void *){0});
    dlclose(self->library);
    av_freep(cuda);
}
