// Converts a sound or subtitle stream that cannot be copied as it is.
#ifndef BURNISH_TRANSCODER_H
#define BURNISH_TRANSCODER_H

#include "input/demuxer.h"

#include <libavcodec/avcodec.h>

// The packet has its time_base set, and may be changed.
typedef int PacketWriter(void *opaque, AVPacket *packet);

// The first member of each kind's own struct.
typedef struct Transcoder Transcoder;
struct Transcoder {
    const Demuxer *input;
    int index; // of the input's stream
    AVCodecContext *decoder, *encoder;
    int64_t damaged; // packets that did not decode
    // NULL ends the stream.
    int (*convert)(Transcoder *transcoder, const AVPacket *packet, PacketWriter *write,
                   void *opaque);
    void (*uninit)(Transcoder *transcoder); // what the kind adds
};

// These leave `*transcoder` NULL if this FFmpeg cannot convert the stream for the container. On
// failure it is NULL or to be closed. A NULL `encoder` takes the one that loses least.
int sound_open(Transcoder **transcoder, const Demuxer *input, const AVStream *stream,
               const AVOutputFormat *container, const AVCodec *encoder);
// To packets of a BurnishSound's samples.
int sound_open_plain(Transcoder **transcoder, const Demuxer *input, const AVStream *stream);
int subtitles_open(Transcoder **transcoder, const Demuxer *input, const AVStream *stream,
                   const AVOutputFormat *container);

void transcoder_close(Transcoder **transcoder);

// The rest is for the kinds.

// Allocates `size` bytes and opens the decoder.
int transcoder_create(Transcoder **transcoder, size_t size, const Demuxer *input,
                      const AVStream *stream);

// Reports `status` if it is a failure.
int transcoder_check(const Transcoder *transcoder, int status);

// Counts a decoder's failure as damage, and gives 0 unless the job must end.
int transcoder_pass_damage(Transcoder *transcoder, int status);

// The time at which the container makes sound begin, whatever its own; AV_NOPTS_VALUE if it keeps a
// late start.
int64_t sound_forced_start_us(const Demuxer *input, const AVOutputFormat *container);

#endif
