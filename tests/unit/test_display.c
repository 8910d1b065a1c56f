#include "support.h"

#include <math.h>

typedef struct Colour {
    enum AVPixelFormat format;
    enum AVColorSpace space;
    enum AVColorRange range;
    double red, blue; // their shares of luma, from the standard
} Colour;

// With chroma sited on the left, and between rows.
static double interpolated(const AVFrame *frame, int plane, int x, int y)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const double across = ldexp(x, plane ? -format->log2_chroma_w : 0);
    const double down = ldexp(y + 0.5, plane ? -format->log2_chroma_h : 0) - 0.5;
    double sum = 0;
    for (int row = (int)floor(down); row <= floor(down) + 1; row++)
        for (int column = (int)across; column <= (int)across + 1; column++)
            sum += (1 - fabs(across - column)) * (1 - fabs(down - row)) *
                   sample_at(frame, plane, column, row);
    return sum;
}

static void expect_bgr(const Colour *colour, const AVFrame *frame, int x, int y, double bgr[3])
{
    const int planes = av_pix_fmt_count_planes(frame->format);
    const double scale = 1 << (depth_of(frame) - 8);
    const double white = 256 * scale - 1;
    const bool full = colour->range == AVCOL_RANGE_JPEG;
    double values[3] = {0};
    for (int i = 0; i < FFMIN(planes, 3); i++) {
        const double sample = interpolated(frame, i, x, y);
        if (i == 0 || colour->space == AVCOL_SPC_RGB)
            values[i] = full ? sample / white : (sample / scale - 16) / 219;
        else
            values[i] = (sample - 128 * scale) / (full ? white : 224 * scale);
    }
    if (colour->space == AVCOL_SPC_RGB) {
        memcpy(bgr, (double[]){values[1], values[0], values[2]}, 3 * sizeof *bgr);
        return;
    }
    bgr[0] = values[0] + 2 * (1 - colour->blue) * values[1];
    bgr[2] = values[0] + 2 * (1 - colour->red) * values[2];
    bgr[1] = (values[0] - colour->red * bgr[2] - colour->blue * bgr[0]) /
             (1 - colour->red - colour->blue);
}

static void check(Device *device, const Colour *colour, AVFrame *frame)
{
    Chain chain = {0};
    BurnishEngine *engine = NULL;
    AVFrame *result = NULL;
    assert_int_equal(chain_add(&chain, &display_filter, &loud), 0);
    assert_int_equal(engine_open(&engine, device, &chain, &(BurnishEngineParams){.observer = loud}),
                     0);
    assert_int_equal(run_engine(engine, &frame, 1, &result, 1), 1);
    assert_int_equal(result->format, AV_PIX_FMT_BGR0);
    for (int y = 0; y < frame->height; y++) {
        for (int x = 0; x < frame->width; x++) {
            double bgr[3];
            expect_bgr(colour, frame, x, y, bgr);
            for (int i = 0; i < 3; i++)
                assert_float_equal(result->data[0][y * result->linesize[0] + 4 * x + i],
                                   (255 * av_clipd(bgr[i], 0, 1)), 0.51F);
        }
    }
    av_frame_free(&result);
    burnish_engine_close(&engine);
}

static void every_matrix_range_and_depth_shows_right(void **state)
{
    (void)state;
    seed_random(1);
    static const Colour colours[] = {
        {AV_PIX_FMT_YUV420P, AVCOL_SPC_UNSPECIFIED, AVCOL_RANGE_UNSPECIFIED, 0.299, 0.114},
        {AV_PIX_FMT_YUV420P, AVCOL_SPC_BT709, AVCOL_RANGE_JPEG, 0.2126, 0.0722},
        {AV_PIX_FMT_YUV422P10, AVCOL_SPC_BT709, AVCOL_RANGE_MPEG, 0.2126, 0.0722},
        {AV_PIX_FMT_YUVA444P16, AVCOL_SPC_BT2020_NCL, AVCOL_RANGE_MPEG, 0.2627, 0.0593},
        {AV_PIX_FMT_YUV410P, AVCOL_SPC_BT470BG, AVCOL_RANGE_JPEG, 0.299, 0.114},
        {AV_PIX_FMT_GRAY12, AVCOL_SPC_UNSPECIFIED, AVCOL_RANGE_JPEG, 0.299, 0.114},
        {AV_PIX_FMT_GBRP10, AVCOL_SPC_RGB, AVCOL_RANGE_JPEG, 0, 0},
    };
    for (int round = 0; round < 4 * COUNT(colours); round++) {
        const Colour *colour = &colours[round % COUNT(colours)];
        const int width = random_side(150);
        AVFrame *frame = random_frame(colour->format, width, random_side(40), PATTERN_NOISE);
        frame->colorspace = colour->space;
        frame->color_range = colour->range;
        FOR_EACH_DEVICE (device)
            check(device, colour, frame);
        av_frame_free(&frame);
    }
}

int run_display_tests(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_matrix_range_and_depth_shows_right)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
