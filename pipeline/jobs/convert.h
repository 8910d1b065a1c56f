// The kinds of job behind burnish_convert().
#ifndef BURNISH_CONVERT_H
#define BURNISH_CONVERT_H

#include <burnish.h>

// One input, or one sequence, into one output.
int convert_clip(const BurnishConvertParams *params);

// Each input into a file of its own. One that fails does not stop the others.
int convert_set(const BurnishConvertParams *params);

// One stretch of one input, for burnish_join().
int convert_part(const BurnishConvertParams *params);

// One input in parts at once, which are then joined; or else as one clip.
int convert_in_jobs(const BurnishConvertParams *params);

// Any input into a virtual camera.
int convert_to_camera(const BurnishConvertParams *params);

#endif
