#include "clock.h"

#include <libavutil/time.h>

ClockReading clock_read(Clock *clock)
{
    pthread_mutex_lock(&clock->lock);
    const int64_t elapsed = clock->is_running ? av_gettime_relative() - clock->since_us : 0;
    const ClockReading reading = {clock->time_us + elapsed, clock->is_running};
    pthread_mutex_unlock(&clock->lock);
    return reading;
}

void clock_set(Clock *clock, int64_t time_us, bool is_running)
{
    pthread_mutex_lock(&clock->lock);
    clock->time_us = time_us;
    clock->since_us = av_gettime_relative();
    clock->is_running = is_running;
    pthread_mutex_unlock(&clock->lock);
}

void clock_nudge(Clock *clock, int64_t by_us)
{
    pthread_mutex_lock(&clock->lock);
    clock->time_us += clock->is_running ? by_us : 0;
    pthread_mutex_unlock(&clock->lock);
}
