// Finding the key frame from which a time can be decoded.
#ifndef BURNISH_SEEK_H
#define BURNISH_SEEK_H

#include "demuxer.h"
#include "packet_queue.h"

// Gives 1 if the video now goes on from a key frame that is shown by `time_us`, with the packets
// read so far in `first`. 0 means that the input must be opened again and read from its start.
int seek_key_frame(Demuxer *demuxer, int64_t time_us, PacketQueue *first);

#endif
