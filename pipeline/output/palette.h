// For GIF: each frame gets the palette that suits it. libswscale knows only a fixed one.
#ifndef BURNISH_PALETTE_H
#define BURNISH_PALETTE_H

#include <burnish.h>

// Replaces an AV_PIX_FMT_RGB32 frame with an AV_PIX_FMT_PAL8 one. Up to 255 colours stay exact.
int reduce_to_palette(AVFrame *frame, const BurnishObserver *observer);

#endif
