// The commands of `sendcmd`, which libavfilter drops in silence if their target is not in its
// graph.
#ifndef BURNISH_HOST_COMMANDS_H
#define BURNISH_HOST_COMMANDS_H

#include "chain.h"

// Refuses a chain in which a command cannot reach its target.
int commands_check(const Chain *chain, const BurnishObserver *observer);

#endif
