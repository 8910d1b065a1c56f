#include "engine/device_handle.h"
#include "engine/engine.h"
#include "engine/ring.h"
#include "input/source.h"

#include <stdlib.h>

enum {
    MAX_BYTES = 1 << 30,
    MOST_REPEATS = 100000,
    SAMPLES = 5, // each figure is the median of this many
};

static const double SAMPLE_SECONDS = 0.1;

typedef struct Bench {
    BurnishEngineParams params;
    Reel reel;
    AVFrame *result;
    BurnishEngine *engine;
    Stage *ring;    // that is being timed
    Reel ring_reel; // what the host stages before it make of the frames
} Bench;

// Does something `repeats` times, and gives the seconds that one took.
typedef int Trial(Bench *bench, int repeats, double *seconds);

// Frames are kept where a decoder that takes our buffers would leave them.
static int keep_frame(Bench *bench, HostPool *pool, const AVFrame *frame)
{
    AVFrame **copy = &bench->reel.frames[bench->reel.count++];
    if (format_is_uploadable(frame->format)) {
        const int status = host_pool_get_like(pool, copy, frame, frame->format);
        return status < 0 ? status : av_frame_copy(*copy, frame);
    }
    *copy = av_frame_clone(frame);
    return *copy ? 0 : report_no_memory(pool->observer);
}

static int load_frames(Bench *bench, Source *source, Device *device)
{
    HostPool pool;
    host_pool_init(&pool, device, &bench->params.observer);
    int status = source_start(source, &(BurnishEngineParams){0});
    while (status >= 0 && bench->reel.count < REEL_FRAMES &&
           (size_t)bench->reel.count * pool.buffer_size < MAX_BYTES) {
        Item item;
        status = source_read(source, &item);
        if (item.frame)
            status = keep_frame(bench, &pool, item.frame);
        item_free(&item);
    }
    host_pool_uninit(&pool);
    return status == AVERROR_EOF ? 0 : status;
}

static int kernel_trial(Bench *bench, int repeats, double *seconds)
{
    return ring_time_kernels(bench->ring, &bench->ring_reel, repeats, seconds);
}

static int send_next(Bench *bench)
{
    Reel *reel = &bench->reel;
    AVFrame *frame = reel_frame(reel, reel->played);
    reel_stamp(reel, frame);
    const int status = burnish_engine_send(bench->engine, frame);
    reel->played += status >= 0;
    return status;
}

// Sends frames in bursts, and after each waits until the engine has given all that it can.
static int run_bursts(Bench *bench, int bursts, int frames, double *seconds)
{
    const int64_t start = clock_ns();
    for (int burst = 0; burst < bursts; burst++) {
        int status = 0;
        for (const int64_t end = bench->reel.played + frames; bench->reel.played < end;) {
            status = send_next(bench);
            if (status == AVERROR(EAGAIN))
                status = burnish_engine_receive(bench->engine, bench->result, true);
            if (status < 0 && status != AVERROR(EAGAIN))
                return status;
        }
        while (status >= 0)
            status = burnish_engine_receive(bench->engine, bench->result, true);
        if (status != AVERROR(EAGAIN))
            return status;
    }
    *seconds = (double)(clock_ns() - start) / 1e9 / bursts / frames;
    return 0;
}

static int ring_trial(Bench *bench, int repeats, double *seconds)
{
    return run_bursts(bench, 1, repeats, seconds);
}

static int latency_trial(Bench *bench, int repeats, double *seconds)
{
    return run_bursts(bench, repeats, 1, seconds);
}

static int compare(const void *a, const void *b)
{
    return FFDIFFSIGN(*(const double *)a, *(const double *)b);
}

static int measure(Bench *bench, Trial *trial, int warm_up, double sample_seconds, double *seconds)
{
    // The first round compiles, and fills the pools and the filters' windows; the next tell how
    // long a round takes. They grow, since a filter such as `fps` may pass nothing of a short one.
    double samples[SAMPLES] = {0};
    int past = 0;
    int future = 0;
    burnish_engine_reach(bench->engine, &past, &future);
    int status = trial(bench, warm_up + future, seconds);
    for (int count = warm_up; status >= 0 && count < MOST_REPEATS; count *= 2) {
        status = trial(bench, count, seconds);
        if (*seconds * count > sample_seconds / 8)
            break;
    }
    const int repeats =
        (int)av_clipd(sample_seconds / FFMAX(*seconds, 1e-6), warm_up, MOST_REPEATS);
    for (int i = 0; i < SAMPLES && status >= 0; i++)
        status = trial(bench, repeats, &samples[i]);
    qsort(samples, SAMPLES, sizeof *samples, compare);
    *seconds = samples[SAMPLES / 2];
    return status;
}

