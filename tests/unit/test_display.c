#include "support.h"

#include "ffmpeg_compat.h"

#include <math.h>

typedef struct Colour {
    enum AVPixelFormat format;
    enum AVColorSpace space;
    enum AVColorRange range;
    enum AVColorTransferCharacteristic curve; // if it is set, the primaries are BT.2020's
    double red, blue;                         // their shares of luma, from the standard
} Colour;

// A field's chroma rows keep their places in the frame, and it sees no others.
static double interpolated(const AVFrame *frame, int plane, int x, int y)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const int wide = plane ? format->log2_chroma_w : 0;
    const int high = plane ? format->log2_chroma_h : 0;
    const int rows = plane_height(frame, plane);
    const int fields = frame_field_order(frame) != AV_FIELD_PROGRESSIVE && rows > 1 ? 2 : 1;
    const int parity = y % fields;
    const int last = (rows - 1 - parity) / fields;
    const enum AVChromaLocation site = frame->chroma_location;
    const double across =
        site == AVCHROMA_LOC_CENTER ? ldexp(x + 0.5, -wide) - 0.5 : ldexp(x, -wide);
    const double in_frame =
        site == AVCHROMA_LOC_TOPLEFT ? ldexp(y, -high) : ldexp(y + 0.5, -high) - 0.5;
    const double down = (in_frame - parity) / fields;
    double sum = 0;
    for (int row = (int)floor(down); row <= floor(down) + 1; row++)
        for (int column = (int)floor(across); column <= floor(across) + 1; column++)
            sum += (1 - fabs(across - column)) * (1 - fabs(down - row)) *
                   sample_at(frame, plane, column, av_clip(row, 0, last) * fields + parity);
    return sum;
}

