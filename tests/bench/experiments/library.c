// The library itself as a variant: a chain's kernels, and the ring with more and more queues.
#include "engine/ring.h"
#include "experiments.h"

#include <stdio.h>

static double kernel_trial(Lab *lab, void *ring, int repeats)
{
    double seconds = 0;
    lab_check(lab, ring_time_kernels(ring, &(Reel){{lab->input}, .count = 1}, repeats, &seconds));
    return seconds * repeats;
}

double time_chain(Lab *lab, const char *chain)
{
    Chain parsed = {0};
    Stage *ring = NULL;
    if (lab_check(lab, chain_parse(&parsed, chain, &lab->observer)))
        lab_check(lab,
                  ring_open(&ring, lab->device, parsed.links, parsed.count, 1, &lab->observer));
    const double seconds = lab_measure(lab, kernel_trial, ring, 1);
    if (ring)
        ring->close(ring);
    chain_uninit(&parsed);
    return seconds;
}

typedef struct Stream {
    BurnishEngine *engine;
    AVFrame *result; // the last
} Stream;

static void stream_open(Stream *stream, Lab *lab, const char *chain, int queues)
{
    const BurnishEngineParams params = {
        .device = lab->handle, .chain = chain, .queues = queues, .observer = lab->observer};
    *stream = (Stream){.result = av_frame_alloc()};
    if (stream->result)
        lab_check(lab, burnish_engine_open(&stream->engine, &params));
    else
        pass_out_of_memory(&lab->pass);
}

static void stream_close(Stream *stream)
{
    burnish_engine_close(&stream->engine);
    av_frame_free(&stream->result);
}

// The chain must not look ahead, or its last results would never come.
static double stream_trial(Lab *lab, void *subject, int frames)
{
    Stream *stream = subject;
    const int64_t start = clock_ns();
    for (int sent = 0, received = 0; received < frames && lab->pass.status >= 0;) {
        const int status =
            sent < frames ? burnish_engine_send(stream->engine, lab->input) : AVERROR(EAGAIN);
        if (status == AVERROR(EAGAIN))
            received +=
                lab_check(lab, burnish_engine_receive(stream->engine, stream->result, true));
        else
            sent += lab_check(lab, status);
    }
    return seconds_since(start);
}

void try_chain(Lab *lab, const char *chain)
{
    Stream stream;
    stream_open(&stream, lab, chain, 1);
    stream_trial(lab, &stream, 1);
    if (lab->pass.status >= 0)
        lab_report(lab, "burnish", time_chain(lab, chain), stream.result);
    stream_close(&stream);
}

void try_queues(Lab *lab)
{
    const int set_size = 32;
    for (int queues = 1; queues <= lab->number; queues++) {
        char name[16];
        snprintf(name, sizeof name, "%d", queues);
        Stream stream;
        stream_open(&stream, lab, "gblur=3", queues);
        const double seconds = lab_measure(lab, stream_trial, &stream, set_size);
        lab_report(lab, name, seconds, stream.result);
        stream_close(&stream);
    }
}
