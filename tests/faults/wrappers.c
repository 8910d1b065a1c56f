// tests/CMakeLists.txt reads the names to wrap from the lines that start with a macro.
#include "faults.h"

#include <CL/cl.h>
#include <errno.h>
#include <libavutil/error.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

_Atomic FaultKind fault_kind;
atomic_int countdown;
const char *_Atomic failed_call;
atomic_int live_objects;

static bool fails(FaultKind kind, const char *name)
{
    if (kind != fault_kind || atomic_fetch_sub(&countdown, 1) != 1)
        return false;
    failed_call = name;
    return true;
}

static bool is_output(int descriptor)
{
    char link[32];
    char path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return readlink(link, path, sizeof path - 1) > 0 && strstr(path, ".partial");
}

static int full_disk(void)
{
    errno = ENOSPC;
    return -1;
}

// libavformat makes these calls, so the linker cannot wrap them; this takes the C library's place.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
ssize_t write(int descriptor, const void *data, size_t size)
{
    if (fault_kind == FAULT_WRITE && is_output(descriptor) && fails(FAULT_WRITE, "write"))
        return full_disk();
    return writev(descriptor, &(struct iovec){(void *)data, size}, 1);
}

static void *no_object(cl_int *code)
{
    if (code)
        *code = CL_OUT_OF_RESOURCES;
    return NULL;
}

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-reserved-identifier)
#define WRAP(kind, Result, name, failure, created, parameters, arguments)                          \
    Result __real_##name parameters;                                                               \
    Result __wrap_##name parameters;                                                               \
    Result __wrap_##name parameters                                                                \
    {                                                                                              \
        if (fails(kind, #name))                                                                    \
            return failure;                                                                        \
        Result result = __real_##name arguments;                                                   \
        live_objects += (created);                                                                 \
        return result;                                                                             \
    }
#define CALL(name, ...) WRAP(FAULT_OPENCL, cl_int, name, CL_OUT_OF_RESOURCES, 0, __VA_ARGS__)
#define ENQUEUE(name, ...)                                                                         \
    WRAP(FAULT_OPENCL, cl_int, name, CL_OUT_OF_RESOURCES, !result && event, __VA_ARGS__)
#define CREATE(name, ...) WRAP(FAULT_OPENCL, void *, name, no_object(code), !!result, __VA_ARGS__)
#define MAP(name, ...) WRAP(FAULT_OPENCL, void *, name, no_object(code), 0, __VA_ARGS__)
#define RETAIN(name) WRAP(FAULT_NEVER, cl_int, name, 0, 1, (P a), (a))
#define RELEASE(name) WRAP(FAULT_NEVER, cl_int, name, 0, -1, (P a), (a))
#define DISK(name, ...) WRAP(FAULT_WRITE, int, name, full_disk(), 0, __VA_ARGS__)
#define ALLOCATE(name, ...) WRAP(FAULT_MEMORY, void *, name, NULL, 0, __VA_ARGS__)
#define GROW(name, ...) WRAP(FAULT_MEMORY, int, name, AVERROR(ENOMEM), 0, __VA_ARGS__)

typedef void *P;
typedef size_t S;
typedef cl_uint U;
typedef cl_bitfield B;

// clang-format off
CALL(clGetPlatformIDs, (U a, P b, P c), (a, b, c))
CALL(clGetDeviceIDs, (P a, B b, U c, P d, P e), (a, b, c, d, e))
CALL(clGetDeviceInfo, (P a, U b, S c, P d, P e), (a, b, c, d, e))
CALL(clBuildProgram, (P a, U b, P c, P d, P e, P f), (a, b, c, d, e, f))
CALL(clGetProgramInfo, (P a, U b, S c, P d, P e), (a, b, c, d, e))
CALL(clGetKernelWorkGroupInfo, (P a, P b, U c, S d, P e, P f), (a, b, c, d, e, f))
CALL(clSetKernelArg, (P a, U b, S c, P d), (a, b, c, d))
CALL(clGetEventInfo, (P a, U b, S c, P d, P e), (a, b, c, d, e))
CALL(clWaitForEvents, (U a, P b), (a, b))
CALL(clFlush, (P a), (a))
CALL(clFinish, (P a), (a))
ENQUEUE(clEnqueueNDRangeKernel, (P a, P b, U c, P d, P e, P f, U g, P h, P event), (a, b, c, d, e, f, g, h, event))
ENQUEUE(clEnqueueWriteBuffer, (P a, P b, U c, S d, S e, P f, U g, P h, P event), (a, b, c, d, e, f, g, h, event))
ENQUEUE(clEnqueueReadBuffer, (P a, P b, U c, S d, S e, P f, U g, P h, P event), (a, b, c, d, e, f, g, h, event))
ENQUEUE(clEnqueueFillBuffer, (P a, P b, P c, S d, S e, S f, U g, P h, P event), (a, b, c, d, e, f, g, h, event))
ENQUEUE(clEnqueueMarkerWithWaitList, (P a, U b, P c, P event), (a, b, c, event))
ENQUEUE(clEnqueueBarrierWithWaitList, (P a, U b, P c, P event), (a, b, c, event))
ENQUEUE(clEnqueueUnmapMemObject, (P a, P b, P c, U d, P e, P event), (a, b, c, d, e, event))
MAP(clEnqueueMapBuffer, (P a, P b, U c, B d, S e, S f, U g, P h, P i, P code), (a, b, c, d, e, f, g, h, i, code))
CREATE(clCreateContext, (P a, U b, P c, P d, P e, P code), (a, b, c, d, e, code))
CREATE(clCreateCommandQueue, (P a, P b, B c, P code), (a, b, c, code))
CREATE(clCreateBuffer, (P a, B b, S c, P d, P code), (a, b, c, d, code))
CREATE(clCreateKernel, (P a, P b, P code), (a, b, code))
CREATE(clCreateProgramWithSource, (P a, U b, P c, P d, P code), (a, b, c, d, code))
CREATE(clCreateProgramWithBinary, (P a, U b, P c, P d, P e, P f, P code), (a, b, c, d, e, f, code))
RETAIN(clRetainProgram)
RELEASE(clReleaseContext)
RELEASE(clReleaseCommandQueue)
RELEASE(clReleaseMemObject)
RELEASE(clReleaseKernel)
RELEASE(clReleaseProgram)
RELEASE(clReleaseEvent)
DISK(fsync, (int a), (a))
DISK(rename, (P a, P b), (a, b))
ALLOCATE(av_malloc, (S a), (a))
ALLOCATE(av_mallocz, (S a), (a))
ALLOCATE(av_calloc, (S a, S b), (a, b))
ALLOCATE(av_strdup, (P a), (a))
ALLOCATE(av_fast_realloc, (P a, P b, S c), (a, b, c))
ALLOCATE(av_frame_alloc, (void), ())
ALLOCATE(av_frame_clone, (P a), (a))
ALLOCATE(av_packet_alloc, (void), ())
ALLOCATE(av_packet_clone, (P a), (a))
ALLOCATE(av_buffer_pool_get, (P a), (a))
ALLOCATE(avcodec_alloc_context3, (P a), (a))
ALLOCATE(avformat_new_stream, (P a, P b), (a, b))
GROW(av_frame_get_buffer, (P a, int b), (a, b))
GROW(av_frame_ref, (P a, P b), (a, b))
GROW(av_frame_copy_props, (P a, P b), (a, b))
GROW(av_dynarray_add_nofree, (P a, P b, P c), (a, b, c))
GROW(avio_open_dyn_buf, (P a), (a))
GROW(pthread_create, (P a, P b, P c, P d), (a, b, c, d))
// clang-format on
// NOLINTEND(bugprone-macro-parentheses,bugprone-reserved-identifier)
