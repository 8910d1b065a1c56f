// An input's packets, read ahead on a thread: a live input cannot wait for the decoder, and nor can
// the sound of one that is being watched.
#ifndef BURNISH_FEED_H
#define BURNISH_FEED_H

#include "demuxer.h"
#include "packet_queue.h"

#include <pthread.h>

typedef struct Feed {
    bool is_watched; // its sound is set aside, and newer live frames overtake older ones
    Demuxer *demuxer;
    pthread_t thread;
    bool is_running;
    atomic_bool stopping;
    _Atomic int64_t dropped;     // frames that were overtaken, since feed_init()
    _Atomic int64_t position_us; // sound from before it is not worth room

    pthread_mutex_t lock;
    pthread_cond_t changed;
    PacketQueue packets, sound;
    int frames;      // among the packets
    int most_frames; // of a live input
    int64_t sound_start_us, sound_end_us;
    bool awaits_key; // a packet was dropped that the next ones may lean on
    int end;         // the status that follows the last packet
} Feed;

void feed_init(Feed *feed, bool is_watched);
void feed_uninit(Feed *feed);

// `first`, which it empties, holds packets that were read already. Sound that ends before
// `sound_start_us` is dropped. Until feed_stop() nobody else may read the demuxer.
int feed_start(Feed *feed, Demuxer *demuxer, PacketQueue *first, int64_t sound_start_us);

// Tells that start-up is over. From now on a live backlog may grow by a few seconds only.
void feed_limit_backlog(Feed *feed);

// Any thread may call this. Reads then give AVERROR_EXIT.
void feed_interrupt(Feed *feed);
void feed_stop(Feed *feed);

// As demuxer_read().
int feed_read(Feed *feed, AVPacket *packet);

// The caller frees the packet. It does not wait.
int feed_take_sound(Feed *feed, AVPacket **packet);

#endif
