// Keeping the layout and the colours of frames right on their way through libavfilter.
#ifndef BURNISH_HOST_COLOUR_H
#define BURNISH_HOST_COLOUR_H

#include "host_graph.h"

// For a frame that goes in, and for one that comes out.
void colour_settle_input(AVFrame *frame, bool may_be_scaled);
void colour_settle_result(AVFrame *frame, enum AVColorTransferCharacteristic input_transfer);

// Whether the results have another layout only because some filter could not take the input's.
bool colour_has_strayed(const GraphPlan *plan, const HostGraph *graph);

// Writes the filters that bring frames back to the layout, matrix and range of this one.
void colour_print_return(const AVFrame *frame, AVBPrint *text);

// Writes a filter that tags what the link has converted, if it does not do that itself.
void colour_print_tag(const Link *link, AVBPrint *text);

// Whether a conversion must take the fields apart, or blend their chroma.
bool colour_goes_by_field(const AVFrame *frame);

#endif
