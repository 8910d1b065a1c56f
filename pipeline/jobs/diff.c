#include "diff_layout.h"
#include "ffmpeg_compat.h"
#include "layout.h"
#include "output/sink.h"
#include "reader/reader.h"

#include <inttypes.h>
#include <libavutil/mem.h>
#include <math.h>

static const char PLANE_NAMES[] = "YUVRGBA";

// The depth may change on the way, so `largest` is in 8-bit levels and `squares` in full scales.
typedef struct Totals {
    double largest, squares, samples;
} Totals;

typedef struct Diff {
    const BurnishDiffParams *params;
    BurnishDiffResult *result;
    BurnishReader *readers[2];
    AVFrame *frames[2];
    CommonLayout layout;
    uint16_t rows[2][BURNISH_MAX_SIDE];
    Totals totals[sizeof PLANE_NAMES - 1];
    BurnishOutputParams output;
    Sink *sink; // NULL if nothing is written
} Diff;

// Leaves the absolute differences in `a`.
static void subtract_row(uint16_t *restrict a, const uint16_t *restrict b, int width,
                         int full_scale, Totals *totals)
{
    uint16_t largest = 0;
    uint64_t squares = 0;
    for (int x = 0; x < width; x++) {
        a[x] = (uint16_t)(FFMAX(a[x], b[x]) - FFMIN(a[x], b[x]));
        largest = FFMAX(largest, a[x]);
    }
    for (int x = 0; x < width && largest; x++)
        squares += (uint32_t)((uint32_t)a[x] * a[x]);
    totals->largest = fmax(totals->largest, 255.0 * largest / full_scale);
    totals->squares += (double)squares / full_scale / full_scale;
    totals->samples += width;
}

static void draw_row(AVFrame *picture, int component, int y, const uint16_t *differences, int width,
                     double gain)
{
    const AVComponentDescriptor *about = &av_pix_fmt_desc_get(picture->format)->comp[component];
    const char name = component_name(picture->format, component);
    const float none = name == 'U' || name == 'V' ? (float)(1 << (about->depth - 1)) : 0;
    const float most = (float)((1 << about->depth) - 1);
    const float factor = (float)fmin(gain, most);
    uint8_t *row = picture->data[about->plane] + (ptrdiff_t)y * picture->linesize[about->plane];
    for (int x = 0; x < width; x++) {
        const float value = FFMIN(none + factor * (float)differences[x] + 0.5F, most);
        if (about->depth > 8)
            ((uint16_t *)row)[x] = (uint16_t)value;
        else
            row[x] = (uint8_t)value;
    }
}

// `picture` may be NULL.
static void compare_component(Diff *diff, int component, AVFrame *picture)
{
    const AVFrame shape = {.format = diff->layout.format,
                           .width = diff->frames[0]->width,
                           .height = diff->frames[0]->height};
    const int width = plane_width(&shape, component);
    const int full_scale = (1 << av_pix_fmt_desc_get(shape.format)->comp[0].depth) - 1;
    const char name = component_name(shape.format, component);
    Totals *totals = &diff->totals[strchr(PLANE_NAMES, name) - PLANE_NAMES];
    const double gain = diff->params->gain > 0 ? diff->params->gain : 1;
    for (int y = 0; y < plane_height(&shape, component); y++) {
        for (int i = 0; i < 2; i++)
            common_row(&diff->layout, diff->frames[i], component, y, diff->rows[i]);
        subtract_row(diff->rows[0], diff->rows[1], width, full_scale, totals);
        if (picture && name != 'A')
            draw_row(picture, component, y, diff->rows[0], width, gain);
    }
}

// It has the model's time and shape, but not its colour: a difference is no HDR picture.
static AVFrame *new_picture(enum AVPixelFormat format, const AVFrame *model)
{
    AVFrame *picture = av_frame_alloc();
    if (!picture)
        return NULL;
    picture->format = format;
    picture->width = model->width;
    picture->height = model->height;
    picture->sample_aspect_ratio = model->sample_aspect_ratio;
    picture->pts = model->pts;
    picture->time_base = model->time_base;
    FRAME_DURATION(picture) = FRAME_DURATION(model);
    picture->color_range = AVCOL_RANGE_JPEG;
    if (av_frame_get_buffer(picture, 0) < 0)
        av_frame_free(&picture);
    return picture;
}

