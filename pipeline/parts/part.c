#include "part.h"

#include "output/sink.h"
#include "reader/reader.h"

#include <inttypes.h>

enum {
    WARMING_FRAMES = 2 // its threads go on until their queues are full
};

typedef struct Work {
    PartMaker *maker;
    Stretch stretch;
    Sink sink;
    int frames; // that the plan gives it
} Work;

static bool is_from(const Plan *plan, const AVFrame *frame, int64_t time)
{
    return time == INT64_MIN || (time != INT64_MAX && av_compare_ts(frame->pts, frame->time_base,
                                                                    time, plan->time_base) >= 0);
}

static int write_result(Work *work, Item *item)
{
    const Plan *plan = work->maker->plan;
    const BurnishConvertParams *params = &work->maker->params;
    const AVFrame *frame = item->frame;
    if (!is_from(plan, frame, work->stretch.start) || is_from(plan, frame, work->stretch.end))
        return 0;
    // AVI would fill the time before it with empty frames. The record has the true times.
    if (!work->sink.frames && !strcmp(work->sink.format->oformat->name, "avi"))
        work->sink.format->output_ts_offset = -to_microseconds(frame->pts, frame->time_base);
    if (params->preview)
        params->preview(params->preview_opaque, frame);
    const int status = sink_write(&work->sink, item);
    const double results = work->frames * av_q2d(av_div_q(plan->result_rate, plan->input_rate));
    if (status >= 0 && params->progress)
        params->progress(
            params->opaque,
            &(BurnishProgress){.frames = work->sink.frames,
                               .fraction = FFMIN((double)work->sink.frames / results, 1)});
    return status;
}

static int filter_stretch(Work *work)
{
    PartMaker *maker = work->maker;
    int status = reader_start_stretch(maker->reader, &maker->params.engine, &work->stretch);
    while (status >= 0) {
        Item item;
        status = reader_next(maker->reader, &item, true);
        if (status >= 0)
            status = write_result(work, &item);
        item_free(&item);
    }
    return status == AVERROR_EOF ? 0 : status;
}

static int check_count(const Work *work)
{
    const Demuxer *input = reader_demuxer(work->maker->reader);
    const Plan *plan = work->maker->plan;
    const bool must_count = plan->chain.counts_frames || plan->params.input.frame_limit;
    if (work->sink.frames && (!must_count || work->stretch.kept == work->frames))
        return 0;
    return report_error(input->observer, AVERROR_INVALIDDATA,
                        "%s gives %" PRId64 " frames where it has %d packets, so its parts would "
                        "miscount; convert it as one job",
                        input->name, work->stretch.kept, work->frames);
}

static int try_part(PartMaker *maker, int part, const char *path, int attempt)
{
    const Plan *plan = maker->plan;
    const BurnishConvertParams *params = &maker->params;
    const BurnishObserver *observer = &params->engine.observer;
    int status = maker->reader ? 0 : reader_open_input(&maker->reader, &params->input, observer);
    if (status < 0)
        return status;
    reader_stop_workers(maker->reader); // a warm-up leaves them running
    Work work = {maker, plan_stretch(plan, part, attempt), .frames = plan_frames_in(plan, part)};
    PartRecord record = plan_record(plan, part);
    BurnishOutputParams output = params->output;
    output.path = path;
    status = sink_open_part(&work.sink, &output, reader_demuxer(maker->reader), &record, observer);
    work.sink.params.path = params->output.path;
    work.sink.encoder.threads = source_threads(reader_source(maker->reader));
    work.sink.frame_rate = plan->result_rate;
    if (status >= 0)
        status = sink_start(&work.sink, plan->first);
    if (status >= 0)
        status = filter_stretch(&work);
    if (status >= 0)
        status = check_count(&work);
    status = sink_close(&work.sink, status);
    part_record_free(&record);
    // Its threads may still be at the stretch.
    if (status < 0)
        part_maker_close(maker);
    return status;
}

int part_make(PartMaker *maker, int part, const char *path)
{
    int status = STRETCH_IS_PAST;
    for (int attempt = 0; status == STRETCH_IS_PAST || status == STRETCH_TOO_LATE;
         attempt += status == STRETCH_TOO_LATE)
        status = try_part(maker, part, path, attempt);
    return status;
}

int part_maker_warm_up(PartMaker *maker)
{
    const BurnishConvertParams *params = &maker->params;
    maker->rehearsal = (Stretch){.key = INT64_MIN,
                                 .lead = INT64_MIN,
                                 .start = INT64_MIN,
                                 .end = INT64_MAX,
                                 .stop = INT64_MAX};
    int status = reader_open_input(&maker->reader, &params->input, &params->engine.observer);
    if (status >= 0)
        status = reader_start_stretch(maker->reader, &params->engine, &maker->rehearsal);
    for (int i = 0; i < WARMING_FRAMES && status >= 0; i++) {
        Item item;
        status = reader_next(maker->reader, &item, true);
        item_free(&item);
    }
    return status == AVERROR_EOF ? 0 : status;
}

void part_maker_close(PartMaker *maker)
{
    burnish_reader_close(&maker->reader);
}
