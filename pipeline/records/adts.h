// The header that AAC has before each packet in a broadcast (ISO/IEC 13818-7).
#ifndef BURNISH_ADTS_H
#define BURNISH_ADTS_H

#include <libavcodec/packet.h>

// Its profile, rate and channels; 0 if the packet has no such header.
uint32_t adts_settings(const AVPacket *packet);

// Puts a header with those settings before a bare packet.
int adts_wrap(AVPacket *packet, uint32_t settings);

#endif
