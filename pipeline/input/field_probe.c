#include "field_probe.h"

#include "engine/converter.h"
#include "source.h"

#include <libavutil/avstring.h>

enum {
    PLACES = 5, // spread over the video, since tapes start and end with blank frames
    FRAMES_AT_A_PLACE = 6,
    TALLEST_INTERLACED = 1152,
    ROWS_SAMPLED = 150,
    MAX_COLUMNS = 2048,
};

// How badly rows fit between those of the other field, taken from the same frame or a neighbour.
typedef struct Misfit {
    double within;
    double top_with_previous_bottom, bottom_with_previous_top;
    // How unlike the change since the last frame is in rows of different fields, and of one.
    double change_across_fields, change_within_field;
} Misfit;

static bool does_not_say(const Demuxer *demuxer)
{
    const AVCodecParameters *video = demuxer->video->codecpar;
    return video->field_order == AV_FIELD_UNKNOWN && video->height <= TALLEST_INTERLACED &&
           av_match_name(avcodec_get_name(video->codec_id),
                         "huffyuv,ffvhuff,lagarith,utvideo,magicyuv,rawvideo,v210");
}

static void read_row(uint16_t *row, const AVFrame *frame, int y, int columns)
{
    av_read_image_line2(row, (const uint8_t **)frame->data, frame->linesize,
                        av_pix_fmt_desc_get(frame->format), 0, y, 0, columns, 0, sizeof *row);
}

// Of row `y` of `middle`, between its neighbours in `outer`.
static double misfit_of(const AVFrame *middle, const AVFrame *outer, int y)
{
    uint16_t rows[3][MAX_COLUMNS];
    const int columns = FFMIN(middle->width, MAX_COLUMNS);
    for (int i = 0; i < 3; i++)
        read_row(rows[i], i == 1 ? middle : outer, y + i - 1, columns);
    int64_t sum = 0;
    for (int x = 0; x < columns; x++)
        sum += abs(rows[0][x] + rows[2][x] - 2 * rows[1][x]);
    return (double)sum;
}

// Row `y` is set against the next three; the mean of those 1 and 3 away stands beside the one 2
// away.
static void compare_changes(Misfit *misfit, const AVFrame *previous, const AVFrame *frame, int y)
{
    uint16_t before[4][MAX_COLUMNS];
    uint16_t after[4][MAX_COLUMNS];
    const int columns = FFMIN(frame->width, MAX_COLUMNS);
    int64_t sums[4] = {0};
    for (int i = 0; i < 4; i++) {
        read_row(before[i], previous, y + i, columns);
        read_row(after[i], frame, y + i, columns);
        for (int x = 0; x < columns; x++)
            sums[i] += abs(after[i][x] - before[i][x] - (after[0][x] - before[0][x]));
    }
    misfit->change_across_fields += (double)(sums[1] + sums[3]) / 2;
    misfit->change_within_field += (double)sums[2];
}

static void compare(Misfit *misfit, const AVFrame *previous, const AVFrame *frame)
{
    if (!frame_kinds_equal(frame_kind(previous), frame_kind(frame)))
        return;
    const int step = frame->height / ROWS_SAMPLED | 1; // odd, so that both fields are sampled
    for (int y = 1; y + 3 < frame->height; y += step) {
        compare_changes(misfit, previous, frame, y);
        const double newer = misfit_of(frame, previous, y);
        const double older = misfit_of(previous, frame, y);
        misfit->within += (misfit_of(frame, frame, y) + misfit_of(previous, previous, y)) / 2;
        misfit->top_with_previous_bottom += y % 2 ? older : newer;
        misfit->bottom_with_previous_top += y % 2 ? newer : older;
    }
}

static int measure(Source *source, Misfit *misfit)
{
    Item previous = {0};
    int status = 0;
    while (status >= 0) {
        Item item;
        status = source_read(source, &item);
        if (item.frame && previous.frame)
            compare(misfit, previous.frame, item.frame);
        if (item.frame)
            FFSWAP(Item, item, previous);
        item_free(&item);
    }
    item_free(&previous);
    return status;
}

// Damage is left for the job itself to report.
static int sample_at(const Demuxer *demuxer, BurnishInputParams params, int64_t time_us,
                     Misfit *misfit)
{
    static const BurnishObserver silent = {0};
    params.fields = BURNISH_FIELDS_PROGRESSIVE;
    params.hwdec = NULL;
    params.start_us = time_us;
    params.end_us = 0;
    params.frame_limit = FRAMES_AT_A_PLACE;
    Source source;
    int status = source_open(&source, &params, demuxer->interrupt, &silent);
    if (status >= 0)
        status = source_start(&source, &(BurnishEngineParams){0});
    if (status >= 0)
        status = measure(&source, misfit);
    source_close(&source);
    if (status == AVERROR(ENOMEM))
        return report_no_memory(demuxer->observer);
    return status == AVERROR_EXIT ? status : 0;
}

// The fields of a progressive frame are equally far from the previous frame's. In an interlaced
// one, the first field is no further from the previous frame's second than from its own, and the
// other pair is three times as far apart. Noise and detail add the same to all three measures.
static BurnishFields verdict_of(Misfit misfit)
{
    const double top = misfit.top_with_previous_bottom - misfit.within;
    const double bottom = misfit.bottom_with_previous_top - misfit.within;
    const double motion = FFMAX(top, bottom);
    // Sharp graphics on even rows favour one order. Combs in what moves then allow more doubt.
    const bool has_combs = misfit.change_across_fields > 1.015 * misfit.change_within_field;
    if (motion <= misfit.within / 100 || FFMIN(top, bottom) > motion / (has_combs ? 2 : 6))
        return BURNISH_FIELDS_PROGRESSIVE;
    return top < bottom ? BURNISH_FIELDS_TOP_FIRST : BURNISH_FIELDS_BOTTOM_FIRST;
}

int probe_fields(const Demuxer *demuxer, const BurnishInputParams *params, BurnishFields *fields)
{
    static const char *const findings[] = {
        [BURNISH_FIELDS_PROGRESSIVE] = "progressive",
        [BURNISH_FIELDS_TOP_FIRST] = "interlaced, top field first (tff)",
        [BURNISH_FIELDS_BOTTOM_FIRST] = "interlaced, bottom field first (bff)",
    };
    if (!does_not_say(demuxer))
        return 0;
    const bool can_read_again = local_file(params->path) && !demuxer->pipe.io;
    const int64_t duration = FFMAX(demuxer->format->duration, 0);
    Misfit misfit = {0};
    for (int place = 0; can_read_again && place < (duration ? PLACES : 1); place++) {
        const int status = sample_at(demuxer, *params, duration / PLACES * place, &misfit);
        if (status < 0)
            return status;
    }
    *fields = verdict_of(misfit);
    report_warning(demuxer->observer,
                   "%s does not say how it is scanned; %s %s; --fields overrides", demuxer->name,
                   can_read_again ? "its frames look" : "a stream is taken as", findings[*fields]);
    return 0;
}
