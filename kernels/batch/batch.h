// Several planes or fields in one launch, for filters of many launches or of little parallel work.
#ifndef BURNISH_BATCH_H
#define BURNISH_BATCH_H

#include "filter.h"

enum {
    MAX_BATCH = 6
};

// Planes in one buffer. Kernels get them through batch.cl.
typedef struct Batch {
    cl_mem memory;
    PlaneShape shapes[MAX_BATCH];
    int count, depth;
    int first; // how many planes the frame's earlier batches had
    int lumas; // how many of its planes come before the frame's second
} Batch;

#define ARG_BATCH(batch) {sizeof(cl_mem), &(batch)->memory}, ARG((batch)->shapes)

// As filter_each_plane(), but it leaves alpha alone. `luma_apart` keeps the frame's first plane
// from sharing a batch with the others.
typedef void BatchFunction(Pass *pass, const void *context, const Batch *input,
                           const Batch *output);
void filter_each_batch(Pass *pass, const void *context, const FilterFrames *frames, int planes,
                       bool luma_apart, BatchFunction *function);

// The width of the widest plane, and the height of the highest.
cl_int2 batch_extent(const Batch *batch);

// Gives scratch memory, for 32 bits a sample, to a batch whose count, widths and heights are set.
void batch_place_scratch(Pass *pass, Batch *batch);

#endif
