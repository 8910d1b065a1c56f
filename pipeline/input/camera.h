// Choosing a camera's mode, and opening it in that mode.
#ifndef BURNISH_CAMERA_H
#define BURNISH_CAMERA_H

#include <burnish.h>
#include <libavformat/avformat.h>

// As avformat_open_input(), but it reports its failure. Reads do not block.
int camera_open(AVFormatContext **format, const BurnishInputParams *params, AVDictionary **options,
                const BurnishObserver *observer);

#endif
