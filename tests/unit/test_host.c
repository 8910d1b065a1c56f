// libavfilter's filters in a chain: their times, their warnings and their frames' memory.
#include "host_run.h"

#include <libavutil/avstring.h>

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
        run_perform(&run);
        assert_int_equal(run.count, cases[i].count);
        assert_steady(&run, cases[i].rate);
        assert_int_equal(frame_field_order(run.results[0]), AV_FIELD_PROGRESSIVE);
        assert_int_equal(run.warnings, 0);
        run_finish(&run);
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
        run_perform(&run);
        if (run.warnings != !!cases[i].start ||
            (cases[i].start && !av_strstart(run.warning, cases[i].start, NULL)))
            fail_msg("%s: %d warnings: %s", run.chain, run.warnings, run.warning);
        for (int n = 1; n < run.count; n++)
            assert_true(run.results[n]->pts > run.results[n - 1]->pts);
        run_finish(&run);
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
        BurnishEngine *engine = run_open(&run);
        AVFrame *result = av_frame_alloc();
        for (int n = 0; n < FRAMES; n++) {
            assert_int_equal(burnish_engine_send(engine, run.inputs[n]), 0);
            assert_int_equal(burnish_engine_receive(engine, result, true), 0);
        }
        assert_int_equal(run.warnings, 1);
        av_frame_free(&result);
        burnish_engine_close(&engine);
        run_finish(&run);
    }
}

static void the_input_is_never_written(void **state)
{
    (void)state;
    Run run = {"drawbox=t=fill", .format = AV_PIX_FMT_YUV420P};
    run_perform(&run);
    AVFrame *fresh = run_make_input(&run, 0);
    assert_frames_equal(run.inputs[0], fresh);
    assert_int_not_equal(sample_at(run.results[0], 0, 4, 4), sample_at(fresh, 0, 4, 4));
    av_frame_free(&fresh);
    run_finish(&run);
}

static void a_crop_copies_nothing(void **state)
{
    (void)state;
    Run run = {"crop=16:8:0:0", .format = AV_PIX_FMT_YUV420P};
    run_perform(&run);
    assert_ptr_equal(run.results[3]->data[0], run.inputs[3]->data[0]);
    run_finish(&run);
}

static void frame_numbers_go_on_after_a_seek(void **state)
{
    (void)state;
    Run run = {"negate=enable='between(n,103,104)'", .format = AV_PIX_FMT_YUV420P};
    BurnishEngine *engine = run_open(&run);
    burnish_engine_reset(engine, 100);
    run.count = run_engine(engine, run.inputs, FRAMES, run.results, FRAMES);
    for (int i = 0; i < FRAMES; i++)
        assert_int_equal(sample_at(run.results[i], 0, 0, 0) != sample_at(run.inputs[i], 0, 0, 0),
                         i == 3 || i == 4);
    burnish_engine_close(&engine);
    run_finish(&run);
}

int run_host_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rate_follows_the_filters),
        cmocka_unit_test(harm_is_named_once),
        cmocka_unit_test(endless_filters_are_refused),
        cmocka_unit_test(only_our_filters_need_a_device),
        cmocka_unit_test(a_change_of_speed_is_told_before_the_end),
        cmocka_unit_test(the_input_is_never_written),
        cmocka_unit_test(a_crop_copies_nothing),
        cmocka_unit_test(frame_numbers_go_on_after_a_seek),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
