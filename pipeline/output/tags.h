// Tags, timecode and chapters, from the input to the output.
#ifndef BURNISH_TAGS_H
#define BURNISH_TAGS_H

#include "input/demuxer.h"

// A new stream with the tags and disposition of `model`; NULL without memory.
AVStream *add_stream_like(AVFormatContext *output, const AVStream *model);

// Makes `stream` fit the packets of `model`. It reports nothing.
int describe_copy(AVStream *stream, const AVStream *model);

// The file's own tags and chapters, moved to the cut. It reports nothing.
int copy_file_tags(AVFormatContext *output, AVStream *video, const Demuxer *input);

// Once the output has all its streams: adds what only the first frame tells, sets the muxer's
// options, and names what the container cannot hold.
int settle_tags(AVFormatContext *output, const AVFrame *first, AVDictionary **muxer_options,
                const char *name, const BurnishObserver *observer);

#endif
