// Packets that wait, oldest first.
#ifndef BURNISH_PACKET_QUEUE_H
#define BURNISH_PACKET_QUEUE_H

#include "report.h"

#include <libavcodec/packet.h>
#include <libavutil/fifo.h>
#include <stdbool.h>

// Zeroed is empty.
typedef struct PacketQueue {
    AVFifo *packets;
    int count;
    int64_t bytes;
} PacketQueue;

// Takes a reference to the packet.
int packet_queue_add(PacketQueue *queue, const AVPacket *packet, const BurnishObserver *observer);

// Both give NULL if it is empty. The caller frees what it takes.
const AVPacket *packet_queue_first(const PacketQueue *queue);
AVPacket *packet_queue_take(PacketQueue *queue);

// The same into a blank packet; false if it is empty.
bool packet_queue_take_into(PacketQueue *queue, AVPacket *packet);

void packet_queue_drop(PacketQueue *queue, int count);
void packet_queue_free(PacketQueue *queue);

#endif
