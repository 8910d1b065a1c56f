#include "engine.h"

#include "device_handle.h"
#include "host_stage.h"
#include "ring.h"
#include "upright.h"

#include <libavutil/mem.h>

int check_frame_size(const char *name, int width, int height, const BurnishObserver *observer)
{
    if (width <= BURNISH_MAX_SIDE && height <= BURNISH_MAX_SIDE &&
        (int64_t)width * height <= BURNISH_MAX_PIXELS)
        return 0;
    return report_error(observer, AVERROR(EINVAL),
                        "%s: %dx%d is past the limit of %d pixels a side and %d megapixels", name,
                        width, height, BURNISH_MAX_SIDE, BURNISH_MAX_PIXELS / 1000000);
}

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

int engine_open(BurnishEngine **engine, Device *device, Chain *chain,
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
    self->passing = av_frame_alloc();
    int status = self->passing ? 0 : report_no_memory(observer);
    if (status >= 0 && (params->queues < 0 || params->queues > BURNISH_MAX_QUEUES))
        status = report_error(observer, AVERROR(EINVAL), "a ring has 1 to %d queues, not %d",
                              BURNISH_MAX_QUEUES, params->queues);
    if (status >= 0)
        status = chain_open_tables(&self->chain, params->overwrite, &self->observer);
    if (status >= 0)
        status = open_stages(self, params);
    if (status < 0)
        burnish_engine_close(engine);
    return status;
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

static int check_frame(const AVFrame *frame, const BurnishObserver *observer)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    if (!format || (format->flags & AV_PIX_FMT_FLAG_HWACCEL) || !frame->data[0] ||
        frame->width <= 0 || frame->height <= 0)
        return report_error(observer, AVERROR(EINVAL), "the frame has no picture in host memory");
    return check_frame_size("the frame", frame->width, frame->height, observer);
}

int burnish_engine_send(BurnishEngine *engine, const AVFrame *frame)
{
    if (engine->stages_ended)
        return AVERROR_EOF;
    int status = frame ? check_frame(frame, &engine->observer) : 0;
    if (status >= 0)
        status = top_up_all(engine);
    if (status >= 0)
        status = takes_input(engine, 0) ? send_to(engine, 0, frame) : AVERROR(EAGAIN);
    return status < 0 ? status : top_up_all(engine);
}

int burnish_engine_receive(BurnishEngine *engine, AVFrame *frame, bool wait)
{
    av_frame_unref(frame);
    const int status = pull(engine, engine->stage_count - 1, frame, wait);
    const int committed = status == AVERROR_EOF ? chain_commit_tables(&engine->chain) : 0;
    return committed < 0 ? committed : status;
}

void burnish_engine_reset(BurnishEngine *engine, int64_t next_frame)
{
    for (int i = 0; i < engine->stage_count; i++)
        engine->stages[i]->restart(engine->stages[i]);
    engine->stages_ended = 0;
    engine->first_number = next_frame;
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
    av_frame_free(&self->passing);
    av_freep(engine);
}
