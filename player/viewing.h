// What the player and the preview have in common: the pointer and keys that move the picture.
#ifndef BURNISH_VIEWING_H
#define BURNISH_VIEWING_H

#include "actions.h"
#include "viewport.h"

// On a picture.
bool is_double_click(const SDL_Event *event, const Canvas *canvas);

// Follows the pointer, and carries out what needs only the picture: zoom, pan and full screen.
// `held` is what the button went down on. Returns whether to draw again.
bool handle_viewing(const SDL_Event *event, Order order, Canvas *canvas, Viewport *viewport,
                    Spot *held);

#endif
