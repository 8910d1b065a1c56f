#include "footage.h"

#include "ffmpeg_compat.h"

#include <math.h>

// Waves of unrelated lengths and directions, so that no shift matches them but the true one.
static double landscape(int scene, double x, double y)
{
    double sum = 0;
    for (int i = 0; i < 9; i++) {
        const double angle = 2.4 * i + scene;
        sum += sin((x * cos(angle) + y * sin(angle)) * 0.04 * pow(1.45, i) + i * i + 5 * scene);
    }
    return sum / 3;
}

static bool is_chroma(const AVFrame *frame, int plane)
{
    return (plane == 1 || plane == 2) &&
           !(av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_RGB);
}

static double plane_scale(const AVFrame *frame, int plane, bool is_vertical)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    return 1 << (is_chroma(frame, plane) *
                 (is_vertical ? format->log2_chroma_h : format->log2_chroma_w));
}

static void set_level(AVFrame *frame, int plane, int x, int y, double level)
{
    set_sample(frame, plane, x, y,
               (int)lrint(av_clipd(level, 0, 255) * (1 << (depth_of(frame) - 8))));
}

AVFrame *film(const Take *take)
{
    AVFrame *frame = random_frame(take->format, take->width, take->height, PATTERN_FLAT);
    frame_set_field_order(frame, take->is_interlaced ? AV_FIELD_TT : AV_FIELD_PROGRESSIVE);
    for (int plane = 0; plane < av_pix_fmt_count_planes(take->format); plane++) {
        const double contrast = take->contrast / (is_chroma(frame, plane) ? 8 : 1);
        const double across = plane_scale(frame, plane, false);
        const double down = plane_scale(frame, plane, true);
        for (int y = 0; y < plane_height(frame, plane); y++)
            for (int x = 0; x < plane_width(frame, plane); x++)
                set_level(frame, plane, x, y,
                          110 + 9 * plane + (take->noise > 0 ? take->noise * random_normal() : 0) +
                              contrast *
                                  landscape(take->scene, x * across + take->x, y * down + take->y));
    }
    return frame;
}

void paint_disc(AVFrame *frame, Disc disc)
{
    for (int plane = 0; plane < FFMIN(3, av_pix_fmt_count_planes(frame->format)); plane++) {
        const double across = plane_scale(frame, plane, false);
        const double down = plane_scale(frame, plane, true);
        for (int y = 0; y < plane_height(frame, plane); y++)
            for (int x = 0; x < plane_width(frame, plane); x++)
                if (hypot(x * across - disc.x, y * down - disc.y) <= disc.radius)
                    set_level(frame, plane, x, y, is_chroma(frame, plane) ? 128 : disc.level);
    }
}

double plane_error(const AVFrame *a, const AVFrame *b, int plane)
{
    double sum = 0;
    for (int y = 0; y < plane_height(a, plane); y++)
        for (int x = 0; x < plane_width(a, plane); x++)
            sum += pow(sample_at(a, plane, x, y) - sample_at(b, plane, x, y), 2);
    return sum / pow(4, depth_of(a) - 8) / plane_width(a, plane) / plane_height(a, plane);
}

void filter_frames(Device *device, const char *chain, AVFrame *const inputs[], int count,
                   AVFrame *results[])
{
    BurnishEngine *engine = open_engine(device, chain, random_between(1, 3));
    assert_int_equal(run_engine(engine, inputs, count, results, count), count);
    burnish_engine_close(&engine);
}
