#include "still_filter.h"

#include "engine/device_handle.h"
#include "engine/engine.h"

#include <string.h>
#include <unistd.h>

enum {
    // The file, the frame, the result, the encoder's layout and its packet.
    COPIES_OF_A_STILL = 5,
    // An engine's frames, and its filters' planes of floats.
    COPIES_ON_THE_DEVICE = 16,
    MOST_FAILURES = 3, // in a row; one may be due to a still that is too large
};

void still_filter_init(StillFilter *filter, const BurnishEngineParams *params)
{
    const int64_t bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
    *filter = (StillFilter){.params = *params, .free_bytes = bytes, .all_bytes = bytes};
    filter->params.queues = 1;
    host_pool_init(&filter->memory, NULL, &filter->params.observer);
    pthread_mutex_init(&filter->lock, NULL);
    pthread_cond_init(&filter->changed, NULL);
}

void still_filter_uninit(StillFilter *filter)
{
    for (int i = 0; i < filter->idle_count; i++)
        burnish_engine_close(&filter->idle[i]);
    host_pool_uninit(&filter->memory);
    pthread_mutex_destroy(&filter->lock);
    pthread_cond_destroy(&filter->changed);
}

int still_allocate(void *claim, AVFrame *frame, int width, int height)
{
    StillClaim *self = claim;
    StillFilter *filter = self->filter;
    if (!self->bytes) {
        const size_t size = layout_for(frame->format, width, height).size;
        self->bytes = FFMIN((int64_t)size * COPIES_OF_A_STILL, filter->all_bytes);
        pthread_mutex_lock(&filter->lock);
        while (filter->free_bytes < self->bytes)
            pthread_cond_wait(&filter->changed, &filter->lock);
        filter->free_bytes -= self->bytes;
        pthread_mutex_unlock(&filter->lock);
    }
    const int status = host_pool_get(&filter->memory, frame, width, height);
    // What a damaged file leaves unwritten must not show another photograph.
    if (status >= 0)
        memset(frame->buf[0]->data, 0, frame->buf[0]->size);
    return status;
}

void still_release(StillClaim *claim)
{
    StillFilter *filter = claim->filter;
    pthread_mutex_lock(&filter->lock);
    filter->free_bytes += claim->bytes;
    pthread_cond_broadcast(&filter->changed);
    pthread_mutex_unlock(&filter->lock);
    claim->bytes = 0;
}

// NULL if the caller is to open one.
static BurnishEngine *take_engine(StillFilter *filter, int most)
{
    pthread_mutex_lock(&filter->lock);
    while (filter->busy_count >= most)
        pthread_cond_wait(&filter->changed, &filter->lock);
    filter->busy_count++;
    BurnishEngine *engine = filter->idle_count ? filter->idle[--filter->idle_count] : NULL;
    pthread_mutex_unlock(&filter->lock);
    return engine;
}

static void return_engine(StillFilter *filter, BurnishEngine *engine, int status)
{
    if (status < 0)
        burnish_engine_close(&engine);
    pthread_mutex_lock(&filter->lock);
    filter->busy_count--;
    if (engine)
        filter->idle[filter->idle_count++] = engine;
    filter->failures = status < 0 ? filter->failures + 1 : 0;
    pthread_cond_broadcast(&filter->changed);
    pthread_mutex_unlock(&filter->lock);
}

// Replaces the frame with its result, or with nothing.
static int run_engine(BurnishEngine *engine, AVFrame *frame, const BurnishObserver *observer)
{
    AVFrame *extra = av_frame_alloc();
    int status = extra ? burnish_engine_send(engine, frame) : report_no_memory(observer);
    av_frame_unref(frame);
    bool ended = false;
    while (status >= 0 || (status == AVERROR(EAGAIN) && !ended)) {
        if (!ended) {
            status = burnish_engine_send(engine, NULL);
            ended = status != AVERROR(EAGAIN);
        }
        if (status >= 0 || !ended)
            status = burnish_engine_receive(engine, frame->buf[0] ? extra : frame, true);
    }
    av_frame_free(&extra);
    if (status != AVERROR_EOF)
        return status;
    burnish_engine_reset(engine, 0);
    return frame->buf[0] ? 0 : report_error(observer, AVERROR(EINVAL), "the chain gave no picture");
}

static int copy_out(StillFilter *filter, AVFrame *frame)
{
    const BurnishObserver *observer = &filter->params.observer;
    const int64_t start = clock_ns();
    AVFrame *copy = NULL;
    const int status = host_pool_get_like(&filter->memory, &copy, frame, frame->format);
    if (status >= 0) {
        av_frame_copy(copy, frame);
        av_frame_unref(frame);
        av_frame_move_ref(frame, copy);
    }
    av_frame_free(&copy);
    report_span(observer, BURNISH_WORK_HOST_COPY, start);
    return status;
}

// On a CPU one engine's kernels take all cores.
static int engines_that_fit(const Device *device, const AVFrame *frame)
{
    const size_t size = layout_for(format_planar(frame->format), frame->width, frame->height).size;
    const uint64_t fitting = device->info.memory_bytes / COPIES_ON_THE_DEVICE / size;
    return device->shares_memory ? 1 : (int)FFMAX(FFMIN(fitting, STILL_ENGINES), 1);
}

// Without a chain an engine only turns the frame, and is not worth keeping.
static int run_on_host(const StillFilter *filter, AVFrame *frame)
{
    BurnishEngine *engine = NULL;
    int status = burnish_engine_open(&engine, &filter->params);
    if (status >= 0)
        status = run_engine(engine, frame, &filter->params.observer);
    burnish_engine_close(&engine);
    return status;
}

int still_filter_run(StillFilter *filter, AVFrame *frame)
{
    if (!filter->params.device)
        return run_on_host(filter, frame);
    Device *device = NULL;
    int status = device_from_handle(filter->params.device, &device);
    BurnishEngine *engine = take_engine(filter, device ? engines_that_fit(device, frame) : 1);
    if (status >= 0 && !engine)
        status = burnish_engine_open(&engine, &filter->params);
    if (status >= 0)
        status = run_engine(engine, frame, &filter->params.observer);
    HostLocation location;
    if (status >= 0 && device && !device->shares_memory &&
        host_pool_locate(device, frame, &location))
        status = copy_out(filter, frame);
    return_engine(filter, engine, status);
    return status;
}

bool still_filter_has_failed(StillFilter *filter)
{
    pthread_mutex_lock(&filter->lock);
    const bool has_failed = filter->failures >= MOST_FAILURES;
    pthread_mutex_unlock(&filter->lock);
    return has_failed;
}
