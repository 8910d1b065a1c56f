// Alpha, layouts and colour tags through libavfilter's filters.
#include "host_run.h"

#include <libavutil/avstring.h>
#include <libavutil/mastering_display_metadata.h>

// Each result has the alpha that the chain gives without the filters that take none.
static void alpha_is_carried_past_filters_without_it(void **state)
{
    (void)state;
    static const char *const chains[][2] = {
        {"hqdn3d", "null"},
        {"hflip,hqdn3d,vflip,hqdn3d,crop=16:12", "hflip,vflip,crop=16:12"},
    };
    static const enum AVPixelFormat formats[] = {AV_PIX_FMT_YUVA420P, AV_PIX_FMT_YUVA444P10,
                                                 AV_PIX_FMT_GBRAP};
    for (int i = 0; i < COUNT(chains) * COUNT(formats); i++) {
        Run runs[2];
        for (int side = 0; side < 2; side++) {
            Run *run = &runs[side];
            *run = (Run){chains[i % COUNT(chains)][side], .format = formats[i / COUNT(chains)]};
            BurnishEngine *engine = run_open(run);
            for (int n = 0; n < FRAMES; n++)
                for (int at = 0; at < run->inputs[n]->linesize[3] * run->inputs[n]->height; at += 2)
                    run->inputs[n]->data[3][at] = (uint8_t)(at / 2 * 7 + n * 31);
            run->count = run_engine(engine, run->inputs, FRAMES, run->results, MOST_RESULTS);
            burnish_engine_close(&engine);
            assert_int_equal(run->count, FRAMES);
            assert_int_equal(run->results[0]->format, run->format);
        }
        for (int n = 0; n < FRAMES; n++)
            for (int at = 0; at < 16 * 12; at++)
                assert_int_equal(sample_at(runs[0].results[n], 3, at % 16, at / 16),
                                 sample_at(runs[1].results[n], 3, at % 16, at / 16));
        run_finish(&runs[0]);
        run_finish(&runs[1]);
    }
}

static void packed_alpha_is_carried_exactly(void **state)
{
    (void)state;
    Run run = {"hqdn3d", .format = AV_PIX_FMT_RGBA};
    run_perform(&run);
    assert_int_equal(run.results[0]->format, AV_PIX_FMT_GBRAP);
    assert_int_equal(sample_at(run.results[0], 3, 0, 0), run.inputs[0]->data[0][3]);
    run_finish(&run);
}

static void keep_error(void *opaque, BurnishLevel level, const char *text)
{
    (void)level;
    run_keep_warning(opaque, BURNISH_WARNING, text);
}

static void alpha_that_would_not_fit_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"hflip,deshake", "deshake cannot keep the alpha"},
        {"format=yuv420p,deshake", NULL},
        {"deshake,format=yuv420p", NULL},
        {"framerate=50", "framerate cannot keep the alpha"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        Run run = {cases[i][0], .format = AV_PIX_FMT_YUVA420P, .width = 64, .height = 64};
        BurnishEngine *engine = NULL;
        const BurnishEngineParams params = {
            .chain = run.chain, .frame_rate = {RATE, 1}, .observer = {keep_error, NULL, &run}};
        assert_int_equal(burnish_engine_open(&engine, &params), 0);
        AVFrame *frame = run_make_input(&run, 0);
        int status = burnish_engine_send(engine, frame);
        if (status >= 0)
            status = burnish_engine_receive(engine, frame, true);
        assert_int_equal(status, cases[i][1] ? AVERROR(EINVAL) : 0);
        if (cases[i][1])
            assert_true(av_strstart(run.warning, cases[i][1], NULL) &&
                        av_stristr(run.warning, "format=yuv420p"));
        av_frame_free(&frame);
        burnish_engine_close(&engine);
    }
}

static void hdr_records_end_with_the_hdr(void **state)
{
    (void)state;
    Run runs[] = {{.chain = "hflip"}, {.chain = "setparams=color_trc=bt709"}};
    for (int i = 0; i < COUNT(runs); i++) {
        BurnishEngine *engine = run_open(&runs[i]);
        runs[i].inputs[0]->color_trc = AVCOL_TRC_SMPTE2084;
        av_content_light_metadata_create_side_data(runs[i].inputs[0]);
        runs[i].count = run_engine(engine, runs[i].inputs, 1, runs[i].results, 1);
        assert_int_equal(
            !av_frame_get_side_data(runs[i].results[0], AV_FRAME_DATA_CONTENT_LIGHT_LEVEL), i);
        burnish_engine_close(&engine);
        run_finish(&runs[i]);
    }
}

