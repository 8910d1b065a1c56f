// What describes a picture, and is kept by the container on one side and by frames on the other.
#ifndef BURNISH_SIDE_DATA_H
#define BURNISH_SIDE_DATA_H

#include <libavformat/avformat.h>

// What the frame says itself stays. They report nothing.
int side_data_to_frame(AVFrame *frame, const AVStream *stream);
int side_data_to_stream(AVStream *stream, const AVFrame *frame);

#endif
