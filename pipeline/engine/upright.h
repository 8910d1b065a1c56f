// Turns frames the way their display matrix says, so that "vertical" is what the viewer sees.
#ifndef BURNISH_UPRIGHT_H
#define BURNISH_UPRIGHT_H

#include <libavutil/bprint.h>
#include <libavutil/frame.h>

// A HostChore. It writes nothing for a frame that is upright, or tilted by other than right angles.
void upright_graph(const AVFrame *frame, AVBPrint *graph);

#endif
