#include "plan.h"

#include "crew.h"
#include "files/observers.h"
#include "output/container.h"
#include "output/output_folder.h"
#include "output/sink.h"
#include "reader/reader.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <sys/stat.h>

enum {
    // Each part costs a key frame, a start of the encoder, and the frames before and after it.
    SHORTEST_PART = 100,
    PART_PER_OVERLAP = 6,
    LONGEST_PART = 3000, // what a crash may cost a worker
    PARTS_PER_WORKER = 8,
};

// In any order, and without the one that only says how to use the machine.
static void add_options(Digester *digester, const AVDictionary *options)
{
    for (const char *last = "";;) {
        const AVDictionaryEntry *next = NULL;
        for (const AVDictionaryEntry *option = NULL;
             (option = av_dict_get(options, "", option, AV_DICT_IGNORE_SUFFIX));)
            if (strcmp(option->key, last) > 0 && strcmp(option->key, "threads") != 0 &&
                (!next || strcmp(option->key, next->key) < 0))
                next = option;
        if (!next)
            return;
        last = next->key;
        digester_add_text(digester, next->key);
        digester_add_text(digester, next->value);
    }
}

static int study_settings(Plan *plan)
{
    const BurnishConvertParams *params = &plan->params;
    const BurnishObserver *observer = &params->engine.observer;
    Digester digester;
    const int status =
        digester_init(&digester) < 0
            ? report_no_memory(observer)
            : chain_traits_find(&plan->chain, params->engine.chain, &digester, observer);
    if (status >= 0) {
        digester_add_text(&digester, burnish_version());
        digester_add_number(&digester, params->input.fields);
        digester_add_text(&digester, params->output.encoder);
        digester_add_text(&digester, params->output.pixel_format);
        add_options(&digester, params->output.encoder_options);
    }
    plan->settings = digester_finish(&digester);
    av_strlcpy(plan->obstacle, plan->chain.obstacle, sizeof plan->obstacle);
    if (params->input.frame_limit && plan->chain.has_host_filter)
        av_strlcpy(plan->obstacle,
                   "-frames:v counts the results of FFmpeg's filters, where -t would not",
                   sizeof plan->obstacle);
    return status;
}

static int study_output(Plan *plan)
{
    const BurnishOutputParams *output = &plan->params.output;
    const int status = names_folder(output->path) ? 0
                                                  : container_choose(&plan->container, output,
                                                                     &plan->params.engine.observer);
    const AVOutputFormat *container = plan->container;
    plan->is_discarded = container && av_match_name(container->name, "null");
    struct stat about;
    const bool is_file =
        local_file(output->path) && (stat(output->path, &about) != 0 || S_ISREG(about.st_mode));
    if (status >= 0 && !plan->is_discarded &&
        !(is_file && container && container_holds_parts(container)))
        av_strlcpy(
            plan->obstacle,
            "only Matroska, WebM, MP4, QuickTime, NUT, AVI and MPEG-TS files are made in parts",
            sizeof plan->obstacle);
    return status;
}

static int make_first_result(Plan *plan, const BurnishObserver *observer)
{
    BurnishInputParams input = plan->params.input;
    input.frame_limit = 1;
    input.hwdec = NULL;
    input.cores = 1;
    BurnishEngineParams engine = plan->params.engine;
    engine.observer = *observer;
    engine.queues = 1;
    BurnishReader *reader = NULL;
    int status = reader_open_input(&reader, &input, observer);
    if (status >= 0)
        status = reader_start(reader, &engine);
    // To the end, so that no error that the reader has reported is passed over.
    while (status >= 0) {
        Item item;
        status = reader_next(reader, &item, true);
        if (item.frame && !plan->first) {
            FFSWAP(AVFrame *, plan->first, item.frame);
            plan->result_rate = reader_frame_rate(reader);
        }
        item_free(&item);
    }
    burnish_reader_close(&reader);
    if (status == AVERROR_EOF && plan->first)
        return 0;
    return status == AVERROR_EOF
               ? report_error(observer, AVERROR(EINVAL), "the chain lets no frame through")
               : status;
}

static int open_input(Plan *plan)
{
    const BurnishInputParams *params = &plan->params.input;
    Demuxer *input = &plan->input;
    // Opening it would use it up.
    const bool can_open = !is_stream(params->path) || av_strstart(params->path, "http", NULL);
    const int status =
        can_open ? demuxer_open(input, params, interrupt_of(params), &plan->quiet) : 0;
    if (status < 0)
        return status;
    if (!can_open || !demuxer_is_seekable(input)) {
        av_strlcpy(plan->obstacle, "the input can only be read straight on", sizeof plan->obstacle);
        return 0;
    }
    const AVCodecParameters *video = input->video->codecpar;
    plan->time_base = input->video->time_base;
    plan->input_rate = input->frame_rate;
    plan->pixels = (double)input->length_us / AV_TIME_BASE * av_q2d(input->frame_rate) *
                   video->width * video->height;
    return 0;
}

// So that what the output would refuse is not found out after the input has been read.
static int try_output(Plan *plan)
{
    const BurnishConvertParams *params = &plan->params;
    const BurnishObserver *observer = &params->engine.observer;
    Sink sink;
    PartRecord record = {0};
    plan->input.observer = observer; // which hears of the streams that will be lost
    const int status =
        params->parts
            ? sink_open_part(&sink, &params->output, &plan->input, &record, observer)
            : sink_open(&sink, &params->output, (const char *[]){params->input.path, NULL},
                        &plan->input, observer);
    sink_close(&sink, AVERROR_EXIT);
    plan->input.observer = &plan->quiet;
    return status;
}

