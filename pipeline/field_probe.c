#include "field_probe.h"

#include "host_stage.h"
#include "source.h"

#include <libavutil/avstring.h>

enum {
    PLACES = 5, // spread over the video, since tapes start and end with blank frames
    FRAMES_AT_A_PLACE = 8,
    TALLEST_INTERLACED = 1152,
    KINDS = BURNISH_FIELDS_BOTTOM_FIRST + 1,
};

// As the idet filter and --fields spell them.
static const char *const kind_names[KINDS] = {"undetermined", "progressive", "tff", "bff"};

static bool does_not_say(const Demuxer *demuxer)
{
    const AVCodecParameters *video = demuxer->video->codecpar;
    return video->field_order == AV_FIELD_UNKNOWN && video->height <= TALLEST_INTERLACED &&
           av_match_name(avcodec_get_name(video->codec_id),
                         "huffyuv,ffvhuff,lagarith,utvideo,magicyuv,rawvideo,v210");
}

static void detector_graph(const AVFrame *frame, AVBPrint *graph)
{
    (void)frame;
    av_bprintf(graph, "idet");
}

static void count_vote(const AVFrame *frame, int votes[KINDS])
{
    const AVDictionaryEntry *verdict =
        av_dict_get(frame->metadata, "lavfi.idet.single.current_frame", NULL, 0);
    for (int kind = 0; verdict && kind < KINDS; kind++)
        votes[kind] += !strcmp(verdict->value, kind_names[kind]);
}

// The detector answers a frame late, and its first answer lacks a frame to compare with.
static int collect_votes(Source *source, Stage *detector, int votes[KINDS])
{
    int status = 0;
    while (status >= 0) {
        Item item;
        status = source_read(source, &item);
        if (item.frame) {
            status = detector->send(detector, item.frame);
            av_frame_unref(item.frame);
            if (status >= 0 && detector->receive(detector, item.frame, true) >= 0 &&
                source->frames > 2)
                count_vote(item.frame, votes);
        }
        item_free(&item);
    }
    return status;
}

// Damage is left for the job itself to report.
static int sample_at(const Demuxer *demuxer, BurnishInputParams params, int64_t time_us,
                     int votes[KINDS])
{
    static const BurnishObserver silent = {0};
    params.fields = BURNISH_FIELDS_PROGRESSIVE;
    params.start_us = time_us;
    params.end_us = 0;
    params.frame_limit = FRAMES_AT_A_PLACE;
    Source source;
    Stage *detector = NULL;
    int status = source_open(&source, &params, demuxer->interrupt, &silent);
    if (status >= 0)
        status = source_start(&source, &(BurnishEngineParams){0});
    if (status >= 0)
        status = host_stage_open(&detector, detector_graph, &silent);
    if (status >= 0)
        status = collect_votes(&source, detector, votes);
    if (detector)
        detector->close(detector);
    source_close(&source);
    if (status == AVERROR(ENOMEM))
        return report_no_memory(demuxer->observer);
    return status == AVERROR_EXIT ? status : 0;
}

// Fine detail draws stray votes for both orders; true fields draw them for one.
static BurnishFields verdict_of(const int votes[KINDS])
{
    const int top = votes[BURNISH_FIELDS_TOP_FIRST];
    const int bottom = votes[BURNISH_FIELDS_BOTTOM_FIRST];
    const int most = FFMAX(top, bottom);
    if (most <= 4 * FFMIN(top, bottom) || most <= votes[BURNISH_FIELDS_PROGRESSIVE] / 2 ||
        most <= votes[BURNISH_FIELDS_AUTO] / 5)
        return BURNISH_FIELDS_PROGRESSIVE;
    return top > bottom ? BURNISH_FIELDS_TOP_FIRST : BURNISH_FIELDS_BOTTOM_FIRST;
}

int probe_fields(const Demuxer *demuxer, const BurnishInputParams *params, BurnishFields *fields)
{
    static const char *const findings[KINDS] = {
        [BURNISH_FIELDS_PROGRESSIVE] = "progressive",
        [BURNISH_FIELDS_TOP_FIRST] = "interlaced, top field first (tff)",
        [BURNISH_FIELDS_BOTTOM_FIRST] = "interlaced, bottom field first (bff)",
    };
    if (!does_not_say(demuxer))
        return 0;
    const bool can_read_again = local_file(params->path) && !demuxer->pipe.io;
    const int64_t duration = FFMAX(demuxer->format->duration, 0);
    int votes[KINDS] = {0};
    for (int place = 0; can_read_again && place < (duration ? PLACES : 1); place++) {
        const int status = sample_at(demuxer, *params, duration / PLACES * place, votes);
        if (status < 0)
            return status;
    }
    *fields = verdict_of(votes);
    report_warning(demuxer->observer, "%s does not say how it is scanned; %s %s; --fields overrides",
                   demuxer->name, can_read_again ? "its frames look" : "a stream is taken as",
                   findings[*fields]);
    return 0;
}
