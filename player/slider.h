// How an option's values lie along a slider: evenly, or in a wide range closer near zero.
#ifndef BURNISH_SLIDER_H
#define BURNISH_SLIDER_H

#include <burnish.h>

// A share runs from 0 at the left to 1 at the right. Values come out as round numbers.
double slider_share(const BurnishOptionInfo *option, double value);
double slider_value(const BurnishOptionInfo *option, double share);

// One key's step from its value; `direction` is 1 or -1.
double slider_step(const BurnishOptionInfo *option, int direction, bool is_fine);

#endif
