// One in-order OpenCL queue, and the device memory that its commands write.
#ifndef BURNISH_QUEUE_H
#define BURNISH_QUEUE_H

#include "device.h"

typedef struct Block {
    struct Block *next;
    struct Queue *home;
    cl_mem memory;
    size_t size;
} Block;

typedef struct Queue {
    Device *device;
    cl_command_queue handle;
    int index;
    bool is_profiled;
    Block *idle;
    size_t bytes; // of all its blocks
    Block *zeros; // for the next tally, which the last has cleared
    size_t zero_bytes;
    struct Queue *side; // for work that runs beside this queue's; NULL until there is some
} Queue;

cl_int queue_open(Queue *queue, Device *device, int index, bool profiled);
void queue_close(Queue *queue);

// Opens `side` unless it is open.
cl_int queue_open_side(Queue *queue);

// Of all its blocks, and its side's.
size_t queue_bytes(const Queue *queue);

// Frees its idle blocks.
void queue_trim(Queue *queue);

cl_int queue_take_block(Queue *queue, size_t size, Block **block);

// A block may go home while its own queue's commands still use it, since the next writer runs after
// them. Commands of other queues must have finished.
void block_return(Block *block);

#endif
