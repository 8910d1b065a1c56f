// latency_bench CHAIN [JPEG]: the time from a 1080p camera frame's arrival to its filtered result,
// at 30 fps and then at twice the rate that the chain can take. The camera is tests/camera's, and
// gives YUYV, or else that picture as MJPEG.
#include "input/timeline.h"

#include <burnish.h>
#include <libavutil/time.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WARMING_FRAMES = 10,
    FRAMES = 100,
    USUAL_RATE = 30,
    FASTEST_RATE = 500,
};

static void say(void *opaque, BurnishLevel level, const char *text)
{
    (void)opaque;
    (void)level;
    fprintf(stderr, "%s\n", text);
}

static int compare(const void *a, const void *b)
{
    return FFDIFFSIGN(*(const int64_t *)a, *(const int64_t *)b);
}

// The camera has its frames ready at whole periods of the clock, so the time counts from then, and
// not from when the reader took them.
static int measure(BurnishReader *reader, int rate, int64_t latencies[FRAMES])
{
    AVFrame *frame = av_frame_alloc();
    int64_t origin = INT64_MAX;
    int status = frame ? 0 : AVERROR(ENOMEM);
    for (int i = -WARMING_FRAMES; i < FRAMES && status >= 0; i++) {
        status = burnish_reader_read(reader, frame, true);
        const int64_t time = status < 0 ? 0 : to_microseconds(frame->pts, frame->time_base);
        latencies[FFMAX(i, 0)] = av_gettime_relative() - time;
        const int64_t periods = burnish_reader_state(reader).arrival_us * rate / AV_TIME_BASE;
        origin = FFMIN(origin, periods * AV_TIME_BASE / rate - time);
    }
    av_frame_free(&frame);
    for (int i = 0; i < FRAMES && status >= 0; i++)
        latencies[i] -= origin;
    qsort(latencies, FRAMES, sizeof *latencies, compare);
    return status;
}

static double milliseconds_at(const int64_t sorted[FRAMES], int percentile)
{
    const int index = FFMIN(FRAMES * percentile / 100, FRAMES - 1);
    return (double)sorted[index] / 1e3;
}

// Gives the median in microseconds, or an error.
static int64_t run(const BurnishEngineParams *engine, const char *format, int rate)
{
    char mode[64];
    snprintf(mode, sizeof mode, "%s 1920x1080@%d", format, rate);
    setenv("CAMERA_MODES", mode, 1);
    BurnishReader *reader = NULL;
    int64_t latencies[FRAMES] = {0};
    int status = burnish_reader_open(&reader, &(BurnishInputParams){.path = "/dev/zero"}, engine);
    if (status >= 0)
        status = measure(reader, rate, latencies);
    if (status >= 0)
        printf("%s, %s: median %.2f ms, 95%% %.2f ms, worst %.2f ms; %d of %d frames dropped\n",
               engine->chain, mode, milliseconds_at(latencies, 50), milliseconds_at(latencies, 95),
               milliseconds_at(latencies, 100), (int)burnish_reader_state(reader).dropped,
               (int)burnish_reader_state(reader).dropped + WARMING_FRAMES + FRAMES);
    burnish_reader_close(&reader);
    return status < 0 ? status : latencies[FRAMES / 2];
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: latency_bench CHAIN [JPEG]\n");
        return 2;
    }
    const char *format = argc > 2 ? "MJPG" : "YUYV";
    setenv("CAMERA_JPEG", argv[argc - 1], 1);
    BurnishEngineParams engine = {.chain = argv[1], .observer = {.message = say}};
    int64_t work = burnish_device_open(&engine.device, NULL, &engine.observer);
    if (work >= 0)
        work = run(&engine, format, USUAL_RATE);
    // Only a frame that waited for no other tells the chain's own time.
    if (work > AV_TIME_BASE / USUAL_RATE)
        work = run(&engine, format, (int)FFMAX(AV_TIME_BASE / work, 1));
    if (work > 2 * AV_TIME_BASE / FASTEST_RATE)
        work = run(&engine, format, (int)(2L * AV_TIME_BASE / work) + 1);
    burnish_device_close(&engine.device);
    return work < 0;
}
