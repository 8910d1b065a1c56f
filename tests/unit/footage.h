// Made-up footage with known motion, noise and dust, for the filters that look across frames.
#ifndef BURNISH_TEST_FOOTAGE_H
#define BURNISH_TEST_FOOTAGE_H

#include "support.h"

// Lengths are in pixels of luma, and levels in 8 bits.
typedef struct Take {
    enum AVPixelFormat format;
    int width, height;
    bool is_interlaced;
    int scene;       // each is another landscape
    double contrast; // of its hills
    double x, y;     // the camera's place
    double noise;
} Take;

AVFrame *film(const Take *take);

// A colourless disc.
typedef struct Disc {
    int x, y;
    double radius;
    int level;
} Disc;

void paint_disc(AVFrame *frame, Disc disc);

// The mean over one plane, in 8-bit levels squared.
double plane_error(const AVFrame *a, const AVFrame *b, int plane);

// As many results as inputs.
void filter_frames(Device *device, const char *chain, AVFrame *const inputs[], int count,
                   AVFrame *results[]);

#endif
