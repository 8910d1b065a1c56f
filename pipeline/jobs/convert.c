#include "convert.h"

#include "files/sequence.h"
#include "input/video_device.h"
#include "output/output_folder.h"
#include "output/recording.h"
#include "output/sink.h"
#include "reader/reader.h"

static double fraction_done(const Demuxer *input, const AVFrame *frame)
{
    const int64_t done = to_microseconds(frame->pts, frame->time_base) - input->origin_us;
    return input->length_us ? av_clipd((double)done / (double)input->length_us, 0, 1) : -1;
}

static int run(BurnishReader *reader, Sink *sink, const BurnishConvertParams *params)
{
    const Demuxer *input = reader_demuxer(reader);
    BurnishEngineParams engine = params->engine;
    engine.has_sound = input->sound && !params->output.no_audio &&
                       sink->format->oformat->audio_codec != AV_CODEC_ID_NONE;
    if (input->is_live)
        recording_announce(input, sink->format->oformat, &params->output);
    int status = reader_start(reader, &engine);
    while (status >= 0) {
        Item item;
        status = reader_next(reader, &item, true);
        if (item.frame && !sink->frames)
            sink->frame_rate = reader_frame_rate(reader);
        if (item.frame && params->preview)
            params->preview(params->preview_opaque, item.frame);
        if (status >= 0)
            status = sink_write(sink, &item);
        if (status >= 0 && item.frame && params->progress)
            params->progress(params->opaque,
                             &(BurnishProgress){sink->frames, fraction_done(input, item.frame),
                                                input->is_live,
                                                burnish_reader_state(reader).dropped});
        item_free(&item);
    }
    if (status == AVERROR_EOF && !sink->frames)
        return report_error(input->observer, AVERROR(EINVAL),
                            "the chain lets no frame of %s through", input->name);
    return status == AVERROR_EOF ? 0 : status;
}

int convert_clip(const BurnishConvertParams *params)
{
    const BurnishObserver *observer = &params->engine.observer;
    BurnishReader *reader = NULL;
    int status = reader_open_input(&reader, &params->input, observer);
    if (status >= 0) {
        Sink sink;
        status = sink_open(&sink, &params->output, (const char *[]){params->input.path, NULL},
                           reader_demuxer(reader), observer);
        sink.encoder.threads = source_threads(reader_source(reader));
        if (status >= 0)
            status = run(reader, &sink, params);
        status = sink_close(&sink, status);
    }
    if (status >= 0 && reader_demuxer(reader)->is_live)
        status = recording_conclude(reader_source(reader));
    burnish_reader_close(&reader);
    return status;
}

static int check_division(const BurnishConvertParams *params, bool is_one_file)
{
    const BurnishObserver *observer = &params->engine.observer;
    if (params->jobs < 0 || params->jobs > BURNISH_MAX_JOBS)
        return report_error(observer, AVERROR(EINVAL), "there can be 1 to %d jobs, not %d",
                            BURNISH_MAX_JOBS, params->jobs);
    if (!params->part && !params->parts)
        return 0;
    if (params->part < 1 || params->part > params->parts || params->parts > BURNISH_MAX_PARTS)
        return report_error(observer, AVERROR(EINVAL), "there is no part %d/%d", params->part,
                            params->parts);
    if (!is_one_file || params->jobs > 1)
        return report_error(observer, AVERROR(EINVAL),
                            "--part makes one file from one input, in one job");
    return 0;
}

int burnish_convert(const BurnishConvertParams *params)
{
    const BurnishInputParams *input = &params->input;
    const bool is_camera = is_video_device(params->output.path);
    const bool is_set =
        !is_sequence(input) && (names_many(input) || names_folder(params->output.path));
    const int status = check_division(params, !is_camera && !is_set);
    if (status < 0)
        return status;
    if (is_camera)
        return convert_to_camera(params);
    if (is_set)
        return convert_set(params);
    if (params->parts)
        return convert_part(params);
    return params->jobs > 1 ? convert_in_jobs(params) : convert_clip(params);
}
