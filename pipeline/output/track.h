// A stream other than the video, on its way from the input to the output.
#ifndef BURNISH_TRACK_H
#define BURNISH_TRACK_H

#include "transcoder.h"

// What all tracks of a job share.
typedef struct Route {
    const Demuxer *input;
    AVFormatContext *output;
    const BurnishOutputParams *params;
    PacketWriter *write; // gets packets with their stream_index
    void *opaque;
} Route;

// Zeroed, it drops its packets.
typedef struct Track {
    const Route *route;
    AVStream *stream; // in the output
    Transcoder *transcoder;
    int64_t last_dts, end_us;
    bool warned_of_gap;
    uint32_t adts_settings; // of the first packet
} Track;

// Copies the stream, else converts it, else names it in a warning. Needs track_close() whatever it
// returns.
int track_open(Track *track, const Route *route, const AVStream *input);

// NULL ends the stream.
int track_write(Track *track, AVPacket *packet);
void track_close(Track *track);

#endif