static int compare_frames(Diff *diff)
{
    const BurnishDiffParams *params = diff->params;
    const AVFrame *a = diff->frames[0];
    const AVFrame *b = diff->frames[1];
    if (a->width != b->width || a->height != b->height)
        return report_error(&params->observer, AVERROR(EINVAL),
                            "the sizes differ at frame %" PRId64 ": %s is %dx%d and %s is %dx%d",
                            diff->result->frames + 1, params->inputs[0].path, a->width, a->height,
                            params->inputs[1].path, b->width, b->height);
    int status = common_layout_settle(&diff->layout, diff->frames, &params->observer);
    if (status < 0)
        return status;
    Item item = {.frame = diff->sink ? new_picture(diff->layout.opaque_format, a) : NULL};
    if (diff->sink && !item.frame)
        return report_no_memory(&params->observer);
    for (int component = 0; component < av_pix_fmt_count_planes(diff->layout.format); component++)
        compare_component(diff, component, item.frame);
    *diff->result = (BurnishDiffResult){diff->result->frames + 1, a->width, a->height,
                                        .format = diff->layout.format};
    if (diff->sink)
        status = sink_write(diff->sink, &item);
    item_free(&item);
    return status;
}

// The sink has made room for the first input's cover art and the like, and waits for their packets.
static int read_frame(Diff *diff, int input)
{
    av_frame_free(&diff->frames[input]);
    int status = 0;
    while (status >= 0 && !diff->frames[input]) {
        Item item;
        status = reader_next(diff->readers[input], &item, true);
        if (item.packet && diff->sink && input == 0)
            status = sink_write(diff->sink, &item);
        FFSWAP(AVFrame *, item.frame, diff->frames[input]);
        item_free(&item);
    }
    return status;
}

// Input `longer` has given a frame where the other has ended.
static int report_lengths(Diff *diff, int longer)
{
    const BurnishDiffParams *params = diff->params;
    int64_t counts[2] = {diff->result->frames, diff->result->frames};
    int status = 0;
    for (; status >= 0; counts[longer]++)
        status = read_frame(diff, longer);
    if (status != AVERROR_EOF)
        return status;
    return report_error(&params->observer, AVERROR(EINVAL),
                        "the frame counts differ: %s has %" PRId64 " and %s has %" PRId64
                        "; -frames:v %" PRId64 " compares those that both have",
                        params->inputs[0].path, counts[0], params->inputs[1].path, counts[1],
                        diff->result->frames);
}

static int compare_all(Diff *diff)
{
    for (;;) {
        bool ended[2];
        for (int i = 0; i < 2; i++) {
            const int status = read_frame(diff, i);
            ended[i] = status == AVERROR_EOF;
            if (status < 0 && !ended[i])
                return status;
        }
        if (ended[0] || ended[1])
            return ended[0] && ended[1] ? 0 : report_lengths(diff, ended[0] ? 1 : 0);
        const int status = compare_frames(diff);
        if (status < 0)
            return status;
    }
}

static int open_sink(Diff *diff)
{
    const BurnishDiffParams *params = diff->params;
    diff->output = params->output;
    diff->output.no_audio = diff->output.no_subtitles = true;
    const int status =
        sink_open(diff->sink, &diff->output,
                  (const char *[]){params->inputs[0].path, params->inputs[1].path, NULL},
                  reader_demuxer(diff->readers[0]), &params->observer);
    return status < 0 ? status : sink_protect(diff->sink, reader_demuxer(diff->readers[1]));
}

static int run(Diff *diff)
{
    const BurnishEngineParams unfiltered = {.observer = diff->params->observer};
    int status = diff->sink ? open_sink(diff) : 0;
    for (int i = 0; i < 2 && status >= 0; i++)
        status = reader_start(diff->readers[i], &unfiltered);
    if (status >= 0)
        status = compare_all(diff);
    return diff->sink ? sink_close(diff->sink, status) : status;
}

static void summarise(const Diff *diff, BurnishDiffResult *result)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(diff->totals); i++) {
        const Totals *totals = &diff->totals[i];
        const double psnr =
            totals->squares > 0 ? 10 * log10(totals->samples / totals->squares) : INFINITY;
        if (totals->samples > 0)
            result->planes[result->plane_count++] =
                (BurnishPlaneDiff){PLANE_NAMES[i], totals->largest, psnr};
    }
}

int burnish_diff(const BurnishDiffParams *params, BurnishDiffResult *result)
{
    *result = (BurnishDiffResult){.format = AV_PIX_FMT_NONE};
    Diff *diff = av_mallocz(sizeof *diff);
    if (!diff)
        return report_no_memory(&params->observer);
    Sink sink;
    diff->params = params;
    diff->result = result;
    diff->sink = params->output.path ? &sink : NULL;
    int status = 0;
    for (int i = 0; i < 2 && status >= 0; i++)
        status = reader_open_input(&diff->readers[i], &params->inputs[i], &params->observer);
    if (status >= 0)
        status = run(diff);
    summarise(diff, result);
    for (int i = 0; i < 2; i++) {
        burnish_reader_close(&diff->readers[i]);
        av_frame_free(&diff->frames[i]);
    }
    common_layout_uninit(&diff->layout);
    av_free(diff);
    return status;
}
