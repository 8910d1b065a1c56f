// What a player does to an engine while it runs.
#include "support.h"

#include <libavutil/mem.h>

static void assert_chain(const BurnishEngine *engine, const char *expected)
{
    char *text = burnish_engine_chain(engine);
    assert_string_equal(text, expected);
    assert_int_equal(burnish_chain_check(text, &loud), 0);
    av_free(text);
}

static BurnishOptionInfo option_named(const BurnishEngine *engine, int link, const char *name)
{
    BurnishOptionInfo info;
    for (int i = 0; burnish_engine_option(engine, link, i, &info); i++)
        if (!strcmp(info.name, name))
            return info;
    fail_msg("there is no option %s", name);
    return info;
}

static void links_and_options_are_described(void **state)
{
    (void)state;
    BurnishEngine *engine = open_engine(test_device(0), "gblur=2.5,crop=iw/2,tape=light", 1);
    BurnishLinkInfo link;
    assert_true(burnish_engine_link(engine, 0, &link));
    assert_true(link.kind == BURNISH_LINK_OWN && link.is_on && !*link.preset);
    assert_true(burnish_engine_link(engine, 2, &link));
    assert_int_equal(link.kind, BURNISH_LINK_HOST);
    assert_string_equal(link.name, "bwdif");
    assert_string_equal(link.preset, "tape");
    assert_false(burnish_engine_link(engine, -1, &link));
    assert_false(burnish_engine_link(engine, BURNISH_MAX_FILTERS, &link));

    const BurnishOptionInfo sigma = option_named(engine, 0, "sigma");
    assert_true(sigma.type == BURNISH_OPTION_REAL && sigma.number == 2.5 && sigma.max == 1024);
    assert_true(sigma.default_number == 0.5 && *sigma.help);
    const BurnishOptionInfo width = option_named(engine, 1, "out_w");
    assert_int_equal(width.type, BURNISH_OPTION_TEXT);
    assert_string_equal(width.text, "iw/2");
    const BurnishOptionInfo frames = option_named(engine, 2, "deint");
    assert_true(frames.type == BURNISH_OPTION_CHOICE && frames.choice_count == 2);
    assert_string_equal(frames.text, "interlaced");
    burnish_engine_close(&engine);
}

static void the_chain_is_told_as_it_stands(void **state)
{
    (void)state;
    Record record = {0};
    BurnishEngine *engine = open_engine(test_device(0), "median=2,hflip,crop=w=8", 1);
    engine->observer = recording(&record);
    assert_chain(engine, "median=radius=2,hflip,crop=out_w=8");
    assert_int_equal(burnish_engine_set(engine, 0, "radius", "1"), 0);
    assert_int_equal(burnish_engine_set(engine, 0, "enable", "between(t,1,2)"), 0);
    assert_int_equal(burnish_engine_set(engine, 2, "w", "min(iw,8)"), 0);
    burnish_engine_switch(engine, 1, false);
    assert_int_equal(burnish_engine_set(engine, 0, "radius", "0"), AVERROR(EINVAL));
    assert_int_equal(burnish_engine_set(engine, 0, "enable", "("), AVERROR(EINVAL));
    assert_int_equal(burnish_engine_set(engine, 2, "exact", "perhaps"), AVERROR(EINVAL));
    assert_int_equal(burnish_engine_set(engine, 1, "w", "1"), AVERROR(EINVAL));
    assert_chain(engine, "median=enable='between(t,1,2)',crop=out_w='min(iw,8)'");
    burnish_engine_close(&engine);
}

