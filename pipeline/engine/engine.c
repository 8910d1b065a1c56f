#include "engine.h"

#include "device_handle.h"
#include "ffmpeg_compat.h"
#include "host_stage.h"
#include "ring.h"
#include "upright.h"

#include <libavutil/mem.h>

// Neighbours of one kind share a stage.
static int open_stages(BurnishEngine *engine, const BurnishEngineParams *params)
{
    const BurnishObserver *observer = &engine->observer;
    Chain *chain = &engine->chain;
    int status = host_stage_open(&engine->stages[engine->stage_count++], upright_graph, observer);
    for (int first = 0, end = 0; first < chain->count && status >= 0; first = end) {
        Link *link = &chain->links[first];
        Stage **stage = &engine->stages[engine->stage_count++];
        while (end < chain->count && !chain->links[end].host == !link->host)
            end++;
        status =
            link->host
                ? host_stage_open_links(stage, link, end - first, params->has_sound, observer)
                : ring_open(stage, engine->device, link, end - first, params->queues, observer);
    }
    return status;
}

// Without its stages.
static int create(BurnishEngine **engine, Device *device, Chain *chain,
                  const BurnishEngineParams *params)
{
    const BurnishObserver *observer = &params->observer;
    BurnishEngine *self = *engine = av_mallocz(sizeof *self);
    if (!self) {
        chain_uninit(chain);
        return report_no_memory(observer);
    }
    self->observer = *observer;
    self->device = device;
    self->frame_rate = params->frame_rate;
    self->chain = *chain;
    chain->count = 0;
    host_pool_init(&self->copies, device, &self->observer);
    host_pool_init(&self->converted, NULL, &self->observer);
    self->passing = av_frame_alloc();
    return self->passing ? 0 : report_no_memory(observer);
}

int engine_open(BurnishEngine **engine, Device *device, Chain *chain,
                const BurnishEngineParams *params)
{
    const BurnishObserver *observer = &params->observer;
    int status = create(engine, device, chain, params);
    if (status >= 0 && (params->queues < 0 || params->queues > BURNISH_MAX_QUEUES))
        status = report_error(observer, AVERROR(EINVAL), "a ring has 1 to %d queues, not %d",
                              BURNISH_MAX_QUEUES, params->queues);
    if (status >= 0)
        status = chain_open_tables(&(*engine)->chain, params->overwrite, &(*engine)->observer);
    if (status >= 0)
        status = open_stages(*engine, params);
    if (status < 0)
        burnish_engine_close(engine);
    return status;
}

int engine_open_trial(BurnishEngine **trial, const BurnishEngine *engine,
                      const BurnishObserver *observer)
{
    Chain chain = engine->chain;
    chain.is_borrowed = true;
    for (Link *link = chain.links; link < chain.links + chain.count; link++) {
        link->table = NULL;
        link->is_off |= link->filter && !link->filter->output_format;
    }
    const BurnishEngineParams params = {
        .queues = 1, .frame_rate = engine->frame_rate, .observer = *observer};
    const int status = create(trial, engine->device, &chain, &params);
    return status < 0 ? status : open_stages(*trial, &params);
}

static bool needs_device(const Chain *chain)
{
    for (int i = 0; i < chain->count; i++)
        if (chain->links[i].filter)
            return true;
    return false;
}

bool burnish_chain_needs_device(const char *chain)
{
    Chain parsed = {0};
    const bool needs =
        chain_parse(&parsed, chain, &(BurnishObserver){0}) < 0 || needs_device(&parsed);
    chain_uninit(&parsed);
    return needs;
}

// A viewer skips and repeats frames, so a filter's file would be wrong.
static int add_display(Chain *chain, const BurnishObserver *observer)
{
    for (const Link *link = chain->links; link < chain->links + chain->count; link++)
        if (link_table_path(link))
            return report_error(observer, AVERROR(EINVAL),
                                "%s would write %s, which needs every frame once; leave that out "
                                "here, or use `burnish convert`",
                                link_name(link), link_table_path(link));
    return chain_add(chain, &display_filter, observer);
}

int burnish_engine_open(BurnishEngine **engine, const BurnishEngineParams *params)
{
    *engine = NULL;
    Chain chain = {0};
    Device *device = NULL;
    int status = chain_parse(&chain, params->chain, &params->observer);
    if (status >= 0 && params->for_display)
        status = add_display(&chain, &params->observer);
    if (status >= 0 && needs_device(&chain))
        status = params->device ? device_from_handle(params->device, &device)
                                : report_error(&params->observer, AVERROR(EINVAL),
                                               "filtering needs a device, and none was given");
    if (status >= 0)
        return engine_open(engine, device, &chain, params);
    chain_uninit(&chain);
    return status;
}

AVRational engine_rate_before(const BurnishEngine *engine, int index)
{
    while (index-- > 0)
        if (engine->stages[index]->output_rate.num)
            return engine->stages[index]->output_rate;
    return engine->frame_rate;
}

AVRational burnish_engine_frame_rate(const BurnishEngine *engine)
{
    return engine_rate_before(engine, engine->stage_count);
}

