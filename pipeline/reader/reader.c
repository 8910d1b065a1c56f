#include "reader_private.h"

#include <libavutil/mem.h>

enum {
    QUEUE_LENGTH = 8,
    SHARING_QUEUE_LENGTH = 2, // while one stream waits, the others have work
    WATCHED_QUEUE_LENGTH = 4, // a seek throws them away
};

static int is_interrupted(void *opaque)
{
    BurnishReader *reader = opaque;
    return atomic_load(&reader->closing) ||
           (reader->cancelled && reader->cancelled(reader->cancel_opaque));
}

AVIOInterruptCB reader_interrupt(BurnishReader *reader)
{
    return (AVIOInterruptCB){is_interrupted, reader};
}

static void free_message(void *message)
{
    item_free(message);
}

static bool keeps_newest(const BurnishReader *reader)
{
    return reader->viewer && reader->is_live;
}

// Takes over the item.
static int emit(BurnishReader *reader, Worker *worker, Item *item)
{
    Item overtaken;
    if (keeps_newest(reader) &&
        av_thread_message_queue_recv(worker->output, &overtaken, AV_THREAD_MESSAGE_NONBLOCK) >= 0) {
        item_free(&overtaken);
        reader->feed.dropped++;
    }
    const int status = av_thread_message_queue_send(worker->output, item, 0);
    if (status < 0)
        item_free(item);
    *item = (Item){0};
    return status;
}

static void *decode(void *opaque)
{
    BurnishReader *reader = opaque;
    int status = 0;
    while (status >= 0) {
        Item item = {0};
        if (reader->viewer)
            status = viewer_read(reader->viewer, &item);
        else if (reader->stretch)
            status = stretch_read(reader->stretch, &reader->source, &item);
        else
            status = source_read(&reader->source, &item);
        if (reader->is_live)
            reader->lost = source_live_losses(&reader->source) +
                           (reader->viewer ? reader->viewer->former_losses : 0);
        if (status >= 0)
            status = emit(reader, &reader->decoding, &item);
        item_free(&item);
    }
    av_thread_message_queue_set_err_recv(reader->decoding.output, status);
    return NULL;
}

static int emit_result(BurnishReader *reader, bool wait)
{
    Item item = {.frame = av_frame_alloc()};
    int status = item.frame ? burnish_engine_receive(reader->engine, item.frame, wait)
                            : report_no_memory(&reader->observer);
    if (status >= 0 && !reader->result_rate.num)
        reader->result_rate = burnish_engine_frame_rate(reader->engine);
    if (status >= 0)
        status = emit(reader, &reader->filtering, &item);
    item_free(&item);
    return status;
}

// Input comes first, to keep the device fed; but no result waits for input that is slow to come.
// The newest frame has the device to itself, so that it waits behind no other.
static int next_input(BurnishReader *reader, Item *item)
{
    AVThreadMessageQueue *input = reader->decoding.output;
    for (;;) {
        int status = keeps_newest(reader)
                         ? AVERROR(EAGAIN)
                         : av_thread_message_queue_recv(input, item, AV_THREAD_MESSAGE_NONBLOCK);
        if (status != AVERROR(EAGAIN))
            return status;
        status = emit_result(reader, true);
        if (status == AVERROR(EAGAIN))
            return av_thread_message_queue_recv(input, item, 0);
        if (status < 0)
            return status;
    }
}

static int send_frame(BurnishReader *reader, const AVFrame *frame)
{
    int status = 0;
    while ((status = burnish_engine_send(reader->engine, frame)) == AVERROR(EAGAIN)) {
        status = emit_result(reader, true);
        if (status < 0 && status != AVERROR(EAGAIN))
            break;
    }
    return status;
}

static void *filter(void *opaque)
{
    BurnishReader *reader = opaque;
    int status = 0;
    while (status >= 0) {
        Item item = {0};
        status = next_input(reader, &item);
        if (status >= 0)
            status = item.frame ? send_frame(reader, item.frame)
                                : emit(reader, &reader->filtering, &item);
        item_free(&item);
    }
    if (status == AVERROR_EOF)
        status = send_frame(reader, NULL);
    while (status >= 0)
        status = emit_result(reader, true);
    av_thread_message_queue_set_err_recv(reader->filtering.output, status);
    return NULL;
}

static int start_worker(BurnishReader *reader, Worker *worker, void *(*work)(void *), int length)
{
    if (av_thread_message_queue_alloc(&worker->output, (unsigned)length, sizeof(Item)) >= 0) {
        av_thread_message_queue_set_free_func(worker->output, free_message);
        worker->running = pthread_create(&worker->thread, NULL, work, reader) == 0;
    }
    return worker->running ? 0 : report_no_memory(&reader->observer);
}

static AVRational input_rate(const BurnishReader *reader)
{
    return reader->viewer ? reader->viewer->info.frame_rate : reader->source.demuxer.frame_rate;
}

int reader_open_engine(BurnishReader *reader, const BurnishEngineParams *engine)
{
    BurnishEngineParams params = *engine;
    if (!params.frame_rate.num)
        params.frame_rate = input_rate(reader);
    return burnish_engine_open(&reader->engine, &params);
}

static bool may_change_frame_count(const BurnishEngine *engine)
{
    BurnishLinkInfo link;
    for (int i = 0; burnish_engine_link(engine, i, &link); i++)
        if (link.kind == BURNISH_LINK_HOST)
            return true;
    return false;
}

int reader_start_workers(BurnishReader *reader)
{
    const int usual = reader->viewer ? WATCHED_QUEUE_LENGTH : QUEUE_LENGTH;
    const int most = source_shares_cores(&reader->source) ? SHARING_QUEUE_LENGTH : usual;
    const int length = keeps_newest(reader) || (reader->viewer && reader->viewer->info.is_album)
                           ? 1
                           : source_frames_that_fit(&reader->source, most);
    const int status = start_worker(reader, &reader->decoding, decode, length);
    return status < 0 ? status : start_worker(reader, &reader->filtering, filter, length);
}

