// Makes parts of a plan, one after another.
#ifndef BURNISH_PART_H
#define BURNISH_PART_H

#include "plan.h"

// It keeps its decoder, kernels and buffers from part to part.
typedef struct PartMaker {
    const Plan *plan;
    BurnishConvertParams params; // its progress is that of one part
    BurnishReader *reader;
    Stretch rehearsal;
} PartMaker;

// Filters the input's first frames, so that its decoder and buffers are ready. It does not need the
// plan to be complete.
int part_maker_warm_up(PartMaker *maker);

// `part` counts from 0. Messages call the file by the name in `params`.
int part_make(PartMaker *maker, int part, const char *path);
void part_maker_close(PartMaker *maker);

#endif
