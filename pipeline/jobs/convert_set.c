// Stills are spread over all cores, one to a thread. Clips have threads of their own, and follow
// one by one.
#include "convert.h"

#include "chain/chain.h"
#include "files/sequence.h"
#include "output/encoder_choice.h"
#include "output/output_folder.h"
#include "output/sink.h"
#include "still_filter.h"

#include <libavutil/cpu.h>
#include <libavutil/mem.h>

enum {
    MAX_WORKERS = 64,
    IS_CLIP = 1, // a status: the file is left for later
};

typedef struct Set {
    const BurnishConvertParams *params;
    FileList inputs, outputs; // no outputs if they are discarded
    StillFilter filter;
    int workers;
    bool *is_clip; // for each input
    pthread_mutex_t lock;
    int next, done, failed;
    int64_t frames;
    int fatal; // a status that every other file would meet too
} Set;

static BurnishConvertParams params_for(const Set *set, int index)
{
    BurnishConvertParams params = *set->params;
    params.input.path = set->inputs.paths[index];
    params.input.more_paths = NULL;
    if (set->outputs.count) {
        params.output.path = set->outputs.paths[index];
        params.output.format = NULL; // it is in the name now
    }
    return params;
}

// The lock is held, or the workers have ended.
static void show_progress(const Set *set, const BurnishProgress *of_clip)
{
    const BurnishProgress whole = {.frames = set->frames + of_clip->frames,
                                   .fraction = (set->done + FFMAX(of_clip->fraction, 0)) /
                                               set->inputs.count,
                                   .is_live = of_clip->is_live,
                                   .dropped = of_clip->dropped};
    if (set->params->progress && whole.frames)
        set->params->progress(set->params->opaque, &whole);
}

static bool is_fatal(int status)
{
    return status == AVERROR_EXIT || status == AVERROR(ENOSPC) || status == AVERROR(EDQUOT) ||
           status == AVERROR(ENODEV) || status == AVERROR_OPTION_NOT_FOUND;
}

static void count_file(Set *set, int status, int64_t frames)
{
    const bool has_no_filter = still_filter_has_failed(&set->filter);
    pthread_mutex_lock(&set->lock);
    set->done++;
    set->failed += status < 0;
    set->frames += status < 0 ? 0 : frames;
    if (!set->fatal && status < 0 && (is_fatal(status) || has_no_filter))
        set->fatal = status;
    show_progress(set, &(BurnishProgress){0});
    pthread_mutex_unlock(&set->lock);
}

static int is_cancelled(void *opaque)
{
    const BurnishInputParams *input = opaque;
    return input->cancelled && input->cancelled(input->opaque);
}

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
    BurnishConvertParams params = params_for(set, index);
    if (!has_picture_extension(params.input.path))
        return IS_CLIP;
    Source source;
    int status = source_open(&source, &params.input, (AVIOInterruptCB){is_cancelled, &params.input},
                             &set->params->engine.observer);
    if (status >= 0)
        status = source.demuxer.is_still ? write_still(set, &source, &params) : IS_CLIP;
    source_close(&source);
    return status;
}

static void *convert_stills(void *opaque)
{
    Set *set = opaque;
    for (;;) {
        pthread_mutex_lock(&set->lock);
        const int index = set->fatal ? set->inputs.count : set->next++;
        pthread_mutex_unlock(&set->lock);
        if (index >= set->inputs.count)
            return NULL;
        const int status = convert_still(set, index);
        set->is_clip[index] = status == IS_CLIP;
        if (status != IS_CLIP)
            count_file(set, status, 1);
    }
}

// The caller's thread is one of the workers, so those that cannot be started are not missed.
static void run_workers(Set *set)
{
    pthread_t threads[MAX_WORKERS];
    int started = 0;
    while (started < set->workers - 1 &&
           !pthread_create(&threads[started], NULL, convert_stills, set))
        started++;
    convert_stills(set);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
}

typedef struct ClipProgress {
    const Set *set;
    int64_t frames;
} ClipProgress;

static void follow_clip(void *opaque, const BurnishProgress *progress)
{
    ClipProgress *clip = opaque;
    clip->frames = progress->frames;
    show_progress(clip->set, progress);
}

static void convert_clips(Set *set)
{
    for (int i = 0; i < set->inputs.count && !set->fatal; i++) {
        if (!set->is_clip[i])
            continue;
        ClipProgress clip = {.set = set};
        BurnishConvertParams params = params_for(set, i);
        params.progress = follow_clip;
        params.opaque = &clip;
        const int status = convert_clip(&params);
        count_file(set, status, clip.frames);
    }
}

// Each file would write the table over the last one's.
static int check_no_table(const BurnishEngineParams *engine)
{
    Chain chain = {0};
    int status = chain_parse(&chain, engine->chain, &engine->observer);
    for (int i = 0; i < chain.count && status >= 0; i++) {
        const char *path = link_table_path(&chain.links[i]);
        if (path)
            status = report_error(&engine->observer, AVERROR(EINVAL),
                                  "%s is one file, and there are several inputs; convert them one "
                                  "by one, or add -framerate to make pictures one clip",
                                  path);
    }
    chain_uninit(&chain);
    return status;
}

static int name_files(Set *set)
{
    const BurnishOutputParams *output = &set->params->output;
    const BurnishObserver *observer = &set->params->engine.observer;
    int status = list_inputs(&set->inputs, &set->params->input, observer);
    if (status >= 0 && output->encoder)
        status = find_encoder(&(const AVCodec *){0}, output->encoder, AVMEDIA_TYPE_VIDEO, observer);
    if (status >= 0 && set->inputs.count > 1)
        status = check_no_table(&set->params->engine);
    if (status < 0 || (output->format && !strcmp(output->format, "null")))
        return status;
    if (!names_folder(output->path) &&
        (!local_file(output->path) || !*output->path || *extension_of(output->path)))
        return report_error(observer, AVERROR(EINVAL),
                            "%s is one file, and there are several inputs; end a folder's name "
                            "with a slash, or add -framerate to make pictures one clip",
                            output->path);
    return output_folder_prepare(&set->outputs, &set->inputs, output, observer);
}

static int run(Set *set)
{
    const BurnishObserver *observer = &set->params->engine.observer;
    const int count = set->inputs.count;
    set->is_clip = av_calloc((size_t)count, sizeof *set->is_clip);
    if (!set->is_clip)
        return report_no_memory(observer);
    if (looks_like_sequence(&set->inputs))
        report_warning(observer,
                       "%s and the next %d look like a clip, but are filtered as separate stills; "
                       "add -framerate if they are frames",
                       set->inputs.paths[0], count - 1);
    set->workers = FFMIN3(av_cpu_count(), count, MAX_WORKERS);
    run_workers(set);
    convert_clips(set);
    if (set->fatal == AVERROR_EXIT || !set->failed)
        return set->fatal;
    const int status = set->fatal ? set->fatal : AVERROR_INVALIDDATA;
    return count == 1 ? status
                      : report_error(observer, status, "%d of %d files were not converted",
                                     count - set->done + set->failed, count);
}

int convert_set(const BurnishConvertParams *params)
{
    Set set = {.params = params};
    pthread_mutex_init(&set.lock, NULL);
    still_filter_init(&set.filter, &params->engine);
    int status = name_files(&set);
    if (status >= 0)
        status = run(&set);
    still_filter_uninit(&set.filter);
    pthread_mutex_destroy(&set.lock);
    file_list_free(&set.inputs);
    file_list_free(&set.outputs);
    av_free(set.is_clip);
    return status;
}
