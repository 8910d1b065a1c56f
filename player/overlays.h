// The cards that lie over the picture.
#ifndef BURNISH_OVERLAYS_H
#define BURNISH_OVERLAYS_H

#include "canvas.h"
#include "meter.h"

// Each takes its own corner or edge of `area`.
void draw_figures(Canvas *canvas, SDL_Rect area, const Figures *figures, const AVFrame *source);
void draw_histogram(Canvas *canvas, SDL_Rect area, const AVFrame *picture);

// Returns the height that it has taken, which is none without a text.
int draw_notice(Canvas *canvas, SDL_Rect area, const Notice *notice);

#endif
