// The sound of an input that is being watched, decoded by the thread that asks for it.
#ifndef BURNISH_LISTENER_H
#define BURNISH_LISTENER_H

#include "input/feed.h"
#include "output/transcoder.h"

typedef struct Listener {
    Feed *feed;
    pthread_mutex_t lock;
    Transcoder *transcoder; // to plain samples
    PacketQueue pieces;
    int64_t start_us;
    bool ended;
} Listener;

void listener_init(Listener *listener, Feed *feed);
void listener_uninit(Listener *listener);

// It uses `input` until it stops, and has a transcoder if there is sound that can be decoded.
int listener_start(Listener *listener, const Demuxer *input, int64_t start_us);
void listener_stop(Listener *listener);

// As burnish_reader_read_sound().
int listener_read(Listener *listener, BurnishSound *sound);

#endif
