#include "packet_queue.h"

#include <limits.h>

int packet_queue_add(PacketQueue *queue, const AVPacket *packet, const BurnishObserver *observer)
{
    if (!queue->packets)
        queue->packets = av_fifo_alloc2(1, sizeof(AVPacket *), AV_FIFO_FLAG_AUTO_GROW);
    if (!queue->packets)
        return report_no_memory(observer);
    av_fifo_auto_grow_limit(queue->packets, INT_MAX);
    AVPacket *copy = av_packet_clone(packet);
    if (!copy || av_fifo_write(queue->packets, &copy, 1) < 0) {
        av_packet_free(&copy);
        return report_no_memory(observer);
    }
    queue->count++;
    queue->bytes += packet->size;
    return 0;
}

const AVPacket *packet_queue_first(const PacketQueue *queue)
{
    AVPacket *packet = NULL;
    if (queue->count)
        av_fifo_peek(queue->packets, &packet, 1, 0);
    return packet;
}

AVPacket *packet_queue_take(PacketQueue *queue)
{
    AVPacket *packet = NULL;
    if (!queue->count || av_fifo_read(queue->packets, &packet, 1) < 0)
        return NULL;
    queue->count--;
    queue->bytes -= packet->size;
    return packet;
}

bool packet_queue_take_into(PacketQueue *queue, AVPacket *packet)
{
    AVPacket *first = packet_queue_take(queue);
    if (!first)
        return false;
    av_packet_move_ref(packet, first);
    av_packet_free(&first);
    return true;
}

void packet_queue_drop(PacketQueue *queue, int count)
{
    for (int i = 0; i < count; i++)
        av_packet_free(&(AVPacket *){packet_queue_take(queue)});
}

void packet_queue_free(PacketQueue *queue)
{
    packet_queue_drop(queue, queue->count);
    av_fifo_freep2(&queue->packets);
}
