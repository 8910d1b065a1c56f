#include "pass.h"

#include <libavutil/common.h>
#include <libavutil/mem.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

extern const char copy_cl[];

typedef struct TimedCommand {
    cl_event event;
    BurnishSpan span; // until it has run, start_ns is when it was enqueued
} TimedCommand;

typedef struct HostCopy {
    struct HostCopy *next;
    Receiver *receive; // NULL for an upload, whose bytes are the context
    void *context;
    uint8_t data[];
} HostCopy;

bool pass_check(Pass *pass, cl_int code, const char *action)
{
    if (pass->status >= 0)
        pass->status = report_opencl(pass->context->observer, code, action);
    return pass->status >= 0;
}

void pass_out_of_memory(Pass *pass)
{
    if (pass->status >= 0)
        pass->status = report_no_memory(pass->context->observer);
}

// Threads that launch at once hand a GPU driver's lock back and forth, at several times the cost.
static void take_turn(Pass *pass)
{
    Device *device = pass->context->device;
    if (!pass->has_turn && !device->shares_memory)
        pass->has_turn = pthread_mutex_lock(&device->launch_lock) == 0;
}

void pass_end_turn(Pass *pass)
{
    if (pass->has_turn)
        pthread_mutex_unlock(&pass->context->device->launch_lock);
    pass->has_turn = false;
}

static const Kernel *create_kernel(Pass *pass, const ProgramSource *source, const void *argument,
                                   const char *entry, const char *options)
{
    PassContext *context = pass->context;
    pass_end_turn(pass); // a compile may take seconds
    cl_program program = NULL;
    pass->status =
        program_get(context->device, source, options, argument, &program, context->observer);
    if (pass->status < 0)
        return NULL;
    const size_t length = strlen(options) + 1;
    Kernel *kernel = av_mallocz(sizeof *kernel + length);
    if (!kernel) {
        clReleaseProgram(program);
        pass_out_of_memory(pass);
        return NULL;
    }
    cl_int code = CL_SUCCESS;
    kernel->handle = clCreateKernel(program, entry, &code);
    clReleaseProgram(program);
    if (kernel->handle)
        code = clGetKernelWorkGroupInfo(kernel->handle, context->device->info.id,
                                        CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof kernel->group,
                                        kernel->group, NULL);
    kernel->source = source;
    kernel->entry = entry;
    memcpy(kernel->options, options, length);
    kernel->next = context->kernels;
    context->kernels = kernel;
    return pass_check(pass, code, "create a kernel") ? kernel : NULL;
}

const Kernel *pass_kernel(Pass *pass, const ProgramSource *source, const void *argument,
                          const char *entry, const char *options, ...)
{
    if (pass->status < 0)
        return NULL;
    char text[512];
    va_list values;
    va_start(values, options);
    vsnprintf(text, sizeof text, options, values);
    va_end(values);
    for (const Kernel *kernel = pass->context->kernels; kernel; kernel = kernel->next)
        if (kernel->source == source && !strcmp(kernel->entry, entry) &&
            !strcmp(kernel->options, text))
            return kernel;
    return create_kernel(pass, source, argument, entry, text);
}

void pass_launch(Pass *pass, const Kernel *kernel, int columns, int rows,
                 const KernelArgument *arguments)
{
    if (pass->status < 0)
        return;
    take_turn(pass);
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; arguments[i].size && code == CL_SUCCESS; i++)
        code = clSetKernelArg(kernel->handle, i, arguments[i].size, arguments[i].value);
    const size_t *group = kernel->group;
    const size_t items[2] = {(size_t)divide_up(columns, (int)group[0]) * group[0],
                             (size_t)divide_up(rows, (int)group[1]) * group[1]};
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(pass->queue->handle, kernel->handle, 2, NULL, items, group, 0,
                                      NULL, pass_timer(pass, BURNISH_WORK_KERNEL));
    pass_check(pass, code, "run a kernel");
}

void pass_launch_pixels(Pass *pass, const Kernel *kernel, const Plane *plane,
                        const KernelArgument *arguments)
{
    const int each_rows = 8; // as in vector.cl
    pass_launch(pass, kernel, pass_is_wide(pass) ? 1 : plane->shape.width,
                divide_up(plane->shape.height, each_rows), arguments);
}

