#include "queue.h"

#include <libavutil/mem.h>

cl_int queue_open(Queue *queue, Device *device, int index, bool profiled)
{
    cl_int code = CL_SUCCESS;
    *queue = (Queue){.device = device, .index = index, .is_profiled = profiled};
    queue->handle = clCreateCommandQueue(device->context, device->info.id,
                                         profiled ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    return code;
}

cl_int queue_open_side(Queue *queue)
{
    if (queue->side)
        return CL_SUCCESS;
    queue->side = av_malloc(sizeof *queue->side);
    const cl_int code =
        queue->side ? queue_open(queue->side, queue->device, queue->index, queue->is_profiled)
                    : CL_OUT_OF_HOST_MEMORY;
    if (code != CL_SUCCESS)
        av_freep(&queue->side);
    return code;
}

size_t queue_bytes(const Queue *queue)
{
    return queue->bytes + (queue->side ? queue->side->bytes : 0);
}

static void free_first_idle(Queue *queue)
{
    Block *block = queue->idle;
    queue->idle = block->next;
    queue->bytes -= block->size;
    clReleaseMemObject(block->memory);
    av_free(block);
}

void queue_trim(Queue *queue)
{
    if (queue->zeros)
        block_return(queue->zeros);
    queue->zeros = NULL;
    while (queue->idle)
        free_first_idle(queue);
    if (queue->side)
        queue_trim(queue->side);
}

void queue_close(Queue *queue)
{
    queue_trim(queue);
    if (queue->side)
        queue_close(queue->side);
    av_freep(&queue->side);
    if (queue->handle)
        clReleaseCommandQueue(queue->handle);
    queue->handle = NULL;
}

cl_int queue_take_block(Queue *queue, size_t size, Block **block)
{
    Block **best = NULL;
    for (Block **link = &queue->idle; *link; link = &(*link)->next)
        if ((*link)->size >= size && (!best || (*link)->size < (*best)->size))
            best = link;
    if (best) {
        *block = *best;
        *best = (*block)->next;
        return CL_SUCCESS;
    }
    // The new block replaces one that is too small, so growing frames leave no pile behind.
    if (queue->idle)
        free_first_idle(queue);
    *block = av_malloc(sizeof **block);
    if (!*block)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int code = CL_SUCCESS;
    cl_mem memory = clCreateBuffer(queue->device->context, CL_MEM_READ_WRITE, size, NULL, &code);
    **block = (Block){.home = queue, .memory = memory, .size = size};
    if (!memory)
        av_freep(block);
    else
        queue->bytes += size;
    return code;
}

void block_return(Block *block)
{
    block->next = block->home->idle;
    block->home->idle = block;
}
