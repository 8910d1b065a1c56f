// libavfilter's filters as links of a chain: their options, and what we know of their ways.
#ifndef BURNISH_HOST_FILTER_H
#define BURNISH_HOST_FILTER_H

#include "link.h"

// What a filter that writes a file is given instead, while it is only being tried.
#define NO_FILE "/dev/null"

// Refuses one that is not a video filter with one input and one output, as far as shows without its
// options.
int host_filter_admit(const AVFilter *filter, const BurnishObserver *observer);

const AVOption *host_filter_options(const AVFilter *filter);

// The option that names a file which the filter writes; NULL if it has none.
const AVOption *host_filter_table_option(const AVFilter *filter);

int host_filter_take(Link *link, const char *name, const char *value,
                     const BurnishObserver *observer);

// Starts the filter once, which checks its options as a whole.
int host_filter_check(const Link *link, const BurnishObserver *observer);

bool host_filter_describe(const Link *link, const AVOption *option, BurnishOptionInfo *info);

// How many frames it may look at on each side.
int host_filter_reach(const AVFilter *filter);

#endif
