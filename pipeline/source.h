// An input as a stream of decoded video frames and the other streams' packets.
#ifndef BURNISH_SOURCE_H
#define BURNISH_SOURCE_H

#include "decoder.h"

#include <libavutil/fifo.h>

// Owns a frame or a packet.
typedef struct Item {
    AVFrame *frame;
    AVPacket *packet;
} Item;

void item_free(Item *item);

// A queue of AVPacket pointers that grows as needed.
AVFifo *packet_queue_alloc(void);
void packet_queue_free(AVFifo **queue);

typedef struct Source {
    Demuxer demuxer;
    Decoder decoder;
    BurnishFields fields;
    int64_t frame_limit;
    int64_t frames;
    // Under a frame limit, packets wait here until the video has passed them.
    AVFifo *early_packets;
    bool ended; // no more frames will come
} Source;

// Reads the header only. Needs source_close() whatever it returns.
int source_open(Source *source, const BurnishInputParams *params, AVIOInterruptCB interrupt,
                const BurnishObserver *observer);

// Starts the decoder, for the device that `engine` will use, if any.
int source_start(Source *source, const BurnishEngineParams *engine);
int source_read(Source *source, Item *item);
void source_close(Source *source);

#endif
