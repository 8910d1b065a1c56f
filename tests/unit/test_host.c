// libavfilter's filters in a chain. None of this needs a device.
#include "ffmpeg_compat.h"
#include "support.h"

#include <libavutil/avstring.h>
#include <libavutil/mastering_display_metadata.h>
#include <string.h>

enum {
    FRAMES = 12,
    MOST_RESULTS = 2 * FRAMES,
    RATE = 25,
};

typedef struct Run {
    const char *chain;
    enum AVPixelFormat format; // zero is yuv420p
    int width, height;
    enum AVFieldOrder order;
    enum AVColorSpace matrix; // zero for none
    bool is_full_range, has_sound;

    AVFrame *inputs[FRAMES], *results[MOST_RESULTS];
    int count, warnings;
    char warning[512];
    AVRational rate;
} Run;

static void keep_warning(void *opaque, BurnishLevel level, const char *text)
{
    Run *run = opaque;
    if (level == BURNISH_ERROR)
        fail_msg("%s: %s", run->chain, text);
    run->warnings++;
    av_strlcpy(run->warning, text, sizeof run->warning);
}

// A flat orange, which every matrix codes in its own way.
static AVFrame *make_input(const Run *run, int number)
{
    static const int codes[] = {140, 90, 170, 255};
    AVFrame *frame = av_frame_alloc();
    frame->format = run->format;
    frame->width = run->width ? run->width : 32;
    frame->height = run->height ? run->height : 24;
    assert_int_equal(av_frame_get_buffer(frame, 0), 0);
    for (int plane = 0; plane < av_pix_fmt_count_planes(run->format); plane++) {
        for (size_t i = 0; i < (size_t)frame->linesize[plane] * (size_t)plane_height(frame, plane);
             i++) {
            const int code = codes[plane] << (depth_of(frame) - 8);
            frame->data[plane][i] = (uint8_t)(depth_of(frame) > 8 && i % 2 ? code >> 8 : code);
        }
    }
    frame->colorspace = run->matrix ? run->matrix : AVCOL_SPC_UNSPECIFIED;
    frame->color_range = run->is_full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_UNSPECIFIED;
    frame_set_field_order(frame, run->order ? run->order : AV_FIELD_PROGRESSIVE);
    frame->time_base = (AVRational){1, RATE};
    frame->pts = number;
    FRAME_DURATION(frame) = 1;
    return frame;
}

static BurnishEngine *open_for(Run *run)
{
    BurnishEngine *engine = NULL;
    const BurnishEngineParams params = {.chain = run->chain,
                                        .frame_rate = {RATE, 1},
                                        .has_sound = run->has_sound,
                                        .observer = {keep_warning, NULL, run}};
    assert_int_equal(burnish_engine_open(&engine, &params), 0);
    for (int i = 0; i < FRAMES; i++)
        run->inputs[i] = make_input(run, i);
    return engine;
}

static void perform(Run *run)
{
    BurnishEngine *engine = open_for(run);
    run->count = run_engine(engine, run->inputs, FRAMES, run->results, MOST_RESULTS);
    run->rate = burnish_engine_frame_rate(engine);
    burnish_engine_close(&engine);
}

static void finish(Run *run)
{
    free_frames(run->inputs, FRAMES);
    free_frames(run->results, run->count);
}

static void assert_steady(const Run *run, int rate)
{
    assert_int_equal(av_cmp_q(run->rate, (AVRational){rate, 1}), 0);
    for (int i = 0; i < run->count; i++) {
        const AVFrame *frame = run->results[i];
        assert_int_equal(av_compare_ts(frame->pts, frame->time_base, i, av_inv_q(run->rate)), 0);
        assert_int_equal(
            av_compare_ts(FRAME_DURATION(frame), frame->time_base, 1, av_inv_q(run->rate)), 0);
    }
}

static void the_rate_follows_the_filters(void **state)
{
    (void)state;
    static const struct {
        const char *chain;
        enum AVFieldOrder order;
        int rate, count;
    } cases[] = {
        {"bwdif", AV_FIELD_TT, 50, 24},
        {"bwdif=send_frame", AV_FIELD_BB, 25, 12},
        {"bwdif=deint=interlaced", AV_FIELD_BB, 50, 24},
        {"bwdif=deint=interlaced", AV_FIELD_PROGRESSIVE, 25, 12},
        {"hflip,bwdif=deint=interlaced", AV_FIELD_PROGRESSIVE, 25, 12},
        {"setfield=tff,bwdif=deint=interlaced", AV_FIELD_PROGRESSIVE, 50, 24},
        {"fps=50", AV_FIELD_PROGRESSIVE, 50, 24},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        Run run = {cases[i].chain, .order = cases[i].order, .has_sound = true};
        perform(&run);
        assert_int_equal(run.count, cases[i].count);
        assert_steady(&run, cases[i].rate);
        assert_int_equal(frame_field_order(run.results[0]), AV_FIELD_PROGRESSIVE);
        assert_int_equal(run.warnings, 0);
        finish(&run);
    }
}

