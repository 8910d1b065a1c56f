// The picture's part of the window: zoom, pan, and the ways to compare it with the original.
#ifndef BURNISH_VIEWPORT_H
#define BURNISH_VIEWPORT_H

#include "layer.h"
#include "shot.h"

typedef enum View {
    VIEW_RESULT,
    VIEW_SPLIT,
    VIEW_DIFFERENCE,
    VIEW_ORIGINAL,
} View;

// Its textures go with the canvas.
typedef struct Viewport {
    int index;           // of its spots
    double zoom;         // the screen's pixels for one row of the picture; 0 fits it in
    double pan_x, pan_y; // of its centre from the area's, as shares of its size
    double split;        // the divider from the centre, as a share of what is in view

    // As drawn last.
    SDL_Rect area, visible;
    Place place;
    double scale, fit; // zooms

    Layer layers[VIEW_ORIGINAL + 1];
} Viewport;

void viewport_draw(Viewport *viewport, Canvas *canvas, SDL_Rect area, const Shot *shot, View view,
                   bool is_standing);

// The point stays where it is; if it is outside the area, the centre does.
void viewport_zoom_to(Viewport *viewport, double zoom, SDL_Point point);
void viewport_zoom_by(Viewport *viewport, int steps, SDL_Point point);
void viewport_pan(Viewport *viewport, int right, int down);
void viewport_move_divider(Viewport *viewport, int x);

// False if the point is not on the picture.
bool viewport_pixel(const Viewport *viewport, const AVFrame *frame, SDL_Point point,
                    SDL_Point *pixel);

#endif
