// The video encoder. The first frame settles its size and layout; later ones are converted to that.
#ifndef BURNISH_ENCODER_H
#define BURNISH_ENCODER_H

#include "engine/converter.h"

#include <burnish.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

typedef struct Encoder {
    const BurnishObserver *observer;
    const BurnishOutputParams *params;
    const AVOutputFormat *container;
    const AVCodec *type; // NULL until the first frame, unless the user chose it
    enum AVPixelFormat forced_format;
    AVCodecContext *codec;
    int threads;          // 0 takes all cores
    bool is_single;       // it will get one frame only
    bool is_live;         // it must keep up, and hold no frames back
    bool is_part;         // its headers must not depend on the machine
    AVBufferRef *device;  // for a codec that takes frames in its hardware's memory only
    AVFrame *shape;       // of the frames that the codec takes; it has no pixels
    FrameKind first_kind; // where `shape` is larger, the rest is padding
    Converter converter;
    bool warned_of_change, warned_of_times;
    int64_t sent, last_pts;
    struct FrameNotes *notes; // on the frames inside the codec, which forgets them
    unsigned notes_bytes;
    int note_count;
} Encoder;

// Checks the user's choices. Needs encoder_close() whatever it returns.
int encoder_init(Encoder *encoder, const BurnishOutputParams *params,
                 const AVOutputFormat *container, const BurnishObserver *observer);

// Opens the codec for frames like `first`, and describes it in `stream`.
int encoder_open(Encoder *encoder, const AVFrame *first, AVRational frame_rate, AVStream *stream);

// As libavcodec's. Packets have their duration and time_base set, and their frame's opaque_ref.
int encoder_send(Encoder *encoder, const AVFrame *frame);
int encoder_receive(Encoder *encoder, AVPacket *packet);
void encoder_close(Encoder *encoder);

#endif
