// Threads that work side by side, each with its share of the machine.
#ifndef BURNISH_CREW_H
#define BURNISH_CREW_H

#include <burnish.h>

typedef void CrewWork(void *opaque, int member);

// Returns when all have. The caller's thread is member 0, and then any that could not be started.
void crew_run(int size, CrewWork *work, void *opaque);

int crew_device_count(const BurnishConvertParams *params);

// Gives one stream or job its device, and its share of the cores among `sharers`.
void crew_equip(BurnishConvertParams *params, int member, int sharers);

// Unless the user has chosen. So many overlap each other's transfers, and buffers cost time.
void crew_limit_queues(BurnishConvertParams *params, int size);

// Whether the chain runs on NVIDIA's driver. Only there have hardware decoders and several
// contexts been checked and timed, so only there are they a default.
bool crew_has_nvidia(const BurnishConvertParams *params);

#endif