static void harm_is_named_once(void **state)
{
    (void)state;
    const enum AVPixelFormat deep = AV_PIX_FMT_YUV420P10;
    const struct {
        Run run;
        const char *start; // NULL if there is nothing to say
    } cases[] = {
        {{"hflip,vignette,vflip", .format = deep}, "vignette lowers the depth from 10 to 8"},
        {{"format=yuv420p", .format = deep}, "format lowers the depth"},
        {{"hflip,scale=16:12", .format = deep}, NULL},
        {{"hflip,hqdn3d,vflip", .format = AV_PIX_FMT_YUVA420P}, NULL},
        {{"hflip,scale=16:12", .format = AV_PIX_FMT_YUVA420P}, NULL},
        {{"format=yuv420p,hqdn3d", .format = AV_PIX_FMT_YUVA420P}, NULL},
        {{.chain = "setpts='if(eq(N,3),nan,PTS)'"}, "setpts gives some frames no time"},
        {{.chain = "setpts='if(eq(N,0),nan,PTS)'"}, "setpts gives some frames no time"},
        {{"hflip,scale=16:12", .order = AV_FIELD_TT}, "scale scales interlaced"},
        {{"scale=16:24", .order = AV_FIELD_TT}, NULL},
        {{"scale=16:12:interl=1", .order = AV_FIELD_TT}, NULL},
        {{"bwdif,scale=16:12", .order = AV_FIELD_TT}, NULL},
        {{"hflip,setpts=2*PTS", .has_sound = true}, "setpts changes the duration"},
        {{"trim=end=0.2", .has_sound = true}, "trim changes the duration"},
        {{"trim=start=0.2", .has_sound = true}, "trim changes the duration"},
        {{"setpts=2*PTS", .has_sound = false}, NULL},
        {{"fps=10", .has_sound = true}, NULL},
        {{"reverse", .has_sound = true}, NULL},
        {{"setpts=PTS/2", .has_sound = false}, "setpts gives some frames no time"},
        {{"settb=AVTB,setpts=PTS/2", .has_sound = false}, NULL},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        Run run = cases[i].run;
        perform(&run);
        if (run.warnings != !!cases[i].start ||
            (cases[i].start && !av_strstart(run.warning, cases[i].start, NULL)))
            fail_msg("%s: %d warnings: %s", run.chain, run.warnings, run.warning);
        for (int n = 1; n < run.count; n++)
            assert_true(run.results[n]->pts > run.results[n - 1]->pts);
        finish(&run);
    }
}

// The top field's lines are marked, and must still be those that come first.
static void the_first_field_stays_first(void **state)
{
    (void)state;
    static const char *const chains[] = {
        "crop=32:18",       "crop=32:20",         "crop=32:21",
        "crop=32:18:0:99",  "crop=32:8:0:ih/8",   "pad=32:30",
        "pad=32:30:0:-1",   "pad=32:30:0:1",      "vflip",
        "vflip,crop=32:18", "crop=32:18:exact=1", "crop=32:18,fieldorder=tff",
    };
    for (int i = 0; i < 2 * COUNT(chains); i++) {
        Run run = {chains[i / 2], i % 2 ? AV_PIX_FMT_YUV422P : AV_PIX_FMT_YUV420P,
                   .order = AV_FIELD_TT};
        BurnishEngine *engine = open_for(&run);
        for (ptrdiff_t y = 0; y < run.inputs[0]->height; y += 2)
            run.inputs[0]->data[0][y * run.inputs[0]->linesize[0]] = 200;
        run.count = run_engine(engine, run.inputs, 1, run.results, 1);
        const int line = frame_field_order(run.results[0]) == AV_FIELD_TT ? 4 : 5;
        if (sample_at(run.results[0], 0, 0, line) != 200)
            fail_msg("%s, layout %d: the fields are in the wrong order", run.chain, run.format);
        burnish_engine_close(&engine);
        finish(&run);
    }
}

static void mark_top_field(AVFrame *frame)
{
    for (int plane = 0; plane < av_pix_fmt_count_planes(frame->format); plane++)
        for (ptrdiff_t y = 0; y < plane_height(frame, plane); y += 2)
            memset(frame->data[plane] + y * frame->linesize[plane], 1,
                   (size_t)frame->linesize[plane]);
}

