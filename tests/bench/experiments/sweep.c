// Every chain on every size and layout, for tests/bench/sweep.py.
#include "engine/converter.h"
#include "engine/ring.h"
#include "experiments.h"
#include "ffmpeg_compat.h"

#include <libavutil/avstring.h>
#include <libavutil/imgutils.h>
#include <libavutil/lfg.h>
#include <libavutil/parseutils.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

enum {
    FRAMES = 3, // the fewest with which a frame has two different neighbours
    GRAIN_SAMPLES = 1 << 20,
    SAMPLES = 3,
    MOST_WARMING_FRAMES = 2 * MAX_REACH,
};

static const double GRAIN_LEVELS = 3; // scaling up leaves a picture smoother than any camera's
static const double SAMPLE_SECONDS = 0.002;

typedef struct Sweep {
    Lab *lab;
    Reel clip, reel;
    AVLFG random;
    int16_t grain[GRAIN_SAMPLES]; // in 16-bit codes
} Sweep;

typedef struct Cost {
    double seconds, cpu_seconds;
} Cost;

static void read_clip(Sweep *sweep, const char *path)
{
    Lab *lab = sweep->lab;
    BurnishReader *reader = NULL;
    lab_check(lab, burnish_reader_open(&reader, &(BurnishInputParams){.path = path},
                                       &(BurnishEngineParams){.observer = lab->observer}));
    while (sweep->clip.count < FRAMES && lab->pass.status >= 0) {
        AVFrame *frame = sweep->clip.frames[sweep->clip.count++] = av_frame_alloc();
        const int status = frame ? burnish_reader_read(reader, frame, true) : AVERROR(ENOMEM);
        if (status < 0)
            lab_check(lab, report_error(&lab->observer, status, "cannot read %d frames of %s: %s",
                                        FRAMES, path, av_err2str(status)));
    }
    burnish_reader_close(&reader);
}

static void make_grain(Sweep *sweep)
{
    av_lfg_init(&sweep->random, 1);
    for (int i = 0; i < GRAIN_SAMPLES; i++) {
        double normal[2];
        av_bmg_get(&sweep->random, normal);
        sweep->grain[i] = (int16_t)(normal[0] * GRAIN_LEVELS * 256);
    }
}

static void grain_bytes(uint8_t *row, const int16_t *restrict grain, int count)
{
    for (int x = 0; x < count; x++)
        row[x] = (uint8_t)av_clip(row[x] + ((grain[x] + 128) >> 8), 0, 255);
}

static void grain_words(uint16_t *row, const int16_t *grain, int count, int depth, int shift)
{
    for (int x = 0; x < count; x++) {
        const int value = (row[x] >> shift) + (grain[x] >> (16 - depth));
        row[x] = (uint16_t)(av_clip(value, 0, (1 << depth) - 1) << shift);
    }
}

static void add_grain(Sweep *sweep, AVFrame *frame)
{
    const AVComponentDescriptor *sample = &av_pix_fmt_desc_get(frame->format)->comp[0];
    for (int plane = 0; plane < av_pix_fmt_count_planes(frame->format); plane++) {
        const int bytes = av_image_get_linesize(frame->format, frame->width, plane);
        for (int y = 0; y < plane_height(frame, plane); y++) {
            uint8_t *row = frame->data[plane] + (ptrdiff_t)y * frame->linesize[plane];
            const int16_t *grain =
                sweep->grain + av_lfg_get(&sweep->random) % (unsigned)(GRAIN_SAMPLES - bytes);
            if (sample->depth > 8)
                grain_words((uint16_t *)row, grain, bytes / 2, sample->depth, sample->shift);
            else
                grain_bytes(row, grain, bytes);
        }
    }
}

static void make_reel(Sweep *sweep, const char *shape)
{
    Lab *lab = sweep->lab;
    char size[32] = "";
    char layout[32] = "";
    char fields = 0;
    int width = 0;
    int height = 0;
    av_sscanf(shape, "%31[^:]:%31[^:]:%c", size, layout, &fields);
    const enum AVPixelFormat format = av_get_pix_fmt(layout);
    if (av_parse_video_size(&width, &height, size) < 0 || FFMAX(width, height) > BURNISH_MAX_SIDE ||
        format == AV_PIX_FMT_NONE || !format_is_uploadable(format))
        lab_check(lab, report_error(&lab->observer, AVERROR(EINVAL),
                                    "'%s' is no size and layout that the device takes", shape));
    Converter converter = {0};
    for (int i = 0; i < FRAMES && lab->pass.status >= 0; i++) {
        AVFrame *frame = sweep->reel.frames[sweep->reel.count++] =
            lab_pinned_frame(lab, format, width, height);
        if (!frame || !lab_check(lab, converter_run(&converter, frame, sweep->clip.frames[i],
                                                    &lab->observer)))
            break;
        add_grain(sweep, frame);
        frame_set_field_order(frame, fields ? AV_FIELD_TT : AV_FIELD_PROGRESSIVE);
    }
    converter_uninit(&converter);
}

