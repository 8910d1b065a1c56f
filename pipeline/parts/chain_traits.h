// What a chain needs of the frames around a part, and whether it can run in parts at all.
#ifndef BURNISH_CHAIN_TRAITS_H
#define BURNISH_CHAIN_TRAITS_H

#include "files/digest.h"

#include <burnish.h>

typedef struct ChainTraits {
    int before, after;
    bool counts_frames; // its results may depend on their numbers
    bool has_host_filter, deinterlaces;
    char obstacle[160]; // empty if there is none
} ChainTraits;

// Adds all that decides the chain's results to `settings`, the files that it reads too.
int chain_traits_find(ChainTraits *traits, const char *chain, Digester *settings,
                      const BurnishObserver *observer);

#endif
