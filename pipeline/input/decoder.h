// The video decoder, which writes straight into memory that the device can take.
#ifndef BURNISH_DECODER_H
#define BURNISH_DECODER_H

#include "demuxer.h"
#include "engine/decoder_buffer.h"
#include "hardware.h"
#include "packet_queue.h"

#include <libavcodec/avcodec.h>
#include <stdatomic.h>

typedef struct DecoderParams {
    BurnishFields fields;
    int threads;              // 0 leaves it to the decoder
    bool is_prompt;           // no frame waits for later ones to fill the threads
    FrameAllocator *allocate; // called from any thread; may be NULL
    void *opaque;
    const char *hardware; // as BurnishInputParams' `hwdec`; it needs a pool
    HostPool *pool;
    bool may_interleave; // hardware's frames may keep their own layout, such as NV12
} DecoderParams;

typedef struct Decoder {
    const Demuxer *demuxer;
    DecoderParams params;
    AVCodecContext *codec;
    Hardware hardware;
    PacketQueue tried;  // sent before the hardware has said whether it takes the stream
    PacketQueue tagged; // packets that hold tags for frames still inside the codec
    AVFrame *ahead;     // decoded, but not given out
    int64_t last_pts, next_pts;
    _Atomic int64_t flagged; // packets that did not decode, and frames that did so with errors
    int64_t complained_of;   // frames
    atomic_bool complained;  // the codec has logged an error since the last frame
    atomic_bool is_joining;  // until a first frame, errors are of frames that nobody needs
    atomic_int failure;      // of an allocation, already reported; codecs hide it
} Decoder;

// It must not move while it is open. Needs decoder_close() whatever it returns.
int decoder_open(Decoder *decoder, const Demuxer *demuxer, const DecoderParams *params);
void decoder_close(Decoder *decoder);

// For a seek, after which any picture is better than none.
void decoder_restart(Decoder *decoder);

// For a key frame in the middle, after which only exact pictures count.
void decoder_rejoin(Decoder *decoder);

// As libavcodec's, except that damage is counted and passed over. Every frame has a duration, a
// time later than the last one's, and the tags that only the container states.
int decoder_send(Decoder *decoder, const AVPacket *packet);
int decoder_receive(Decoder *decoder, AVFrame *frame);

// For a context that has logged an error; it need not be one of ours. False if that is no news.
bool decoder_note_error(const AVCodecContext *codec);

// How many frames were damaged.
int64_t decoder_damage(const Decoder *decoder);
void decoder_forget_damage(Decoder *decoder);

#endif