static Cost run_frames(Sweep *sweep, Stage *ring, int frames)
{
    Cost cost = {0};
    const clock_t start = clock();
    if (sweep->lab->pass.status >= 0)
        lab_check(sweep->lab, ring_time_kernels(ring, &sweep->reel, frames, &cost.seconds));
    cost.cpu_seconds = (double)(clock() - start) / CLOCKS_PER_SEC / frames;
    return cost;
}

// Whatever else the machine does only adds time, so the least counts.
static Cost least_cost(Sweep *sweep, Stage *ring, Cost least)
{
    const int frames = (int)av_clipd(ceil(SAMPLE_SECONDS / FFMAX(least.seconds, 1e-5)), 1, 200);
    double spent = least.seconds / 4;
    for (int i = 0; i < SAMPLES && spent < sweep->lab->patience; i++) {
        const Cost cost = run_frames(sweep, ring, frames);
        least.seconds = FFMIN(least.seconds, cost.seconds);
        least.cpu_seconds = FFMIN(least.cpu_seconds, cost.cpu_seconds);
        spent += cost.seconds * frames;
    }
    return least;
}

static long pages_touched(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

// One frame, once the filters' windows have stopped taking new memory, which a CPU pays for.
static Cost settled_cost(Sweep *sweep, Stage *ring, int *launches)
{
    const long few_pages = 256;
    for (int i = 1;; i++) {
        const long pages = pages_touched();
        *launches = 0;
        const Cost cost = run_frames(sweep, ring, 1);
        if (pages_touched() - pages < few_pages || i == MOST_WARMING_FRAMES)
            return cost;
    }
}

static void count_launch(void *launches, const BurnishSpan *span)
{
    *(int *)launches += span->work == BURNISH_WORK_KERNEL;
}

// The player's last step stands in the list as "display". Of a chain, only our filters after the
// last of libavfilter's are timed.
static void time_case(Sweep *sweep, const char *shape, const char *text, int index)
{
    Lab *lab = sweep->lab;
    int launches = 0;
    BurnishObserver observer = {lab->observer.message, count_launch, &launches};
    Chain chain = {0};
    Stage *ring = NULL;
    lab_check(lab, strcmp(text, "display") ? chain_parse(&chain, text, &observer)
                                           : chain_add(&chain, &display_filter, &observer));
    int first = chain.count;
    int delay = 0;
    while (lab->pass.status >= 0 && first > 0 && chain.links[first - 1].filter)
        delay += chain.links[--first].filter->future;
    if (lab->pass.status >= 0 && first == chain.count)
        lab_check(lab, report_error(&observer, AVERROR(EINVAL),
                                    "'%s' does not end with a filter of ours", text));
    if (lab->pass.status >= 0)
        lab_check(lab, ring_open(&ring, lab->device, chain.links + first, chain.count - first, 1,
                                 &observer));
    run_frames(sweep, ring, delay + 1);
    const Cost counted = settled_cost(sweep, ring, &launches);
    observer.span = NULL;
    const Cost cost = least_cost(sweep, ring, counted);
    const AVFrame *frame = sweep->reel.frames[0];
    if (lab->pass.status >= 0)
        printf("{\"shape\": \"%s\", \"chain\": %d, \"bytes\": %d, \"launches\": %d, \"us\": %.2f, "
               "\"cpu_us\": %.2f}\n",
               shape, index,
               av_image_get_buffer_size(frame->format, frame->width, frame->height, 1), launches,
               cost.seconds * 1e6, cost.cpu_seconds * 1e6);
    fflush(stdout);
    if (ring)
        ring->close(ring);
    chain_uninit(&chain);
}

void sweep(Lab *lab, const char *clip, char *shapes, char **chains, int chain_count)
{
    static Sweep self;
    self.lab = lab;
    read_clip(&self, clip);
    make_grain(&self);
    // A case that fails does not stop the others.
    int failure = 0;
    for (const char *shape; lab->pass.status >= 0 && (shape = av_strtok(shapes, ",", &shapes));) {
        make_reel(&self, shape);
        for (int i = 0; i < chain_count && lab->pass.status >= 0; i++) {
            time_case(&self, shape, chains[i], i);
            failure = FFMIN(failure, lab->pass.status);
            lab->pass.status = 0;
        }
        reel_free(&self.reel);
    }
    reel_free(&self.clip);
    lab_check(lab, failure);
}
