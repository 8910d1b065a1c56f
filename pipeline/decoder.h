// The video decoder, which writes straight into memory that the device can take.
#ifndef BURNISH_DECODER_H
#define BURNISH_DECODER_H

#include "demuxer.h"
#include "host_pool.h"

#include <libavcodec/avcodec.h>

typedef struct Decoder {
    const Demuxer *demuxer;
    AVCodecContext *codec;
    HostPool pool;
    BurnishFields fields;
    int64_t last_pts, next_pts;
    int64_t damaged; // packets that did not decode, and frames that did so with errors
} Decoder;

// Without a device, frames are in ordinary memory. Needs decoder_close() whatever it returns.
int decoder_open(Decoder *decoder, const Demuxer *demuxer, BurnishFields fields, Device *device);
void decoder_close(Decoder *decoder);

// As libavcodec's, except that damage is counted and passed over. Every frame has a duration, a
// time later than the last one's, and the tags that only the container states.
int decoder_send(Decoder *decoder, const AVPacket *packet);
int decoder_receive(Decoder *decoder, AVFrame *frame);

#endif
