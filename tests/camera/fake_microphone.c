// A sound card behind ALSA's null device, for 16-bit stereo at 48 kHz. It hears a click at each
// quarter second of the monotonic clock.
//
// MICROPHONE_PPM     by how many parts in a million its own clock is fast
// MICROPHONE_GAP_MS  how much it loses after its first half second, as in an overrun
// MICROPHONE_LATE_MS how much longer than usual it keeps its samples, and then gives them at once
#include <libavutil/time.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    RATE = 48000,
    BETWEEN_CLICKS_US = 250000,
    CLICK_US = 2000,
    BURST_US = 4000,
};

long snd_pcm_readi(void *device, int16_t (*samples)[2], unsigned long count);
int snd_pcm_delay(void *device, long *waiting);

static double next_us, step_us, gap_us; // when the next sample is heard
static long given;

static double number_in(const char *name)
{
    const char *text = getenv(name);
    return text ? strtod(text, NULL) : 0;
}

long snd_pcm_readi(void *device, int16_t (*samples)[2], unsigned long count)
{
    (void)device;
    if (!given) {
        next_us = (double)av_gettime_relative();
        step_us = 1e6 / RATE / (1 + number_in("MICROPHONE_PPM") / 1e6);
        gap_us = number_in("MICROPHONE_GAP_MS") * 1000;
    }
    for (unsigned long i = 0; i < count; i++) {
        next_us += step_us + (++given == RATE / 2 ? gap_us : 0);
        samples[i][0] = samples[i][1] = (int64_t)next_us % BETWEEN_CLICKS_US < CLICK_US ? 20000 : 0;
    }
    while ((double)av_gettime_relative() < next_us)
        av_usleep(BURST_US + (unsigned)(number_in("MICROPHONE_LATE_MS") * 1000));
    return (long)count;
}

int snd_pcm_delay(void *device, long *waiting)
{
    (void)device;
    *waiting = (long)(((double)av_gettime_relative() - next_us) / step_us);
    return 0;
}
