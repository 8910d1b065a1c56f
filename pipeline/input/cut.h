// Cutting an input to a stretch of time.
#ifndef BURNISH_CUT_H
#define BURNISH_CUT_H

#include "demuxer.h"
#include "packet_queue.h"

enum {
    // Files hold sound and subtitles at most this far behind the video of their time.
    INTERLEAVE_US = 5 * AV_TIME_BASE,
};

// Video packets on the way to the start of a cut. Only those that its first frame may depend on get
// to be decoded. Zeroed is ready for use.
typedef struct Approach {
    int64_t target_us; // of a seek; a cut starts at 0
    PacketQueue packets;
    int before_last_key; // how many of them
    bool arrived;
} Approach;

// NULL is the input's end.
int approach_add(Approach *approach, const Demuxer *demuxer, const AVPacket *packet);

// The next packet to decode, which the caller frees; NULL if there is none yet.
AVPacket *approach_take(Approach *approach);

// A decoder that misses this packet cannot decode later ones, key frames included.
bool has_lasting_effect(const Demuxer *demuxer, const AVPacket *packet);

// When a packet is shown or heard; INT64_MIN if it does not say.
int64_t packet_start_us(const AVPacket *packet);
int64_t packet_end_us(const AVPacket *packet);

// As packet_end_us(), but generous with a packet that does not tell its duration.
int64_t packet_latest_end_us(const AVPacket *packet);

// Shortens a packet of a stream other than the video to the cut. Returns 1
// to keep it and 0 to drop it. Sound from just before the start is kept, for its decoder's sake.
int cut_packet(const Demuxer *demuxer, AVPacket *packet);

#endif
