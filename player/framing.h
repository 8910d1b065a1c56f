// Which part of the original a result shows, so that the two line up after `crop`.
#ifndef BURNISH_FRAMING_H
#define BURNISH_FRAMING_H

#include "shot.h"
#include "tuner.h"

// A view of the shot's original, cropped as the chain's first filters crop. It holds no reference.
AVFrame framed_original(const Shot *shot, const Rows *rows);

#endif
