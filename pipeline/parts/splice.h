// The parts' packets as one stream, with the times that a single encoder would have given them.
#ifndef BURNISH_SPLICE_H
#define BURNISH_SPLICE_H

#include "part_set.h"

typedef struct Splice {
    PartSet *set;
    const BurnishObserver *observer;
    int64_t *shown; // every frame's time, rising
    int64_t count, taken;
    int delay; // by how many frames decoding must run ahead
    int part, taken_of_part;
    AVFormatContext *file; // that part's; its first stream describes the video
} Splice;

// Needs splice_close() whatever it returns.
int splice_open(Splice *splice, PartSet *set, const BurnishObserver *observer);
void splice_close(Splice *splice);

// The decoding time of the next packet; INT64_MAX after the last.
int64_t splice_next_us(const Splice *splice);

// Where the last frame ends.
int64_t splice_end_us(const Splice *splice);

int splice_read(Splice *splice, AVPacket *packet);

#endif
