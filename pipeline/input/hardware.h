// FFmpeg's hardware decoders: finding one that takes a stream, and fetching its frames.
#ifndef BURNISH_HARDWARE_H
#define BURNISH_HARDWARE_H

#include "cuda.h"
#include "demuxer.h"
#include "engine/converter.h"
#include "host_pool.h"

#include <libavcodec/avcodec.h>

// Zeroed is none. It must not move while it is open.
typedef struct Hardware {
    const Demuxer *demuxer;
    const AVCodec *decoder;
    AVBufferRef *device;
    enum AVPixelFormat format; // of the frames that are still on it
    bool is_named;             // by the user, who is told if it cannot serve
    bool was_asked, is_in_use;
    HostPool downloads;
    FrameKind downloaded; // last
    Cuda *cuda;
    Converter converter;
} Hardware;

// `choice` is BurnishInputParams' `hwdec`. Without a `device` afterwards, software must decode.
// Frames are downloaded into memory that `reader` takes without a copy; it may be NULL.
int hardware_open(Hardware *hardware, const char *choice, const Demuxer *demuxer, Device *reader);
void hardware_close(Hardware *hardware);

// For the codec's get_format.
enum AVPixelFormat hardware_choose_format(Hardware *hardware, AVCodecContext *codec,
                                          const enum AVPixelFormat *offered);

// As avcodec_send_packet(), for a stream that the hardware has not accepted yet.
int hardware_try_packet(AVCodecContext *codec, const AVPacket *packet);

// Whether FFmpeg's errors on this thread only tell that software must decode.
bool hardware_is_being_tried(void);

// Brings the frame into host memory. With a `planar` pool it also gets a software decoder's layout.
int hardware_download(Hardware *hardware, AVFrame *frame, HostPool *planar);

#endif
