// What a name in a chain means: one of our filters, a preset, or else one of libavfilter's.
#ifndef BURNISH_CATALOGUE_H
#define BURNISH_CATALOGUE_H

#include "link.h"
#include "preset.h"

// One of the three is set.
typedef struct Entry {
    const Filter *filter;
    const Preset *preset;
    const AVFilter *host;
} Entry;

int catalogue_find(const char *name, Entry *entry, const BurnishObserver *observer);

#endif