// A line of 4:2:0 chroma belongs to the field of the line of luma that has its number.
static void chroma_stays_with_its_field(void **state)
{
    (void)state;
    static const struct {
        const char *chain;
        int height, border;
    } cases[] = {
        {"crop=32:20:0:2", 24, 0},
        {"crop=32:22:0:2", 24, 0},
        {"crop=32:16:0:4", 24, 0},
        {"crop=32:24", 30, 0},
        {"crop=32:20:0:1:exact=1", 24, 0},
        {"crop=32:20:0:3:exact=1", 24, 0},
        {"pad=32:28:0:2", 24, 1},
        {"pad=32:32:0:4", 24, 2},
        {"vflip", 24, 0},
        {"vflip", 30, 0},
        {"crop=32:22:0:2,crop=32:20:0:2", 24, 0},
    };
    for (int i = 0; i < 2 * COUNT(cases); i++) {
        Run run = {cases[i / 2].chain, i % 2 ? AV_PIX_FMT_YUV420P10 : AV_PIX_FMT_YUV420P,
                   .height = cases[i / 2].height, .order = AV_FIELD_TT};
        BurnishEngine *engine = open_for(&run);
        mark_top_field(run.inputs[0]);
        run.count = run_engine(engine, run.inputs, 1, run.results, 1);
        const AVFrame *result = run.results[0];
        const int border = cases[i / 2].border;
        for (int y = border; y < plane_height(result, 1) - border; y++) {
            const int field =
                sample_at(result, 0, 0, 4 + y % 2) != sample_at(run.inputs[0], 0, 0, 0);
            for (int plane = 1; plane < 3; plane++)
                if (sample_at(result, plane, 15, y) != sample_at(run.inputs[0], plane, 15, field))
                    fail_msg("%s: line %d has the other field's chroma", run.chain, y);
        }
        burnish_engine_close(&engine);
        finish(&run);
    }
}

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
            BurnishEngine *engine = open_for(run);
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
        finish(&runs[0]);
        finish(&runs[1]);
    }
}

static void packed_alpha_is_carried_exactly(void **state)
{
    (void)state;
    Run run = {"hqdn3d", .format = AV_PIX_FMT_RGBA};
    perform(&run);
    assert_int_equal(run.results[0]->format, AV_PIX_FMT_GBRAP);
    assert_int_equal(sample_at(run.results[0], 3, 0, 0), run.inputs[0]->data[0][3]);
    finish(&run);
}

static void keep_error(void *opaque, BurnishLevel level, const char *text)
{
    (void)level;
    keep_warning(opaque, BURNISH_WARNING, text);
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
        AVFrame *frame = make_input(&run, 0);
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
        BurnishEngine *engine = open_for(&runs[i]);
        runs[i].inputs[0]->color_trc = AVCOL_TRC_SMPTE2084;
        av_content_light_metadata_create_side_data(runs[i].inputs[0]);
        runs[i].count = run_engine(engine, runs[i].inputs, 1, runs[i].results, 1);
        assert_int_equal(
            !av_frame_get_side_data(runs[i].results[0], AV_FRAME_DATA_CONTENT_LIGHT_LEVEL), i);
        burnish_engine_close(&engine);
        finish(&runs[i]);
    }
}

static void endless_filters_are_refused(void **state)
{
    (void)state;
    const BurnishObserver silent = {0};
    assert_int_equal(burnish_chain_check("loop=-1:5", &silent), AVERROR(EINVAL));
    assert_int_equal(burnish_chain_check("tpad=stop=-1", &silent), AVERROR(EINVAL));
    assert_int_equal(burnish_chain_check("loop=2:5,tpad=stop=3", &silent), 0);
}

static void only_our_filters_need_a_device(void **state)
{
    (void)state;
    assert_false(burnish_chain_needs_device(NULL));
    assert_false(burnish_chain_needs_device("bwdif,scale=16:12"));
    assert_true(burnish_chain_needs_device("hflip,tape"));
}

static void a_change_of_speed_is_told_before_the_end(void **state)
{
    (void)state;
    static const char *const chains[] = {"setpts=2*PTS", "settb=AVTB,setpts=PTS/2"};
    for (int i = 0; i < COUNT(chains); i++) {
        Run run = {chains[i], .has_sound = true};
        BurnishEngine *engine = open_for(&run);
        AVFrame *result = av_frame_alloc();
        for (int n = 0; n < FRAMES; n++) {
            assert_int_equal(burnish_engine_send(engine, run.inputs[n]), 0);
            assert_int_equal(burnish_engine_receive(engine, result, true), 0);
        }
        assert_int_equal(run.warnings, 1);
        av_frame_free(&result);
        burnish_engine_close(&engine);
        finish(&run);
    }
}

