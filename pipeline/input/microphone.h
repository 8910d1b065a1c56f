// Sound from PulseAudio, PipeWire or ALSA, captured on a thread of its own.
#ifndef BURNISH_MICROPHONE_H
#define BURNISH_MICROPHONE_H

#include <burnish.h>
#include <libavformat/avformat.h>

typedef struct Microphone Microphone;

// Its stream and packets get `index`. Needs microphone_close() whatever it returns.
int microphone_open(Microphone **microphone, const char *name, int index,
                    const BurnishObserver *observer);
AVStream *microphone_stream(Microphone *microphone);

// It does not wait. Times are on the clock of av_gettime_relative(). The caller frees the packet.
int microphone_read(Microphone *microphone, AVPacket **packet);

int microphone_make_silence(const Microphone *microphone, AVPacket *packet, int64_t duration_us);

void microphone_close(Microphone **microphone);

#endif
