// The list of keys, over the whole window.
#ifndef BURNISH_HELP_H
#define BURNISH_HELP_H

#include "canvas.h"

void draw_help(Canvas *canvas);

#endif
