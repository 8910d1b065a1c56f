// The time in the clip, for any thread. It runs with the system's clock, and the sound steers it.
#ifndef BURNISH_CLOCK_H
#define BURNISH_CLOCK_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Clock {
    pthread_mutex_t lock;
    int64_t time_us, since_us; // it read `time_us` when the system's read `since_us`
    bool is_running;
} Clock;

typedef struct ClockReading {
    int64_t time_us;
    bool is_running;
} ClockReading;

ClockReading clock_read(Clock *clock);
void clock_set(Clock *clock, int64_t time_us, bool is_running);
void clock_nudge(Clock *clock, int64_t by_us);

#endif
