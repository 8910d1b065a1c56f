// Each runs its variants on the lab's input, the reference first.
#ifndef BURNISH_EXPERIMENTS_H
#define BURNISH_EXPERIMENTS_H

#include "lab.h"

// What `number` means stands beside each.
void try_gaussian(Lab *lab);    // how often the blur is applied
void try_window_sums(Lab *lab); // the window's width
void try_transfers(Lab *lab);   // megabytes
void try_queues(Lab *lab);      // the most queues
void try_unrolling(Lab *lab);   // the matrix's width
void try_atomics(Lab *lab);     // pixels a work-item

// The least time in which the input's bytes go up and come down, with no kernel.
void try_link(Lab *lab); // queues

// The library as a variant.
void try_chain(Lab *lab, const char *chain);

// As `burnish bench` measures kernel_us, but without its other figures, which take far longer.
double time_chain(Lab *lab, const char *chain);

// Times each chain on moving pictures of each shape, such as "1279x719:nv12" or, interlaced,
// "720x576:yuv420p:i". `shapes` has commas between them. Each case prints a line of JSON.
void sweep(Lab *lab, const char *clip, char *shapes, char **chains, int chain_count);

#endif
