#include "queue.h"

#include <libavutil/mem.h>

cl_int queue_open(Queue *queue, Device *device, int index, bool profiled)
{
    cl_int code = CL_SUCCESS;
    *queue = (Queue){.device = device, .index = index};
    queue->handle = clCreateCommandQueue(device->context, device->info.id,
                                         profiled ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    return code;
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
}

void queue_close(Queue *queue)
{
    queue_trim(queue);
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
