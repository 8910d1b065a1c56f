// How one frame follows another: as a repeat of it, in the same scene, or after a cut.
#ifndef BURNISH_SCENE_H
#define BURNISH_SCENE_H

#include "pass.h"

// Writes two ints to the start of `link`: the largest change of any 4x4 pixels, in 8-bit levels;
// and whether there is a cut. Both planes hold brightness.
void compare_frames(Pass *pass, const Plane *before, const Plane *after, const Plane *link);

#endif
