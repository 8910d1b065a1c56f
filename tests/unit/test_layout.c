#include "support.h"

#include <libswscale/swscale.h>

static void assert_same_samples(const AVFrame *packed, const AVFrame *planar)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(packed->format);
    const AVPixFmtDescriptor *result = av_pix_fmt_desc_get(planar->format);
    for (int component = 0; component < result->nb_components; component++) {
        const int plane = result->comp[component].plane;
        for (int y = 0; y < plane_height(planar, plane); y++) {
            for (int x = 0; x < plane_width(planar, plane); x++) {
                uint16_t stored = 0;
                av_read_image_line(&stored, (const uint8_t **)packed->data, packed->linesize,
                                   format, x, y,
                                   format->nb_components == 2 ? component / 3 : component, 1, 0);
                if (stored != sample_at(planar, plane, x, y))
                    fail_msg("%s: component %d differs at %d,%d", format->name, component, x, y);
            }
        }
    }
}

static void common_formats_need_no_host_conversion(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"nv12", "yuv420p"},    {"p010", "yuv420p10"},
        {"yuyv422", "yuv422p"}, {"rgb24", "gbrp"},
        {"bgra", "gbrap"},      {"bgr0", "gbrp"},
        {"rgb48be", "gbrp16"},  {"rgba64be", "gbrap16"},
        {"gray16be", "gray16"}, {"yuv444p12be", "yuv444p12"},
    };
    for (int i = 0; i < COUNT(pairs); i++) {
        assert_true(format_is_uploadable(av_get_pix_fmt(pairs[i][0])));
        assert_int_equal(format_planar(av_get_pix_fmt(pairs[i][0])), av_get_pix_fmt(pairs[i][1]));
    }
}

static void every_format_arrives_whole(void **state)
{
    (void)state;
    seed_random(1);
    for (const AVPixFmtDescriptor *about = NULL; (about = av_pix_fmt_desc_next(about));) {
        const enum AVPixelFormat format = av_pix_fmt_desc_get_id(about);
        const bool on_device = format_is_uploadable(format);
        if ((!on_device && !sws_isSupportedInput(format)) || about->comp[0].depth > 16 ||
            (about->flags & AV_PIX_FMT_FLAG_FLOAT))
            continue;
        const int width = on_device ? random_side(200) : 32;
        AVFrame *frame =
            random_frame(format, width, on_device ? random_side(20) : 16, PATTERN_NOISE);
        FOR_EACH_DEVICE (device) {
            AVFrame *result = filter_frame(device, "median=planes=0", frame);
            assert_int_equal(format_planar(result->format), result->format);
            assert_true(depth_of(result) >= about->comp[0].depth);
            if (on_device)
                assert_same_samples(frame, result);
            av_frame_free(&result);
        }
        av_frame_free(&frame);
    }
}

static void a_palette_keeps_its_colours(void **state)
{
    (void)state;
    seed_random(2);
    AVFrame *frame = random_frame(AV_PIX_FMT_PAL8, 33, 9, PATTERN_NOISE);
    AVFrame *result = filter_frame(test_device(0), "median=planes=0", frame);
    assert_int_equal(result->format, AV_PIX_FMT_GBRAP);
    static const int shifts[] = {8, 0, 16, 24};
    for (int i = 0; i < 4 * 33 * 9; i++) {
        const int plane = i % 4;
        const int x = i / 4 % 33;
        const int y = i / 4 / 33;
        const uint32_t colour = ((const uint32_t *)frame->data[1])[sample_at(frame, 0, x, y)];
        assert_int_equal(sample_at(result, plane, x, y), colour >> shifts[plane] & 255);
    }
    av_frame_free(&frame);
    av_frame_free(&result);
}

int run_layout_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(common_formats_need_no_host_conversion),
        cmocka_unit_test(every_format_arrives_whole),
        cmocka_unit_test(a_palette_keeps_its_colours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
