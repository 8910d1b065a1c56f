// The parts of one job, checked and in order.
#ifndef BURNISH_PART_SET_H
#define BURNISH_PART_SET_H

#include "output/part_record.h"

typedef struct Part {
    const char *path;
    PartRecord record;
} Part;

// Zeroed is empty.
typedef struct PartSet {
    Part *parts;
    int count;
} PartSet;

// `paths` ends with NULL, and must outlive the set. Needs part_set_free() whatever it returns.
int part_set_read(PartSet *set, const char *const paths[], const BurnishObserver *observer);
void part_set_free(PartSet *set);

// Whether two records are of one input, cut, chain and encoder's options.
bool parts_share_a_job(const PartRecord *a, const PartRecord *b);

#endif
