#include "reader.h"

#include <libavutil/mem.h>
#include <libavutil/threadmessage.h>

enum {
    QUEUE_LENGTH = 8
};

typedef struct Worker {
    pthread_t thread;
    bool running;
    AVThreadMessageQueue *output; // its end or failure arrives here after its last item
} Worker;

struct BurnishReader {
    BurnishObserver observer;
    bool (*cancelled)(void *opaque);
    void *cancel_opaque;
    atomic_bool closing;
    Source source;
    BurnishEngine *engine;
    Worker decoding, filtering;
};

static int is_interrupted(void *opaque)
{
    BurnishReader *reader = opaque;
    return atomic_load(&reader->closing) ||
           (reader->cancelled && reader->cancelled(reader->cancel_opaque));
}

static void free_message(void *message)
{
    item_free(message);
}

// Takes over the item.
static int emit(Worker *worker, Item *item)
{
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
        status = source_read(&reader->source, &item);
        if (status >= 0)
            status = emit(&reader->decoding, &item);
    }
    av_thread_message_queue_set_err_recv(reader->decoding.output, status);
    return NULL;
}

static int emit_result(BurnishReader *reader, bool wait)
{
    Item item = {.frame = av_frame_alloc()};
    int status = item.frame ? burnish_engine_receive(reader->engine, item.frame, wait)
                            : report_no_memory(&reader->observer);
    if (status >= 0)
        status = emit(&reader->filtering, &item);
    item_free(&item);
    return status;
}

// Input comes first, to keep the device fed; but no result waits for input that is slow to come.
static int next_input(BurnishReader *reader, Item *item)
{
    AVThreadMessageQueue *input = reader->decoding.output;
    for (;;) {
        int status = av_thread_message_queue_recv(input, item, AV_THREAD_MESSAGE_NONBLOCK);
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
            status = item.frame ? send_frame(reader, item.frame) : emit(&reader->filtering, &item);
        item_free(&item);
    }
    if (status == AVERROR_EOF)
        status = send_frame(reader, NULL);
    while (status >= 0)
        status = emit_result(reader, true);
    av_thread_message_queue_set_err_recv(reader->filtering.output, status);
    return NULL;
}

static int start_worker(BurnishReader *reader, Worker *worker, void *(*work)(void *))
{
    const unsigned length = (unsigned)source_frames_that_fit(&reader->source, QUEUE_LENGTH);
    if (av_thread_message_queue_alloc(&worker->output, length, sizeof(Item)) >= 0) {
        av_thread_message_queue_set_free_func(worker->output, free_message);
        worker->running = pthread_create(&worker->thread, NULL, work, reader) == 0;
    }
    return worker->running ? 0 : report_no_memory(&reader->observer);
}

int reader_open_input(BurnishReader **reader, const BurnishInputParams *input,
                      const BurnishObserver *observer)
{
    BurnishReader *self = *reader = av_mallocz(sizeof *self);
    if (!self)
        return report_no_memory(observer);
    self->observer = *observer;
    self->cancelled = input->cancelled;
    self->cancel_opaque = input->opaque;
    atomic_init(&self->closing, false);
    return source_open(&self->source, input, (AVIOInterruptCB){is_interrupted, self},
                       &self->observer);
}

int reader_start(BurnishReader *reader, const BurnishEngineParams *engine)
{
    int status = source_start(&reader->source, engine);
    if (status >= 0)
        status = start_worker(reader, &reader->decoding, decode);
    if (status >= 0)
        status = burnish_engine_open(&reader->engine, engine);
    return status < 0 ? status : start_worker(reader, &reader->filtering, filter);
}

const Source *reader_source(const BurnishReader *reader)
{
    return &reader->source;
}

const Demuxer *reader_demuxer(const BurnishReader *reader)
{
    return &reader->source.demuxer;
}

int reader_next(BurnishReader *reader, Item *item, bool wait)
{
    *item = (Item){0};
    if (is_interrupted(reader))
        return AVERROR_EXIT;
    return av_thread_message_queue_recv(reader->filtering.output, item,
                                        wait ? 0 : AV_THREAD_MESSAGE_NONBLOCK);
}

int burnish_reader_open(BurnishReader **reader, const BurnishInputParams *input,
                        const BurnishEngineParams *engine)
{
    int status = reader_open_input(reader, input, &engine->observer);
    if (status >= 0)
        status = reader_start(*reader, engine);
    if (status < 0)
        burnish_reader_close(reader);
    return status;
}

int burnish_reader_read(BurnishReader *reader, AVFrame *frame, bool wait)
{
    av_frame_unref(frame);
    for (;;) {
        Item item;
        const int status = reader_next(reader, &item, wait);
        const bool is_frame = item.frame;
        if (is_frame)
            av_frame_move_ref(frame, item.frame);
        item_free(&item);
        if (status < 0 || is_frame)
            return status;
    }
}

void burnish_reader_close(BurnishReader **reader)
{
    BurnishReader *self = *reader;
    if (!self)
        return;
    atomic_store(&self->closing, true);
    Worker *workers[] = {&self->decoding, &self->filtering};
    for (int i = 0; i < 2; i++)
        if (workers[i]->output)
            av_thread_message_queue_set_err_send(workers[i]->output, AVERROR_EXIT);
    for (int i = 0; i < 2; i++)
        if (workers[i]->running)
            pthread_join(workers[i]->thread, NULL);
    for (int i = 0; i < 2; i++)
        av_thread_message_queue_free(&workers[i]->output);
    burnish_engine_close(&self->engine);
    source_close(&self->source);
    av_freep(reader);
}
