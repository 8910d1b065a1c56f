// Finds out from its frames whether a video is interlaced, where neither file nor codec can say.
#ifndef BURNISH_FIELD_PROBE_H
#define BURNISH_FIELD_PROBE_H

#include "demuxer.h"

// For such a video it sets `*fields`, and says what it found. `params` are those of `demuxer`.
int probe_fields(const Demuxer *demuxer, const BurnishInputParams *params, BurnishFields *fields);

#endif
