// Histograms, counted and kept on the device.
#ifndef BURNISH_HISTOGRAM_H
#define BURNISH_HISTOGRAM_H

#include "pass.h"

// One bin a code up to 12 bits, and 4,096 bins above.
static inline int histogram_bins(int depth)
{
    return 1 << (depth < 12 ? depth : 12);
}

// A histogram for each of across by down tiles, which start at `corner`. Where they reach past the
// plane it is mirrored.
typedef struct Tiling {
    cl_int2 corner, tile;
    cl_int across, down;
} Tiling;

static inline Tiling whole_plane(const Plane *plane)
{
    return (Tiling){.tile = {{plane->shape.width, plane->shape.height}}, .across = 1, .down = 1};
}

// Adds to the rows of `tally`, one a tile, from `first_row`. `borders` may be NULL; it holds four
// ints, the pixels to leave out at the left, top, right and bottom of a single tile.
void histogram_count(Pass *pass, const Plane *input, const Tiling *tiling, const Plane *borders,
                     const Tally *tally, int first_row);

#endif
