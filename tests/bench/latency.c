// latency_bench CHAIN [JPEG]: the time from a 1080p camera frame's arrival to its filtered result,
// at 30 fps and then at twice the rate that the chain can take. The camera is tests/camera's, and
// gives YUYV, or else that picture as MJPEG. Every result that is timed is compared with that of
// FFmpeg's own filters, so the chain may only have those that both know.
#include "input/timeline.h"

#include <burnish.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/pixdesc.h>
#include <libavutil/time.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WARMING_FRAMES = 10,
    FRAMES = 100,
    USUAL_RATE = 30,
    FASTEST_RATE = 500,
    MARGIN = 8, // where FFmpeg treats the edges in its own way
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

static int filter_with_ffmpeg(const char *chain, AVFrame *frame)
{
    char text[4096];
    snprintf(text, sizeof text,
             "buffer@in=video_size=%dx%d:pix_fmt=%d:time_base=1,%s,buffersink@out", frame->width,
             frame->height, frame->format, chain);
    AVFilterGraph *graph = avfilter_graph_alloc();
    int status = graph ? avfilter_graph_parse_ptr(graph, text, NULL, NULL, NULL) : AVERROR(ENOMEM);
    if (status >= 0)
        status = avfilter_graph_config(graph, NULL);
    if (status >= 0)
        status = av_buffersrc_add_frame(avfilter_graph_get_filter(graph, "buffer@in"), frame);
    if (status >= 0)
        status = av_buffersink_get_frame(avfilter_graph_get_filter(graph, "buffersink@out"), frame);
    avfilter_graph_free(&graph);
    return status;
}

static int open_camera(BurnishReader **reader, const BurnishEngineParams *engine)
{
    return burnish_reader_open(reader, &(BurnishInputParams){.path = "/dev/zero"}, engine);
}

static int make_reference(const char *chain, AVFrame *reference)
{
    BurnishReader *reader = NULL;
    int status = open_camera(&reader, &(BurnishEngineParams){.observer = {.message = say}});
    if (status >= 0)
        status = burnish_reader_read(reader, reference, true);
    burnish_reader_close(&reader);
    return status < 0 ? status : filter_with_ffmpeg(chain, reference);
}

static int check(const AVFrame *result, const AVFrame *reference)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(reference->format);
    bool differs = result->format != reference->format;
    for (int plane = 0; plane < format->nb_components && !differs; plane++) {
        const int width = reference->width >> (plane ? format->log2_chroma_w : 0);
        const int height = reference->height >> (plane ? format->log2_chroma_h : 0);
        for (ptrdiff_t y = MARGIN; y < height - MARGIN; y++)
            differs |= memcmp(result->data[plane] + y * result->linesize[plane] + MARGIN,
                              reference->data[plane] + y * reference->linesize[plane] + MARGIN,
                              (size_t)(width - 2 * MARGIN)) != 0;
    }
    if (differs)
        fprintf(stderr, "a result differs from FFmpeg's\n");
    return differs ? AVERROR_INVALIDDATA : 0;
}

// The camera has its frames ready at whole periods of the clock, so the time counts from then, and
// not from when the reader took them.
static int measure(BurnishReader *reader, const AVFrame *reference, int rate,
                   int64_t latencies[FRAMES])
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
        if (status >= 0)
            status = check(frame, reference);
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
    AVFrame *reference = av_frame_alloc();
    int status = reference ? make_reference(engine->chain, reference) : AVERROR(ENOMEM);
    if (status >= 0)
        status = open_camera(&reader, engine);
    if (status >= 0)
        status = measure(reader, reference, rate, latencies);
    if (status >= 0)
        printf("%s, %s: median %.2f ms, 95%% %.2f ms, worst %.2f ms; %d of %d frames dropped; all "
               "equal FFmpeg's\n",
               engine->chain, mode, milliseconds_at(latencies, 50), milliseconds_at(latencies, 95),
               milliseconds_at(latencies, 100), (int)burnish_reader_state(reader).dropped,
               (int)burnish_reader_state(reader).dropped + WARMING_FRAMES + FRAMES);
    burnish_reader_close(&reader);
    av_frame_free(&reference);
    return status < 0 ? status : latencies[FRAMES / 2];
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: latency_bench CHAIN [JPEG]\n");
        return 2;
    }
    const char *format = argc > 2 ? "MJPG" : "YUYV";
    setenv("CAMERA_STILL", "1", 1);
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
