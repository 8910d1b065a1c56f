// A stream other than the video, on its way from the input to the output.
#ifndef BURNISH_TRACK_H
#define BURNISH_TRACK_H

#include "burnish.h"

#include <libavformat/avformat.h>

typedef struct Track {
    AVStream *stream; // in the output; NULL if its packets are not written
    int64_t last_dts;
} Track;

typedef int PacketWriter(void *opaque, AVPacket *packet, const AVStream *stream);

// Refuses sound or subtitles that the container cannot hold, unless `params` leave them out.
int track_open(Track *track, AVFormatContext *output, const AVStream *input,
               const BurnishOutputParams *params, const BurnishObserver *observer);
int track_write(Track *track, AVPacket *packet, PacketWriter *write, void *opaque);

// A new stream with the tags and disposition of `model`; NULL without memory.
AVStream *add_stream_like(AVFormatContext *output, const AVStream *model);

// Leaves out those that describe the input's own encoding.
int copy_tags(AVDictionary **target, const AVDictionary *source);

#endif