static void an_untagged_matrix_is_settled_by_the_inputs_size(void **state)
{
    (void)state;
    Run runs[] = {{"scale=1280:8", .width = 720}, {"scale=32:8", .width = 1280}};
    for (int i = 0; i < COUNT(runs); i++) {
        run_perform(&runs[i]);
        assert_int_equal(runs[i].results[0]->colorspace, i ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M);
        for (int plane = 0; plane < 3; plane++)
            assert_int_equal(sample_at(runs[i].results[0], plane, 9, 2),
                             sample_at(runs[i].inputs[0], plane, 9, 2));
        run_finish(&runs[i]);
    }
}

static void a_scalers_new_matrix_is_tagged(void **state)
{
    (void)state;
    Run run = {"scale=out_color_matrix=bt709", .matrix = AVCOL_SPC_BT470BG};
    run_perform(&run);
    assert_int_equal(run.results[0]->colorspace, AVCOL_SPC_BT709);
    assert_int_not_equal(sample_at(run.results[0], 0, 0, 0), sample_at(run.inputs[0], 0, 0, 0));
    run_finish(&run);
}

// These filters change nothing, but take RGB only.
static void frames_come_back_from_rgb_as_they_went(void **state)
{
    (void)state;
    Run runs[] = {
        {"curves", .matrix = AVCOL_SPC_BT709},
        {"scale=16:12,curves,hflip", .matrix = AVCOL_SPC_BT470BG},
        {"curves", .matrix = AVCOL_SPC_BT709, .is_full_range = true},
        {"curves", .matrix = AVCOL_SPC_BT709, .order = AV_FIELD_TT},
        {"lutrgb", AV_PIX_FMT_YUV422P10, .matrix = AVCOL_SPC_BT2020_NCL},
    };
    for (Run *run = runs; run < runs + COUNT(runs); run++) {
        run_perform(run);
        AVFrame *result = run->results[0];
        frame_retag_range(result);
        assert_int_equal(result->format, run->format);
        assert_int_equal(result->colorspace, run->matrix);
        assert_int_equal(frame_is_full_range(result), run->is_full_range);
        const int slack = 2 << (depth_of(result) - 8);
        for (int plane = 0; plane < 3; plane++) {
            const int code = sample_at(run->inputs[0], plane, 4, 4);
            assert_in_range(sample_at(result, plane, 4, 4), code - slack, code + slack);
        }
        run_finish(run);
    }
}

static void a_layout_that_was_asked_for_stays(void **state)
{
    (void)state;
    static const struct {
        const char *chain;
        enum AVPixelFormat input, output;
    } cases[] = {
        {"curves,format=yuv444p", AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV444P},
        {"extractplanes=y", AV_PIX_FMT_YUV420P, AV_PIX_FMT_GRAY8},
        {"chromakey", AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUVA420P},
        {"hue", AV_PIX_FMT_GBRP10, AV_PIX_FMT_GBRP10},
        {"bwdif", AV_PIX_FMT_GRAY10, AV_PIX_FMT_GRAY10},
        {"hqdn3d,crop=16:12", AV_PIX_FMT_GRAY8, AV_PIX_FMT_GRAY8},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        Run run = {cases[i].chain, .format = cases[i].input};
        run_perform(&run);
        assert_int_equal(run.results[0]->format, cases[i].output);
        run_finish(&run);
    }
}

static void gray_comes_back_in_its_range(void **state)
{
    (void)state;
    Run run = {"hqdn3d", .format = AV_PIX_FMT_GRAY8};
    BurnishEngine *engine = run_open(&run);
    run.inputs[0]->color_range = AVCOL_RANGE_MPEG;
    run.count = run_engine(engine, run.inputs, 1, run.results, 1);
    assert_int_equal(run.results[0]->color_range, AVCOL_RANGE_MPEG);
    assert_in_range(sample_at(run.results[0], 0, 3, 3), 139, 141);
    burnish_engine_close(&engine);
    run_finish(&run);
}

int run_host_colour_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(alpha_is_carried_past_filters_without_it),
        cmocka_unit_test(packed_alpha_is_carried_exactly),
        cmocka_unit_test(alpha_that_would_not_fit_is_refused),
        cmocka_unit_test(hdr_records_end_with_the_hdr),
        cmocka_unit_test(an_untagged_matrix_is_settled_by_the_inputs_size),
        cmocka_unit_test(a_scalers_new_matrix_is_tagged),
        cmocka_unit_test(frames_come_back_from_rgb_as_they_went),
        cmocka_unit_test(a_layout_that_was_asked_for_stays),
        cmocka_unit_test(gray_comes_back_in_its_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