void pass_launch_cells(Pass *pass, const Kernel *kernel, int columns, int rows,
                       const KernelArgument *arguments)
{
    pass_launch(pass, kernel, pass_is_wide(pass) ? 1 : columns, rows, arguments);
}

// clEnqueueCopyBufferRect takes three times as long on NVIDIA, and one thread on PoCL.
void pass_copy_plane(Pass *pass, const Plane *source, const Plane *target)
{
    static const ProgramSource copy = {"copy", {copy_cl}, NULL};
    const int bytes = source->shape.width * divide_up(source->depth, 8);
    const Kernel *kernel = pass_kernel(pass, &copy, NULL, "copy", "-DDEPTH=8");
    pass_launch(pass, kernel, pass_is_wide(pass) ? 1 : divide_up(bytes, 16), source->shape.height,
                ARGS(ARG_PLANE(source), ARG_PLANE(target), ARG(bytes)));
}

void pass_take_block(Pass *pass, size_t size, Block **block)
{
    *block = NULL;
    if (pass->status >= 0)
        pass_check(pass, queue_take_block(pass->queue, size, block), "allocate device memory");
}

Plane pass_take_plane(Pass *pass, int width, int height, int depth, Block **block)
{
    const int pitch = FFALIGN(width * divide_up(depth, 8), ROW_ALIGNMENT);
    pass_take_block(pass, (size_t)pitch * (size_t)height, block);
    return (Plane){.memory = *block ? (*block)->memory : NULL,
                   .shape = {0, pitch, width, height},
                   .depth = depth};
}

static void keep_as_scratch(Pass *pass, Block *block)
{
    if (block) {
        block->next = pass->scratch;
        pass->scratch = block;
    }
}

static size_t bytes_of(const Plane *plane)
{
    return (size_t)plane->shape.pitch * (size_t)plane->shape.height;
}

Plane pass_scratch(Pass *pass, int width, int height, int depth)
{
    Block *block = NULL;
    const Plane plane = pass_take_plane(pass, width, height, depth, &block);
    keep_as_scratch(pass, block);
    return plane;
}

Tally pass_tally(Pass *pass, int width, int height)
{
    Queue *queue = pass->queue;
    Block *zeros = queue->zeros;
    keep_as_scratch(pass, zeros);
    Tally tally = {.to_clear = pass_take_plane(pass, width, height, 32, &queue->zeros)};
    const size_t size = bytes_of(&tally.to_clear);
    if (zeros && queue->zero_bytes >= size) {
        tally.counts = tally.to_clear;
        tally.counts.memory = zeros->memory;
    } else {
        tally.counts = pass_scratch(pass, width, height, 32);
        if (pass->status >= 0)
            pass_check(pass,
                       clEnqueueFillBuffer(queue->handle, tally.counts.memory, &(cl_uint){0},
                                           sizeof(cl_uint), 0, size, 0, NULL, NULL),
                       "clear counters");
    }
    queue->zero_bytes = size;
    return tally;
}

// NULL if the pass has failed.
static HostCopy *add_host_copy(Pass *pass, Receiver *receive, const void *context,
                               size_t context_size, size_t size)
{
    HostCopy **last = &pass->host_copies;
    while (*last)
        last = &(*last)->next;
    HostCopy *added = *last = av_malloc(sizeof *added + size);
    if (added)
        *added = (HostCopy){.receive = receive, .context = av_memdup(context, context_size)};
    if (!added || !added->context)
        pass_out_of_memory(pass);
    return pass->status >= 0 ? added : NULL;
}

Plane pass_upload(Pass *pass, const void *data, int size)
{
    const Plane table = pass_scratch(pass, size, 1, 8);
    const HostCopy *copy = add_host_copy(pass, NULL, data, (size_t)size, 0);
    if (copy)
        pass_check(pass,
                   clEnqueueWriteBuffer(pass->queue->handle, table.memory, CL_FALSE, 0,
                                        (size_t)size, copy->context, 0, NULL, NULL),
                   "upload a table");
    return table;
}

void pass_read_back(Pass *pass, const Plane *plane, Receiver *receive, const void *context,
                    size_t context_size)
{
    HostCopy *read = add_host_copy(pass, receive, context, context_size, bytes_of(plane));
    if (read)
        pass_check(pass,
                   clEnqueueReadBuffer(pass->queue->handle, plane->memory, CL_FALSE,
                                       (size_t)plane->shape.offset, bytes_of(plane), read->data, 0,
                                       NULL, NULL),
                   "read counts back");
}

