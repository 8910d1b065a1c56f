#include "adts.h"

#include <libavutil/intreadwrite.h>
#include <string.h>

enum {
    HEADER_BYTES = 7,
    SETTINGS = 0xfdc0, // in the first four bytes
};

static const uint32_t SYNC = 0xfff00000, NO_CHECKSUM = 0x10000;

uint32_t adts_settings(const AVPacket *packet)
{
    const uint32_t start = packet->size >= HEADER_BYTES ? AV_RB32(packet->data) : 0;
    return (start & SYNC) == SYNC ? start & (SYNC | SETTINGS) : 0;
}

void adts_describe(AVCodecParameters *codec, uint32_t settings)
{
    static const int rates[16] = {96000, 88200, 64000, 48000, 44100, 32000, 24000,
                                  22050, 16000, 12000, 11025, 8000,  7350};
    static const uint64_t layouts[8] = {0,
                                        AV_CH_LAYOUT_MONO,
                                        AV_CH_LAYOUT_STEREO,
                                        AV_CH_LAYOUT_SURROUND,
                                        AV_CH_LAYOUT_4POINT0,
                                        AV_CH_LAYOUT_5POINT0_BACK,
                                        AV_CH_LAYOUT_5POINT1_BACK,
                                        AV_CH_LAYOUT_7POINT1};
    const int rate = rates[settings >> 10 & 15];
    const uint64_t layout = layouts[settings >> 6 & 7];
    if (rate)
        codec->sample_rate = rate;
    if (layout)
        av_channel_layout_from_mask(&codec->ch_layout, layout);
}

int adts_wrap(AVPacket *packet, uint32_t settings)
{
    const int status = av_grow_packet(packet, HEADER_BYTES);
    if (status < 0)
        return status;
    const uint32_t size = (uint32_t)packet->size;
    const uint32_t variable_rate = 0x7ff;
    memmove(packet->data + HEADER_BYTES, packet->data, size - HEADER_BYTES);
    AV_WB32(packet->data + 3, size << 13 | variable_rate << 2);
    AV_WB32(packet->data, settings | NO_CHECKSUM | size >> 11);
    return 0;
}
