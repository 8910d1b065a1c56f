// A BGR0 frame on the canvas. Only the part in view goes into the texture.
#ifndef BURNISH_LAYER_H
#define BURNISH_LAYER_H

#include "canvas.h"

typedef struct Place {
    double x, y, width, height;
} Place;

typedef struct Layer {
    SDL_Texture *texture;
    // What it holds.
    int64_t serial;
    SDL_Rect part;
    int shrink;
} Layer;

// `serial` tells frames apart. With `is_careful`, a frame much larger than its place is averaged
// down, which takes a moment; a renderer would skip pixels, and show more noise than there is.
void layer_draw(Layer *layer, Canvas *canvas, const AVFrame *frame, int64_t serial, Place place,
                SDL_Rect view, bool is_careful);

// Makes or replaces the texture, unless it has that size.
void texture_resize(SDL_Texture **texture, Canvas *canvas, SDL_TextureAccess access, int width,
                    int height);

static inline const uint8_t *pixel_at(const AVFrame *frame, int x, int y)
{
    return frame->data[0] + (ptrdiff_t)y * frame->linesize[0] + 4L * x;
}

#endif
