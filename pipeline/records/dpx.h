// What a DPX file says about its scan, of which FFmpeg's encoder writes nothing.
#ifndef BURNISH_DPX_H
#define BURNISH_DPX_H

#include "tiff.h"

bool is_dpx(Bytes file);

// Writes `picture` with the description of `original`: its origin, transfer curve, key code,
// timecode and user data.
void dpx_merge(AVIOContext *output, Bytes picture, Bytes original);

#endif