// The question is whether the chain keeps up while all of it is at work.
static int open_engine(Bench *bench)
{
    burnish_engine_close(&bench->engine);
    int status = burnish_engine_open(&bench->engine, &bench->params);
    if (status >= 0 && !bench->engine->chain.count)
        return report_error(&bench->params.observer, AVERROR(EINVAL),
                            "there is no chain to measure");
    for (int i = 0; status >= 0 && i < bench->engine->chain.count; i++)
        if (av_dict_get(bench->engine->chain.links[i].given, ENABLE_OPTION, NULL, 0))
            status = burnish_engine_set(bench->engine, i, ENABLE_OPTION, "1");
    return status;
}

// Fills `ring_reel` with the first frames that the host stage makes of `input`.
static int pass_through(Bench *bench, Stage *host, const Reel *input)
{
    Reel *output = &bench->ring_reel;
    int status = 0;
    for (int sent = 0; status >= 0 && output->count < REEL_FRAMES;) {
        status = host->receive(host, bench->result, true);
        if (status == AVERROR(EAGAIN)) {
            status = host->send(host, sent < input->count ? input->frames[sent++] : NULL);
        } else if (status >= 0) {
            const AVFrame *kept = output->frames[output->count++] = av_frame_clone(bench->result);
            status = kept ? 0 : report_no_memory(&bench->params.observer);
            av_frame_unref(bench->result);
        }
    }
    return status == AVERROR_EOF ? 0 : status;
}

// For one frame of the input, which a ring may see as more or fewer.
static int measure_kernels(Bench *bench, double *seconds)
{
    BurnishEngine *engine = bench->engine;
    int last_ring = engine->stage_count - 1;
    while (last_ring > 0 && !engine->stages[last_ring]->is_ring)
        last_ring--;
    engine->stages[0]->input_rate = engine->frame_rate;
    int status = pass_through(bench, engine->stages[0], &bench->reel);
    for (int i = 1; i <= last_ring && bench->ring_reel.count && status >= 0; i++) {
        Stage *stage = bench->ring = engine->stages[i];
        stage->input_rate = engine_rate_before(engine, i);
        if (stage->is_ring) {
            double each = 0;
            status = measure(bench, kernel_trial, 3, SAMPLE_SECONDS / 4, &each);
            *seconds += each * av_q2d(av_div_q(stage->input_rate, engine->frame_rate));
        } else {
            Reel input = bench->ring_reel;
            bench->ring_reel = (Reel){0};
            status = pass_through(bench, stage, &input);
            reel_free(&input);
        }
    }
    reel_free(&bench->ring_reel);
    return status;
}

static int measure_all(Bench *bench, Device *device, BurnishBenchResult *result)
{
    double kernel = 0;
    double ring = 0;
    double latency = 0;
    result->queues = bench->params.queues ? bench->params.queues : ring_default_queues(device);
    int status = open_engine(bench);
    if (status >= 0)
        status = measure_kernels(bench, &kernel);
    if (status >= 0)
        status = open_engine(bench);
    if (status >= 0)
        status = measure(bench, ring_trial, 3 * result->queues, SAMPLE_SECONDS, &ring);
    if (status >= 0)
        status = measure(bench, latency_trial, 1, SAMPLE_SECONDS / 10, &latency);
    burnish_engine_close(&bench->engine);
    result->kernel_us = kernel * 1e6;
    result->ring_fps = ring > 0 ? 1 / ring : 0;
    result->latency_ms = latency * 1e3;
    return status;
}

int burnish_bench(const BurnishInputParams *input, const BurnishEngineParams *engine,
                  BurnishBenchResult *result)
{
    Bench bench = {.params = *engine, .result = av_frame_alloc()};
    Source source;
    Device *device = NULL;
    int status = source_open(&source, input, interrupt_of(input), &engine->observer);
    if (status >= 0 && !bench.result)
        status = report_no_memory(&engine->observer);
    if (status >= 0)
        status = device_from_handle(engine->device, &device);
    if (status >= 0)
        status = load_frames(&bench, &source, device);
    const AVRational rate = bench.params.frame_rate = source.demuxer.frame_rate;
    source_close(&source);
    if (status >= 0 && bench.reel.count) {
        const AVFrame *first = bench.reel.frames[0];
        *result = (BurnishBenchResult){first->width, first->height, first->format,
                                       .input_fps = av_q2d(rate)};
        status = measure_all(&bench, device, result);
    }
    reel_free(&bench.reel);
    av_frame_free(&bench.result);
    return status;
}
