// Ranks in windows of any size, at a cost that hardly grows with it.
#ifndef BURNISH_MEDIAN_SEARCH_H
#define BURNISH_MEDIAN_SEARCH_H

#include "pass.h"

void search_rank(Pass *pass, int radius_x, int radius_y, int rank, const Plane *input,
                 const Plane *output);

#endif
