// Where the streams lie in the window, and the caption that each has.
#ifndef BURNISH_TILES_H
#define BURNISH_TILES_H

#include "stream.h"

// Tiles of one size, in rows, that are as large as the area allows.
typedef struct Tiles {
    SDL_Rect first; // with its caption
    int columns;
} Tiles;

// For a new window: the size of that many pictures together. `extra` gains what lies between them.
SDL_Point tiles_natural_size(int count, SDL_Point picture, SDL_Point *extra);

Tiles tiles_arrange(int count, SDL_Point picture, SDL_Rect area);
SDL_Rect tile_at(Tiles tiles, int index);

// Draws all that is not the picture, and returns the part of the tile that is left for it.
SDL_Rect tile_draw_surround(Canvas *canvas, SDL_Rect tile, const Stream *stream, bool is_selected,
                            bool is_heard);

#endif
