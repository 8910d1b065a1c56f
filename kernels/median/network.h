// Generates selection networks: straight-line code of minima and maxima that finds one rank in the
// window of every pixel of a tile, sorting what the windows share only once.
#ifndef BURNISH_MEDIAN_NETWORK_H
#define BURNISH_MEDIAN_NETWORK_H

#include <libavutil/bprint.h>
#include <stdbool.h>

enum {
    MAX_TILE_PIXELS = 64,
    MAX_NETWORK_WINDOW = 1024
};

typedef struct NetworkShape {
    int radius_x, radius_y;
    int rank;                    // 0 is the window's least pixel
    int tile_width, tile_height; // powers of two
} NetworkShape;

typedef struct NetworkNode {
    enum {
        NODE_INPUT,
        NODE_MIN,
        NODE_MAX
    } kind;
    int a, b; // earlier nodes; for an input, its x and y from the first window's corner
    bool needed;
} NetworkNode;

typedef struct Network {
    NetworkNode *nodes; // free with av_free
    int node_count;
    int outputs[MAX_TILE_PIXELS]; // row by row
} Network;

int network_build(Network *network, const NetworkShape *shape);

// Writes the macro SELECT_TILE, which reads IN(x, y) and writes OUT(x, y). `shape` is a
// NetworkShape.
int network_write_macro(AVBPrint *code, const void *shape);

#endif
