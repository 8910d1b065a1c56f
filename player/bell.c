#include "bell.h"

#include <libavutil/common.h>
#include <libavutil/time.h>
#include <time.h>

enum {
    POLL_US = 8000, // between looks for events
    QUIET_US = 2000000,
    SLEEP_US = 100000,
};

void steady_cond_init(pthread_cond_t *signal)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(signal, &attributes);
    pthread_condattr_destroy(&attributes);
}

void steady_cond_wait(pthread_cond_t *signal, pthread_mutex_t *lock, int64_t duration_us)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    const int64_t nanoseconds = until.tv_nsec + duration_us * 1000;
    until.tv_sec += nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    pthread_cond_timedwait(signal, lock, &until);
}

void bell_init(Bell *bell)
{
    *bell = (Bell){.lock = PTHREAD_MUTEX_INITIALIZER, .stirred_us = av_gettime_relative()};
    steady_cond_init(&bell->signal);
}

void bell_ring(Bell *bell)
{
    pthread_mutex_lock(&bell->lock);
    bell->has_rung = true;
    pthread_cond_signal(&bell->signal);
    pthread_mutex_unlock(&bell->lock);
}

void bell_wait(Bell *bell, int64_t duration_us)
{
    const bool is_quiet = av_gettime_relative() > bell->stirred_us + QUIET_US;
    const int sleep_ms = is_quiet ? (int)(av_clip64(duration_us, 0, SLEEP_US) + 999) / 1000 : 0;
    const bool has_event = SDL_WaitEventTimeout(NULL, sleep_ms);
    pthread_mutex_lock(&bell->lock);
    if (!is_quiet && !has_event && !bell->has_rung && duration_us > 0)
        steady_cond_wait(&bell->signal, &bell->lock, FFMIN(duration_us, POLL_US));
    if (has_event || bell->has_rung)
        bell->stirred_us = av_gettime_relative();
    bell->has_rung = false;
    pthread_mutex_unlock(&bell->lock);
}
