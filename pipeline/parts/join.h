// The parts' video, and everything else from the input.
#ifndef BURNISH_JOIN_H
#define BURNISH_JOIN_H

#include <burnish.h>

// As burnish_join(). Checking the input takes a pass over it.
int join_parts(const BurnishJoinParams *params, bool checks_input);

#endif
