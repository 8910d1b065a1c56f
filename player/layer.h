// A BGR0 frame on the canvas. Only the part in view goes into the texture, and no more finely than
// it is seen.
#ifndef BURNISH_LAYER_H
#define BURNISH_LAYER_H

#include "canvas.h"

enum {
    DIFFERENCE_GAIN = 8
};

typedef struct Place {
    double x, y, width, height;
} Place;

typedef struct Picture {
    const AVFrame *frame;
    const AVFrame *subtracted; // if there is one, the picture is their difference, amplified
    int64_t serial;            // tells pictures apart
    // One much larger than its place is then averaged down, which takes a moment. Skipping pixels
    // shows more noise than there is.
    bool is_standing;
} Picture;

typedef struct Layer {
    SDL_Texture *texture;
    // What it holds.
    int64_t serial;
    SDL_Rect part;
    int shrink; // the side of the square of pixels that becomes one
    int taps;   // and of the square within it that is averaged
} Layer;

// It takes up what lies in `view`, and draws what of that lies in `clip`.
void layer_draw(Layer *layer, Canvas *canvas, Picture picture, Place place, SDL_Rect view,
                SDL_Rect clip);

static inline const uint8_t *pixel_at(const AVFrame *frame, int x, int y)
{
    return frame->data[0] + (ptrdiff_t)y * frame->linesize[0] + 4L * x;
}

#endif