void engine_stamp(const BurnishEngine *engine, AVFrame *frame)
{
    const AVRational usual_rate = {25, 1};
    frame->time_base = av_inv_q(engine->frame_rate.num > 0 ? engine->frame_rate : usual_rate);
    frame->pts = engine->first_number + engine->sent;
    FRAME_DURATION(frame) = 1;
}

static int send_to(BurnishEngine *engine, int index, const AVFrame *frame)
{
    Stage *stage = engine->stages[index];
    stage->input_rate = engine_rate_before(engine, index);
    stage->first_number =
        engine->frame_rate.num > 0
            ? av_rescale_q(engine->first_number, stage->input_rate, engine->frame_rate)
            : engine->first_number;
    engine->stages_ended += !frame;
    return stage->send(stage, frame);
}

static bool takes_input(const BurnishEngine *engine, int index)
{
    return index >= engine->stages_ended && engine->stages[index]->has_room(engine->stages[index]);
}

static int pull(BurnishEngine *engine, int index, AVFrame *frame, bool wait);

// Moves one frame, or the stream's end, from the stage before `index` into it.
static int feed(BurnishEngine *engine, int index, bool wait)
{
    if (index == 0 || !takes_input(engine, index))
        return AVERROR(EAGAIN);
    int status = pull(engine, index - 1, engine->passing, wait);
    if (status >= 0 || status == AVERROR_EOF)
        status = send_to(engine, index, status >= 0 ? engine->passing : NULL);
    av_frame_unref(engine->passing);
    return status;
}

// Moves along whatever is ready, so that the device has work before anyone waits for it.
static int top_up(BurnishEngine *engine, int index)
{
    int status = 0;
    while (status >= 0)
        status = feed(engine, index, false);
    return status == AVERROR(EAGAIN) ? 0 : status;
}

static int pull(BurnishEngine *engine, int index, AVFrame *frame, bool wait)
{
    Stage *stage = engine->stages[index];
    int status = top_up(engine, index);
    while (status >= 0) {
        status = stage->receive(stage, frame, wait);
        if (status != AVERROR(EAGAIN))
            break;
        status = feed(engine, index, wait);
    }
    return status;
}

static int top_up_all(BurnishEngine *engine)
{
    int status = 0;
    for (int i = 1; i < engine->stage_count && status >= 0; i++)
        status = top_up(engine, i);
    return status;
}

// libavutil would copy a frame that has no counted buffer to new memory, and a ring copy it again.
static int send_copy(BurnishEngine *engine, const AVFrame *frame)
{
    const int64_t start = clock_ns();
    AVFrame *copy = engine->passing;
    int status = frame_copy_shape(copy, frame, &engine->observer);
    if (status >= 0)
        status = frame_get_from_pool(copy, &engine->copies);
    if (status >= 0)
        status = av_frame_copy(copy, frame);
    report_span(&engine->observer, BURNISH_WORK_HOST_COPY, start);
    if (status >= 0)
        status = send_to(engine, 0, copy);
    av_frame_unref(copy);
    return status;
}

static int take_input(BurnishEngine *engine, const AVFrame *frame)
{
    if (!takes_input(engine, 0))
        return AVERROR(EAGAIN);
    engine->sent += frame != NULL;
    return frame && !frame->buf[0] ? send_copy(engine, frame) : send_to(engine, 0, frame);
}

int burnish_engine_send(BurnishEngine *engine, const AVFrame *frame)
{
    if (engine->stages_ended)
        return AVERROR_EOF;
    int status = frame ? check_frame_planes("the frame", frame, &engine->observer) : 0;
    if (status >= 0)
        status = top_up_all(engine);
    if (status >= 0)
        status = take_input(engine, frame);
    return status < 0 ? status : top_up_all(engine);
}

int engine_pull(BurnishEngine *engine, AVFrame *frame, bool wait)
{
    av_frame_unref(frame);
    const int status = pull(engine, engine->stage_count - 1, frame, wait);
    engine->received += status >= 0;
    return status;
}

int burnish_engine_receive(BurnishEngine *engine, AVFrame *frame, bool wait)
{
    const int status = engine_pull(engine, frame, wait);
    const int committed = status == AVERROR_EOF ? chain_commit_tables(&engine->chain) : 0;
    return committed < 0 ? committed : status;
}

void burnish_engine_reset(BurnishEngine *engine, int64_t next_frame)
{
    for (int i = 0; i < engine->stage_count; i++)
        engine->stages[i]->restart(engine->stages[i]);
    engine->stages_ended = 0;
    engine->first_number = next_frame;
    engine->sent = engine->received = 0;
    engine->has_filtered_still = false;
}

void burnish_engine_close(BurnishEngine **engine)
{
    BurnishEngine *self = *engine;
    if (!self)
        return;
    for (int i = 0; i < self->stage_count; i++)
        if (self->stages[i])
            self->stages[i]->close(self->stages[i]);
    chain_uninit(&self->chain);
    host_pool_uninit(&self->copies);
    host_pool_uninit(&self->converted);
    converter_uninit(&self->converter);
    av_frame_free(&self->passing);
    av_freep(engine);
}