void pass_drop_scratch(Pass *pass, const Block *mark)
{
    while (pass->scratch != mark) {
        Block *block = pass->scratch;
        pass->scratch = block->next;
        block_return(block);
    }
}

void pass_hold(Pass *pass, Picture *picture)
{
    if (av_dynarray_add_nofree(&pass->held, &pass->held_count, picture) < 0)
        pass_out_of_memory(pass);
    else
        picture_retain(picture);
}

void pass_publish(Pass *pass, Picture *picture)
{
    if (pass->status >= 0 && !picture->written)
        pass_check(pass,
                   clEnqueueMarkerWithWaitList(pass->queue->handle, 0, NULL, &picture->written),
                   "mark a frame as written");
}

void pass_await(Pass *pass, Picture *picture)
{
    if (picture->block && picture->block->home == pass->queue)
        return;
    pass_hold(pass, picture);
    if (pass->status >= 0)
        pass_check(pass,
                   clEnqueueBarrierWithWaitList(pass->queue->handle, 1, &picture->written, NULL),
                   "wait for a frame");
}

void pass_follow(Pass *pass, const Queue *follower, const Queue *leader)
{
    const char *action = "wait for another queue";
    cl_event reached = NULL;
    if (pass->status >= 0 &&
        pass_check(pass, clEnqueueMarkerWithWaitList(leader->handle, 0, NULL, &reached), action) &&
        pass_check(pass, clFlush(leader->handle), action))
        pass_check(pass, clEnqueueBarrierWithWaitList(follower->handle, 1, &reached, NULL), action);
    if (reached)
        clReleaseEvent(reached);
    // Memory that the leader writes must not be used again meanwhile, whatever has failed.
    if (pass->status < 0)
        clFinish(leader->handle);
}

cl_event *pass_timer(Pass *pass, BurnishWork work)
{
    if (!pass->context->observer->span)
        return NULL;
    const char *name = work == BURNISH_WORK_KERNEL ? pass->filter_name : work_name(work);
    const TimedCommand command = {.span = {work, name, pass->queue->index, clock_ns(), 0}};
    TimedCommand *added = av_dynarray2_add((void **)&pass->timed, &pass->timed_count,
                                           sizeof command, (const uint8_t *)&command);
    return added ? &added->event : NULL;
}

static bool read_time(cl_event event, cl_profiling_info which, int64_t *time)
{
    return clGetEventProfilingInfo(event, which, sizeof *time, time, NULL) == CL_SUCCESS;
}

static void report_time(PassContext *context, const TimedCommand *command)
{
    BurnishSpan span = command->span;
    int64_t queued = 0;
    if (!read_time(command->event, CL_PROFILING_COMMAND_QUEUED, &queued) ||
        !read_time(command->event, CL_PROFILING_COMMAND_START, &span.start_ns) ||
        !read_time(command->event, CL_PROFILING_COMMAND_END, &span.end_ns))
        return;
    // OpenCL 1.2 relates the two clocks only through the moment a command was enqueued.
    if (!context->clock_offset_ns)
        context->clock_offset_ns = command->span.start_ns - queued;
    span.start_ns += context->clock_offset_ns;
    span.end_ns += context->clock_offset_ns;
    context->observer->span(context->observer->opaque, &span);
}

void pass_retire(Pass *pass)
{
    pass_end_turn(pass);
    for (int i = 0; i < pass->timed_count; i++) {
        if (pass->timed[i].event) {
            report_time(pass->context, &pass->timed[i]);
            clReleaseEvent(pass->timed[i].event);
        }
    }
    while (pass->host_copies) {
        HostCopy *read = pass->host_copies;
        pass->host_copies = read->next;
        if (pass->status >= 0 && read->receive)
            read->receive(read->context, read->data);
        av_free(read->context);
        av_free(read);
    }
    for (int i = 0; i < pass->held_count; i++)
        picture_release(&pass->held[i]);
    av_freep(&pass->timed);
    av_freep(&pass->held);
    pass->timed_count = pass->held_count = 0;
}

void pass_context_uninit(PassContext *context)
{
    while (context->kernels) {
        Kernel *kernel = context->kernels;
        context->kernels = kernel->next;
        if (kernel->handle)
            clReleaseKernel(kernel->handle);
        av_free(kernel);
    }
}
