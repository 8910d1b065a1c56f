// One steady clock for all streams of an input whose own clock is reset or jumps.
#ifndef BURNISH_TIMELINE_H
#define BURNISH_TIMELINE_H

#include <libavformat/avformat.h>
#include <stdbool.h>

typedef struct StreamClock {
    bool started;
    int64_t offset_us, former_offset_us;
    int64_t expected_us, formerly_expected_us; // after the last packet, and the one before it
} StreamClock;

typedef struct Timeline {
    bool is_broadcast; // a long way ahead is a reset too, and not a pause
    bool was_reset;    // so a time no longer tells the place in the file
    StreamClock *streams;
    int64_t latest_offset_us; // from the last reset that any stream saw
    int64_t furthest_us;      // the end of the latest sound or picture so far
} Timeline;

// Needs timeline_uninit() whatever it returns.
int timeline_init(Timeline *timeline, const AVFormatContext *format);
void timeline_uninit(Timeline *timeline);

// For a seek.
void timeline_restart(Timeline *timeline, unsigned stream_count);

// What to add to the times of this packet, which is the next of its stream.
int64_t timeline_follow(Timeline *timeline, const AVPacket *packet, enum AVMediaType type);

// Limited to a range in which sums cannot overflow, whatever a damaged file says.
int64_t to_microseconds(int64_t time, AVRational time_base);

#endif