static void any_text_survives_being_told(void **state)
{
    (void)state;
    static const char letters[] = "a'\\:,;[]= \t\"%";
    seed_random(1);
    BurnishEngine *engine = open_engine(NULL, "metadata=add:k:v", 1);
    for (int round = 0; round < 200; round++) {
        char value[8] = "";
        for (int i = random_between(0, 6); i >= 0; i--)
            value[i] = letters[random_between(0, COUNT(letters) - 2)];
        assert_int_equal(burnish_engine_set(engine, 0, "value", value), 0);
        char *text = burnish_engine_chain(engine);
        AVFrame *frames[2] = {random_frame(AV_PIX_FMT_GRAY8, 2, 2, PATTERN_FLAT)};
        frames[1] = filter_frame(NULL, text, frames[0]);
        assert_string_equal(av_dict_get(frames[1]->metadata, "k", NULL, 0)->value, value);
        free_frames(frames, 2);
        av_free(text);
    }
    burnish_engine_close(&engine);
}

static void assert_acts_as(BurnishEngine *engine, AVFrame *input, const char *chain)
{
    AVFrame *frames[] = {av_frame_alloc(), filter_frame(test_device(0), chain, input)};
    assert_int_equal(burnish_engine_send(engine, input), 0);
    assert_int_equal(burnish_engine_receive(engine, frames[0], true), 0);
    assert_frames_equal(frames[0], frames[1]);
    free_frames(frames, 2);
}

static void changes_show_on_the_next_frame(void **state)
{
    (void)state;
    seed_random(2);
    AVFrame *input = random_frame(AV_PIX_FMT_GRAY8, 40, 10, PATTERN_NOISE);
    BurnishEngine *engine = open_engine(test_device(0), "crop=20,median,hflip", 2);
    assert_acts_as(engine, input, "crop=20,median,hflip");
    assert_int_equal(burnish_engine_set(engine, 0, "w", "30"), 0);
    assert_acts_as(engine, input, "crop=30,median,hflip");
    burnish_engine_switch(engine, 1, false);
    burnish_engine_switch(engine, 2, false);
    assert_acts_as(engine, input, "crop=30");
    burnish_engine_switch(engine, 0, false);
    burnish_engine_switch(engine, 1, true);
    assert_acts_as(engine, input, "median");
    burnish_engine_close(&engine);
    av_frame_free(&input);
}

static void a_reset_revives_an_engine_that_has_failed(void **state)
{
    (void)state;
    Record record = {0};
    AVFrame *frames[] = {random_frame(AV_PIX_FMT_GRAY8, 40, 10, PATTERN_NOISE), av_frame_alloc()};
    BurnishEngine *engine = open_engine(test_device(0), "median,hflip,crop=99", 2);
    engine->observer = recording(&record);
    const int status = burnish_engine_send(engine, frames[0]);
    assert_int_equal(status < 0 ? status : burnish_engine_receive(engine, frames[1], true),
                     AVERROR(EINVAL));
    assert_non_null(strstr(record.message, "crop cannot work on 40x10"));
    assert_int_equal(burnish_engine_set(engine, 2, "w", "9"), 0);
    burnish_engine_reset(engine, 0);
    assert_acts_as(engine, frames[0], "median,hflip,crop=9");
    burnish_engine_close(&engine);
    free_frames(frames, 2);
}

static void the_reach_counts_the_filters_that_are_on(void **state)
{
    (void)state;
    int past = 0;
    int future = 0;
    BurnishEngine *engine = open_engine(test_device(0), "median,crop=8,bwdif", 1);
    burnish_engine_reach(engine, &past, &future);
    assert_true(past > 0 && future > 0);
    burnish_engine_switch(engine, 2, false);
    burnish_engine_reach(engine, &past, &future);
    assert_true(past == 0 && future == 0);
    burnish_engine_close(&engine);
}

int run_tuning_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_and_options_are_described),
        cmocka_unit_test(the_chain_is_told_as_it_stands),
        cmocka_unit_test(any_text_survives_being_told),
        cmocka_unit_test(changes_show_on_the_next_frame),
        cmocka_unit_test(a_reset_revives_an_engine_that_has_failed),
        cmocka_unit_test(the_reach_counts_the_filters_that_are_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
