// The part of a demuxer that is for cameras and network streams: inputs that happen now, have no
// set end, and may be lost.
#ifndef BURNISH_LIVE_H
#define BURNISH_LIVE_H

#include "microphone.h"
#include "packet_queue.h"

#include <stdatomic.h>

struct Demuxer;

// When a packet came, and how many frames before it were lost.
typedef struct LiveStamp {
    int64_t arrival_us;
    int64_t missed, corrupt, dropped;
} LiveStamp;

typedef struct Live {
    bool is_camera;
    bool is_timed_here; // by the camera's driver, or else by arrival
    bool is_endless;    // so an end is a loss
    bool can_wait;      // the sender holds back what is not read
    bool is_segmented;  // it comes seconds at a time
    Microphone *microphone;
    bool warned_of_microphone;
    int64_t sound_end_us;  // on the packets' clock
    int64_t mute_since_us; // on ours; 0 while sound comes

    PacketQueue early;             // read while opening
    int64_t deadline_us;           // for the network to answer; 0 for none
    int64_t heard_us, interval_us; // the last frame's arrival, and how long it took to come
    int64_t first_us, last_us;     // frames' times on our clock; 0 before the first
    int64_t offset_us;             // from the packets' clock to ours
    bool has_begun, was_late, warned_of_silence;

    _Atomic int64_t missed;  // frames that never came
    _Atomic int64_t corrupt; // frames that the driver gave up on
    _Atomic int64_t dropped; // frames that found no room
    atomic_int loss;         // why it ended, if that was not asked for
} Live;

// The steps of opening: before the header is read, after it, and once the streams are known.
int live_prepare(struct Demuxer *demuxer, const BurnishInputParams *params, AVDictionary **options);
void live_classify(struct Demuxer *demuxer, const BurnishInputParams *params);
int live_start(struct Demuxer *demuxer, const BurnishInputParams *params);
void live_close(Live *live);

bool live_is_overdue(const Live *live);

// As demuxer_read(). A cancellation and a loss both give AVERROR_EOF.
int live_read(struct Demuxer *demuxer, AVPacket *packet);

// Reads ahead for a moment, and gives the rate at which frames come; zero if it cannot tell.
AVRational live_measure_rate(struct Demuxer *demuxer);

// RTP's first frame comes without a time, and the stream is said to start at its second.
void live_time_first_frame(struct Demuxer *demuxer);

// That of a live video packet; with NULL, as things stand.
LiveStamp live_stamp(const Live *live, const AVPacket *packet);

// What happened, to follow the input's name.
const char *live_loss_text(const Live *live);
int live_report_loss(const struct Demuxer *demuxer);

enum {
    LIVE_PATIENCE_US = 10 * AV_TIME_BASE
};

#endif
