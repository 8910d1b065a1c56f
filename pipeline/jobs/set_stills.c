#include "set.h"

#include "output/sink.h"
#include "parts/crew.h"

#include <libavutil/cpu.h>

enum {
    MAX_WORKERS = 64,
    IS_CLIP = 1, // a status: the file is left for later
};

// Reads to the end, where damage is reported. Closing the decoder then lets go of its buffer.
static int decode_still(Source *source, StillClaim *claim, int threads, Item *item)
{
    const DecoderParams params = {
        .fields = source->fields, .threads = threads, .allocate = still_allocate, .opaque = claim};
    int status = decoder_open(&source->decoder, &source->demuxer, &params);
    if (status >= 0)
        status = source_read(source, item);
    while (status >= 0) {
        Item rest;
        status = source_read(source, &rest);
        item_free(&rest);
    }
    decoder_close(&source->decoder);
    return status == AVERROR_EOF ? 0 : status;
}

static int write_still(Set *set, Source *source, const BurnishConvertParams *params)
{
    const int threads = FFMAX(av_cpu_count() / set->workers, 1);
    StillClaim claim = {.filter = &set->filter};
    Item item = {0};
    Sink sink;
    int status = sink_open(&sink, &params->output, (const char *[]){params->input.path, NULL},
                           &source->demuxer, source->demuxer.observer);
    sink.encoder.threads = threads;
    if (status >= 0)
        status = decode_still(source, &claim, threads, &item);
    if (status >= 0) {
        status = still_filter_run(&set->filter, item.frame);
        if (status < 0 && status != AVERROR(ENODEV))
            report_warning(sink.observer, "%s could not be filtered", params->input.path);
    }
    if (status >= 0 && params->preview)
        params->preview(params->preview_opaque, item.frame);
    if (status >= 0)
        status = sink_write(&sink, &item);
    item_free(&item);
    status = sink_close(&sink, status);
    still_release(&claim);
    return status;
}

static int convert_still(Set *set, int index)
{
    BurnishConvertParams params = set_params_for(set, index);
    if (!has_picture_extension(params.input.path))
        return IS_CLIP;
    Source source;
    int status = source_open(&source, &params.input, interrupt_of(&params.input),
                             &set->params->engine.observer);
    if (status >= 0)
        status = source.demuxer.is_still ? write_still(set, &source, &params) : IS_CLIP;
    source_close(&source);
    return status;
}

static void convert_stills(void *opaque, int member)
{
    (void)member;
    Set *set = opaque;
    for (int index = 0; (index = set_take(set, INPUT_UNOPENED)) >= 0;) {
        const int status = convert_still(set, index);
        if (status == IS_CLIP)
            set->kinds[index] = INPUT_CLIP;
        else
            set_count_file(set, status, INPUT_UNOPENED);
    }
}

void set_convert_stills(Set *set)
{
    const int jobs = set->params->jobs;
    set->workers = FFMIN3(jobs ? jobs : av_cpu_count(), set->inputs.count, MAX_WORKERS);
    crew_run(set->workers, convert_stills, set);
}
