// The header that AAC has before each packet in a broadcast (ISO/IEC 13818-7).
#ifndef BURNISH_ADTS_H
#define BURNISH_ADTS_H

#include <libavcodec/codec_par.h>
#include <libavcodec/packet.h>

// Its profile, rate and channels; 0 if the packet has no such header.
uint32_t adts_settings(const AVPacket *packet);

// Sets the rate and channels that the settings state. HE-AAC decodes to twice as much of either.
void adts_describe(AVCodecParameters *codec, uint32_t settings);

// Puts a header with those settings before a bare packet.
int adts_wrap(AVPacket *packet, uint32_t settings);

#endif