static void an_untagged_matrix_is_settled_by_the_inputs_size(void **state)
{
    (void)state;
    Run runs[] = {{"scale=1280:8", .width = 720}, {"scale=32:8", .width = 1280}};
    for (int i = 0; i < COUNT(runs); i++) {
        perform(&runs[i]);
        assert_int_equal(runs[i].results[0]->colorspace, i ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M);
        for (int plane = 0; plane < 3; plane++)
            assert_int_equal(sample_at(runs[i].results[0], plane, 9, 2),
                             sample_at(runs[i].inputs[0], plane, 9, 2));
        finish(&runs[i]);
    }
}

static void a_scalers_new_matrix_is_tagged(void **state)
{
    (void)state;
    Run run = {"scale=out_color_matrix=bt709", .matrix = AVCOL_SPC_BT470BG};
    perform(&run);
    assert_int_equal(run.results[0]->colorspace, AVCOL_SPC_BT709);
    assert_int_not_equal(sample_at(run.results[0], 0, 0, 0), sample_at(run.inputs[0], 0, 0, 0));
    finish(&run);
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
        perform(run);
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
        finish(run);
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
        perform(&run);
        assert_int_equal(run.results[0]->format, cases[i].output);
        finish(&run);
    }
}

static void gray_comes_back_in_its_range(void **state)
{
    (void)state;
    Run run = {"hqdn3d", .format = AV_PIX_FMT_GRAY8};
    BurnishEngine *engine = open_for(&run);
    run.inputs[0]->color_range = AVCOL_RANGE_MPEG;
    run.count = run_engine(engine, run.inputs, 1, run.results, 1);
    assert_int_equal(run.results[0]->color_range, AVCOL_RANGE_MPEG);
    assert_in_range(sample_at(run.results[0], 0, 3, 3), 139, 141);
    burnish_engine_close(&engine);
    finish(&run);
}

static void the_input_is_never_written(void **state)
{
    (void)state;
    Run run = {"drawbox=t=fill", .format = AV_PIX_FMT_YUV420P};
    perform(&run);
    AVFrame *fresh = make_input(&run, 0);
    assert_frames_equal(run.inputs[0], fresh);
    assert_int_not_equal(sample_at(run.results[0], 0, 4, 4), sample_at(fresh, 0, 4, 4));
    av_frame_free(&fresh);
    finish(&run);
}

static void a_crop_copies_nothing(void **state)
{
    (void)state;
    Run run = {"crop=16:8:0:0", .format = AV_PIX_FMT_YUV420P};
    perform(&run);
    assert_ptr_equal(run.results[3]->data[0], run.inputs[3]->data[0]);
    finish(&run);
}

static void frame_numbers_go_on_after_a_seek(void **state)
{
    (void)state;
    Run run = {"negate=enable='between(n,103,104)'", .format = AV_PIX_FMT_YUV420P};
    BurnishEngine *engine = open_for(&run);
    burnish_engine_reset(engine, 100);
    run.count = run_engine(engine, run.inputs, FRAMES, run.results, FRAMES);
    for (int i = 0; i < FRAMES; i++)
        assert_int_equal(sample_at(run.results[i], 0, 0, 0) != sample_at(run.inputs[i], 0, 0, 0),
                         i == 3 || i == 4);
    burnish_engine_close(&engine);
    finish(&run);
}

int run_host_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rate_follows_the_filters),
        cmocka_unit_test(harm_is_named_once),
        cmocka_unit_test(the_first_field_stays_first),
        cmocka_unit_test(chroma_stays_with_its_field),
        cmocka_unit_test(alpha_is_carried_past_filters_without_it),
        cmocka_unit_test(packed_alpha_is_carried_exactly),
        cmocka_unit_test(alpha_that_would_not_fit_is_refused),
        cmocka_unit_test(hdr_records_end_with_the_hdr),
        cmocka_unit_test(endless_filters_are_refused),
        cmocka_unit_test(only_our_filters_need_a_device),
        cmocka_unit_test(a_change_of_speed_is_told_before_the_end),
        cmocka_unit_test(an_untagged_matrix_is_settled_by_the_inputs_size),
        cmocka_unit_test(a_scalers_new_matrix_is_tagged),
        cmocka_unit_test(frames_come_back_from_rgb_as_they_went),
        cmocka_unit_test(a_layout_that_was_asked_for_stays),
        cmocka_unit_test(gray_comes_back_in_its_range),
        cmocka_unit_test(the_input_is_never_written),
        cmocka_unit_test(a_crop_copies_nothing),
        cmocka_unit_test(frame_numbers_go_on_after_a_seek),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