void reader_stop_workers(BurnishReader *reader)
{
    feed_interrupt(&reader->feed);
    Worker *workers[] = {&reader->decoding, &reader->filtering};
    for (int i = 0; i < 2; i++)
        if (workers[i]->output)
            av_thread_message_queue_set_err_send(workers[i]->output, AVERROR_EXIT);
    for (int i = 0; i < 2; i++)
        if (workers[i]->running)
            pthread_join(workers[i]->thread, NULL);
    for (int i = 0; i < 2; i++) {
        av_thread_message_queue_free(&workers[i]->output);
        workers[i]->running = false;
    }
}

int reader_create(BurnishReader **reader, const BurnishInputParams *input,
                  const BurnishObserver *observer, bool is_watched)
{
    BurnishReader *self = *reader = av_mallocz(sizeof *self);
    if (!self)
        return report_no_memory(observer);
    self->observer = *observer;
    self->cancelled = input->cancelled;
    self->cancel_opaque = input->opaque;
    feed_init(&self->feed, is_watched);
    return 0;
}

int reader_open_input(BurnishReader **reader, const BurnishInputParams *input,
                      const BurnishObserver *observer)
{
    const int status = reader_create(reader, input, observer, false);
    BurnishReader *self = *reader;
    return status < 0 ? status
                      : source_open(&self->source, input, reader_interrupt(self), &self->observer);
}

static int open_engine_and_decoder(BurnishReader *reader, const BurnishEngineParams *engine)
{
    const int status = reader_open_engine(reader, engine);
    BurnishLinkInfo first;
    reader->source.feeds_ring = status >= 0 && burnish_engine_link(reader->engine, 0, &first) &&
                                first.kind != BURNISH_LINK_HOST;
    return status < 0 ? status : source_start(&reader->source, engine);
}

int reader_start_stretch(BurnishReader *reader, const BurnishEngineParams *engine, Stretch *stretch)
{
    reader_stop_workers(reader);
    reader->stretch = stretch;
    reader->source.frame_limit = 0;
    int status = reader->engine ? 0 : open_engine_and_decoder(reader, engine);
    if (status >= 0)
        status = stretch_enter(stretch, &reader->source);
    if (status < 0)
        return status;
    burnish_engine_reset(reader->engine, stretch->lead_number);
    return reader_start_workers(reader);
}

int reader_start(BurnishReader *reader, const BurnishEngineParams *engine)
{
    Source *source = &reader->source;
    reader->is_live = source->demuxer.is_live;
    int status = 0;
    if (reader->is_live) {
        source->feed = &reader->feed;
        status = feed_start(source->feed, &source->demuxer, &(PacketQueue){0}, 0);
    }
    if (status >= 0)
        status = open_engine_and_decoder(reader, engine);
    if (status >= 0 && source->frame_limit > 0 && may_change_frame_count(reader->engine))
        result_limit_take_over(&reader->limit, source);
    return status < 0 ? status : reader_start_workers(reader);
}

const Source *reader_source(const BurnishReader *reader)
{
    return &reader->source;
}

const Demuxer *reader_demuxer(const BurnishReader *reader)
{
    return &reader->source.demuxer;
}

AVRational reader_frame_rate(const BurnishReader *reader)
{
    return reader->result_rate.num > 0 ? reader->result_rate : input_rate(reader);
}

static int receive(BurnishReader *reader, Item *item, bool wait)
{
    ResultLimit *limit = &reader->limit;
    const int status = av_thread_message_queue_recv(reader->filtering.output, item,
                                                    wait ? 0 : AV_THREAD_MESSAGE_NONBLOCK);
    if (status >= 0)
        return result_limit_admit(limit, item);
    limit->has_ended |= status == AVERROR_EOF;
    return status == AVERROR_EOF && limit->held.count ? 0 : status;
}

static void note_first_frame(BurnishReader *reader)
{
    reader->has_begun = true;
    if (reader->viewer)
        reader->early_losses = reader->feed.dropped + reader->lost;
    else if (reader->is_live)
        feed_limit_backlog(&reader->feed);
}

int reader_next(BurnishReader *reader, Item *item, bool wait)
{
    *item = (Item){0};
    if (!reader->is_live && is_interrupted(reader))
        return AVERROR_EXIT;
    int status = 0;
    while (status >= 0 && !item->frame && !item->packet) {
        status = result_limit_release(&reader->limit, &item->packet);
        if (status >= 0 && !item->packet)
            status = receive(reader, item, wait);
    }
    if (item->frame && !reader->has_begun)
        note_first_frame(reader);
    return status;
}

BurnishReaderState burnish_reader_state(BurnishReader *reader)
{
    reader->state.is_waiting = reader->viewer && reader->viewer->is_waiting;
    reader->state.dropped = FFMAX(reader->state.dropped,
                                  reader->viewer && !reader->has_begun
                                      ? 0
                                      : reader->feed.dropped + reader->lost - reader->early_losses);
    return reader->state;
}

void burnish_reader_close(BurnishReader **reader)
{
    BurnishReader *self = *reader;
    if (!self)
        return;
    atomic_store(&self->closing, true);
    reader_stop_workers(self);
    burnish_engine_close(&self->engine);
    feed_stop(&self->feed);
    if (self->viewer)
        viewer_close(self->viewer);
    source_close(&self->source);
    feed_uninit(&self->feed);
    packet_queue_free(&self->limit.held);
    av_free(self->viewer);
    av_freep(reader);
}
