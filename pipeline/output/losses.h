// Names what a picture loses on its way through an encoder and into a container.
#ifndef BURNISH_LOSSES_H
#define BURNISH_LOSSES_H

#include "encoder.h"

// The encoder is open, for frames like `frame`.
void warn_of_losses(const Encoder *encoder, const AVFrame *frame);

#endif