// As BT.2100 gives them; PQ's in nits, HLG's in the scene.
static double light_of(double signal, enum AVColorTransferCharacteristic curve)
{
    signal = av_clipd(signal, 0, 1);
    if (curve == AVCOL_TRC_ARIB_STD_B67)
        return signal <= 0.5 ? signal * signal / 3
                             : (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    if (curve != AVCOL_TRC_SMPTE2084)
        return pow(signal, 2.4);
    const double root = pow(signal, 4096.0 / 2523 / 128);
    return 10000 * pow(fmax(root - 3424.0 / 4096, 0) / (2413.0 / 128 - 2392.0 / 128 * root),
                       16384.0 / 2610);
}

// Paper white is 203 nits and the peak 1000. Light above half of white is bent to fit.
static void bring_to_screen(double bgr[3], enum AVColorTransferCharacteristic curve)
{
    static const double to_bt709[3][3] = {{1.118730, -0.100579, -0.018151},
                                          {-0.008349, 1.132900, -0.124550},
                                          {-0.072850, -0.587641, 1.660491}};
    const bool is_hdr = curve != AVCOL_TRC_BT709;
    double wide[3];
    for (int i = 0; i < 3; i++)
        wide[i] = light_of(bgr[i], curve);
    double gain = is_hdr ? 1.0 / 203 : 1;
    if (curve == AVCOL_TRC_ARIB_STD_B67)
        gain *= 1000 * pow(0.0593 * wide[0] + 0.6780 * wide[1] + 0.2627 * wide[2], 0.2);
    for (int i = 0; i < 3; i++)
        bgr[i] =
            gain * (to_bt709[i][0] * wide[0] + to_bt709[i][1] * wide[1] + to_bt709[i][2] * wide[2]);
    const double excess = fmax(fmax(bgr[0], bgr[1]), bgr[2]) - 0.5;
    const double bent = excess / (1 + excess * (2 - 1 / (1000.0 / 203 - 0.5)));
    for (int i = 0; i < 3; i++)
        bgr[i] = pow(fmax(bgr[i], 0) * (is_hdr && excess > 0 ? (0.5 + bent) / (0.5 + excess) : 1),
                     1 / 2.4);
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

static AVFrame *displayed(Device *device, AVFrame *frame)
{
    Chain chain = {0};
    BurnishEngine *engine = NULL;
    AVFrame *result = NULL;
    assert_int_equal(chain_add(&chain, &display_filter, &loud), 0);
    assert_int_equal(engine_open(&engine, device, &chain, &(BurnishEngineParams){.observer = loud}),
                     0);
    assert_int_equal(run_engine(engine, &frame, 1, &result, 1), 1);
    assert_int_equal(result->format, AV_PIX_FMT_BGR0);
    burnish_engine_close(&engine);
    return result;
}

static void check(Device *device, const Colour *colour, AVFrame *frame)
{
    AVFrame *result = displayed(device, frame);
    for (int y = 0; y < frame->height; y++) {
        for (int x = 0; x < frame->width; x++) {
            double bgr[3];
            expect_bgr(colour, frame, x, y, bgr);
            if (colour->curve)
                bring_to_screen(bgr, colour->curve);
            for (int i = 0; i < 3; i++) {
                // The screen's curve is steepest at black, where a saturated colour's channel ends.
                const double level = 255 * av_clipd(bgr[i], 0, 1);
                const float loose = level < 16 ? 5 : 1;
                assert_float_equal(result->data[0][y * result->linesize[0] + 4 * x + i], level,
                                   (colour->curve ? loose : 0.51F));
            }
        }
    }
    av_frame_free(&result);
}

static void every_matrix_range_and_depth_shows_right(void **state)
{
    (void)state;
    seed_random(1);
    static const Colour colours[] = {
        {AV_PIX_FMT_YUV420P, AVCOL_SPC_UNSPECIFIED, AVCOL_RANGE_UNSPECIFIED, 0, 0.299, 0.114},
        {AV_PIX_FMT_YUV420P, AVCOL_SPC_BT709, AVCOL_RANGE_JPEG, 0, 0.2126, 0.0722},
        {AV_PIX_FMT_YUV422P10, AVCOL_SPC_BT709, AVCOL_RANGE_MPEG, 0, 0.2126, 0.0722},
        {AV_PIX_FMT_YUVA444P16, AVCOL_SPC_BT2020_NCL, AVCOL_RANGE_MPEG, 0, 0.2627, 0.0593},
        {AV_PIX_FMT_YUV410P, AVCOL_SPC_BT470BG, AVCOL_RANGE_JPEG, 0, 0.299, 0.114},
        {AV_PIX_FMT_GRAY12, AVCOL_SPC_UNSPECIFIED, AVCOL_RANGE_JPEG, 0, 0.299, 0.114},
        {AV_PIX_FMT_GBRP10, AVCOL_SPC_RGB, AVCOL_RANGE_JPEG, 0, 0, 0},
        {AV_PIX_FMT_YUV420P10, AVCOL_SPC_BT2020_NCL, AVCOL_RANGE_MPEG, AVCOL_TRC_BT709, 0.2627,
         0.0593},
        {AV_PIX_FMT_YUV420P10, AVCOL_SPC_BT2020_NCL, AVCOL_RANGE_MPEG, AVCOL_TRC_SMPTE2084, 0.2627,
         0.0593},
        {AV_PIX_FMT_YUV420P10, AVCOL_SPC_BT2020_NCL, AVCOL_RANGE_MPEG, AVCOL_TRC_ARIB_STD_B67,
         0.2627, 0.0593},
    };
    static const enum AVChromaLocation sites[] = {AVCHROMA_LOC_LEFT, AVCHROMA_LOC_CENTER,
                                                  AVCHROMA_LOC_TOPLEFT};
    for (int round = 0; round < (is_simulated() ? 1 : 8) * COUNT(colours); round++) {
        const Colour *colour = &colours[round % COUNT(colours)];
        const int width = random_side(is_simulated() ? 40 : 150);
        AVFrame *frame = random_frame(colour->format, width, random_side(is_simulated() ? 12 : 40),
                                      PATTERN_NOISE);
        frame->colorspace = colour->space;
        frame->color_range = colour->range;
        frame->color_trc = colour->curve ? colour->curve : AVCOL_TRC_UNSPECIFIED;
        frame->color_primaries = colour->curve ? AVCOL_PRI_BT2020 : AVCOL_PRI_UNSPECIFIED;
        frame->chroma_location = sites[random_between(0, COUNT(sites) - 1)];
        frame_set_field_order(frame, random_between(0, 2) ? AV_FIELD_PROGRESSIVE : AV_FIELD_TT);
        FOR_EACH_DEVICE (device)
            check(device, colour, frame);
        av_frame_free(&frame);
    }
}

// ICtCp of 100 nits of BT.709's red, and its brightest red by the primaries' own shares of luma.
static void matrices_that_come_from_other_tags_show_red_as_red(void **state)
{
    (void)state;
    static const struct {
        enum AVColorSpace space;
        enum AVColorPrimaries primaries;
        enum AVColorTransferCharacteristic curve;
        int red;
        double values[3];
    } cases[] = {
        {AVCOL_SPC_ICTCP, AVCOL_PRI_BT2020, AVCOL_TRC_SMPTE2084, 190, {0.36380, -0.10234, 0.25833}},
        {AVCOL_SPC_CHROMA_DERIVED_NCL,
         AVCOL_PRI_BT709,
         AVCOL_TRC_BT709,
         255,
         {0.2126, -0.11457, 0.5}},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        AVFrame *frame = random_frame(AV_PIX_FMT_YUV420P16, 1, 1, PATTERN_FLAT);
        frame->colorspace = cases[i].space;
        frame->color_primaries = cases[i].primaries;
        frame->color_trc = cases[i].curve;
        frame->color_range = AVCOL_RANGE_JPEG;
        for (int plane = 0; plane < 3; plane++)
            *(uint16_t *)frame->data[plane] =
                (uint16_t)(65535 * cases[i].values[plane] + (plane ? 32768 : 0));
        AVFrame *result = displayed(test_device(0), frame);
        assert_in_range(result->data[0][0], 0, 8);
        assert_in_range(result->data[0][1], 0, 8);
        assert_in_range(result->data[0][2], cases[i].red - 1, cases[i].red + 1);
        av_frame_free(&result);
        av_frame_free(&frame);
    }
}

int run_display_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_matrix_range_and_depth_shows_right),
        cmocka_unit_test(matrices_that_come_from_other_tags_show_red_as_red)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