int plan_begin(Plan *plan, const BurnishConvertParams *params)
{
    *plan = (Plan){.params = *params};
    plan->quiet = only_errors_of(&plan->params.engine.observer);
    int status = study_settings(plan);
    if (status >= 0 && !*plan->obstacle)
        status = study_output(plan);
    if (status >= 0 && !*plan->obstacle)
        status = open_input(plan);
    return status < 0 || *plan->obstacle || plan->is_discarded ? status : try_output(plan);
}

typedef struct Study {
    Plan *plan;
    int statuses[2];
} Study;

static void index_or_filter(void *opaque, int member)
{
    Study *study = opaque;
    Plan *plan = study->plan;
    study->statuses[member] = member ? make_first_result(plan, &plan->quiet)
                                     : frame_index_read(&plan->index, &plan->input);
}

// A recording may begin with packets that cannot be decoded.
static void count_frames(Plan *plan)
{
    Times *frames = &plan->index.frames;
    const int lost = times_before(
        frames, av_rescale_q(plan->first->pts, plan->first->time_base, plan->time_base));
    frames->count -= lost;
    if (lost)
        memmove(frames->items, frames->items + lost, (size_t)frames->count * sizeof *frames->items);
    const int64_t limit = plan->params.input.frame_limit;
    plan->frames = limit > 0 && limit < frames->count ? (int)limit : frames->count;
}

int plan_complete(Plan *plan)
{
    Study study = {.plan = plan};
    if (!*plan->obstacle)
        crew_run(2, index_or_filter, &study);
    if (plan->index.obstacle)
        snprintf(plan->obstacle, sizeof plan->obstacle, "%s %s", plan->input.name,
                 plan->index.obstacle);
    demuxer_close(&plan->input);
    const int status = FFMIN(study.statuses[0], study.statuses[1]);
    if (status >= 0 && !*plan->obstacle)
        count_frames(plan);
    return status;
}

void plan_free(Plan *plan)
{
    demuxer_close(&plan->input);
    frame_index_free(&plan->index);
    av_frame_free(&plan->first);
}

void plan_divide_evenly(Plan *plan, int count)
{
    plan->part_count = count;
    plan->cut_slack = plan->frames / count / 8;
}

void plan_divide_among(Plan *plan, int workers, int count)
{
    const int overlap = plan->chain.before + plan->chain.after;
    const int group = plan->frames / FFMAX(plan->index.keys.count, 1);
    const int shortest = FFMAX3(SHORTEST_PART, PART_PER_OVERLAP * overlap, group);
    const int length =
        FFMAX(FFMIN(plan->frames / workers / PARTS_PER_WORKER, LONGEST_PART), shortest);
    const int chosen = plan->frames / length < 2 * workers ? workers : plan->frames / length;
    plan->part_count = FFMIN3(count ? count : chosen, plan->frames, BURNISH_MAX_PARTS);
    plan->cut_slack = (plan->frames / plan->part_count - 1) / 2;
}

// The frames before a key frame need not be decoded, so a part's lead best begins at one.
static int first_frame(const Plan *plan, int part)
{
    const Times *frames = &plan->index.frames;
    const Times *keys = &plan->index.keys;
    const int even = (int)((int64_t)plan->frames * part / plan->part_count);
    if (part == 0 || part == plan->part_count)
        return even;
    const int next_key = times_before(keys, frames->items[FFMAX(even - plan->chain.before, 0)]);
    int best = even;
    int distance = plan->cut_slack + 1;
    for (int key = FFMAX(next_key - 1, 0); key <= next_key && key < keys->count; key++) {
        const int cut = times_before(frames, keys->items[key]) + plan->chain.before;
        if (abs(cut - even) < distance) {
            best = cut;
            distance = abs(cut - even);
        }
    }
    return best;
}

int plan_frames_in(const Plan *plan, int part)
{
    return first_frame(plan, part + 1) - first_frame(plan, part);
}

static int64_t time_of(const Plan *plan, int frame)
{
    const Times *frames = &plan->index.frames;
    return frame <= 0 ? INT64_MIN : frame < frames->count ? frames->items[frame] : INT64_MAX;
}

Stretch plan_stretch(const Plan *plan, int part, int attempt)
{
    const int first = first_frame(plan, part);
    const int64_t growth = INT64_C(1) << FFMIN(attempt, 31);
    const int lead = (int)FFMAX(first - plan->chain.before * growth, 0);
    const Times *keys = &plan->index.keys;
    const int64_t key = lead ? times_before(keys, time_of(plan, lead) + 1) - growth : -1;
    return (Stretch){
        .key = key > 0 ? keys->items[key] : INT64_MIN,
        .lead = time_of(plan, lead),
        .lead_number = lead,
        .start = time_of(plan, first),
        .end = time_of(plan, first_frame(plan, part + 1)),
        .stop = time_of(plan, plan->frames),
        .before = plan->chain.before,
        .after = plan->chain.after,
        .can_seek = plan->index.can_seek && attempt < 3,
    };
}

PartRecord plan_record(const Plan *plan, int part)
{
    const BurnishInputParams *input = &plan->params.input;
    const Stretch stretch = plan_stretch(plan, part, 0);
    return (PartRecord){
        .number = part + 1,
        .count = plan->part_count,
        .input = plan->index.fingerprint,
        .settings = plan->settings,
        .start = stretch.start,
        .end = stretch.end,
        .start_us = input->start_us,
        .end_us = input->end_us,
        .frame_limit = input->frame_limit,
        .given_rate = input->frame_rate,
    };
}
