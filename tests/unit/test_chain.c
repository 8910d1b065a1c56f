#include "support.h"

#include <libavutil/avstring.h>

static double value_of(const Chain *chain, int index, const char *option)
{
    double value = 0;
    assert_int_equal(av_opt_get_double(chain->links[index].options, option, 0, &value), 0);
    return value;
}

static void options_follow_ffmpegs_syntax(void **state)
{
    (void)state;
    static const char *const spellings[] = {
        "median=2:1,gblur=sigma=1.5:sigmaV=3",
        "median=planes=0x1:radius=2,gblur=1.5:1:15:3,",
        " median = 2 : planes = 1 ,\r\n\tgblur='sigma=3/2:sigmaV=3'\n",
    };
    for (int i = 0; i < COUNT(spellings); i++) {
        Chain chain = {0};
        assert_int_equal(chain_parse(&chain, spellings[i], &loud), 0);
        assert_int_equal(chain.count, 2);
        assert_true(value_of(&chain, 0, "radius") == 2 && value_of(&chain, 0, "planes") == 1);
        assert_true(value_of(&chain, 0, "percentile") == 0.5);
        assert_true(value_of(&chain, 1, "sigma") == 1.5 && value_of(&chain, 1, "sigmaV") == 3);
        chain_uninit(&chain);
    }
}

static void mistakes_are_named(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"medain=1", "medain", "median"},
        {"median=radius=900", "radius", "1 to 127"},
        {"median=size=3", "size", "radiusV"},
        {"median=two", "radius", "two"},
        {"median=", NULL, NULL},
        {"gblur=nan", "sigma", "nan"},
        {"gblur=sigma=", "sigma", "''"},
        {"gblur=1:1:1:1:1", "gblur", "belongs to no option"},
        {"gblur=planes=1:3", "'3'", "belongs to no option"},
        {"gblur=1,5", "'5'", "no filter"},
        {"median,,gblur", "''", "no filter"},
        {"median=enable=between(t,1,2)", "enable", "quotes"},
        {"median=enable=pos", "enable", "'pos'"},
        {"unsharp=4", "odd", "4x5"},
        {"unsharp=5:5:1:5:5:0:5:5:0:15:1", "'1'", "belongs to no option"},
        {"convolution=1 2 3", "0m has 3", "9, 25"},
        {"convolution=2m=1 2:2mode=row", "2m has 2", "odd"},
        {"convolution=0mode=round", "square or row or column", "round"},
        {"convolution='1 1 1 1 0,5 1 1 1 1'", "point", "'0,5'"},
        {"convolution=1 1 1 1 nan 1 1 1 1", "0m", "nan"},
        {"convolution='1};kernel'", "0m", "'1};kernel'"},
        {"convolution=-40000 80001 -40000:0mode=row", "rounding errors", "0rdiv"},
        {"convolution=0m=", "0m has 0", "9, 25"},
        {"autolevels=60:40", "low", "high"},
        {"autolevels=roi=10x10", "WIDTHxHEIGHT+X+Y", "10x10"},
        {"autolevels=roi=0x9+1+1", "roi", "0x9"},
        {"scael=8:8", "scael", "did you mean scale"},
        {"crop=size=8", "crop has no option 'size'", "out_w"},
        {"bwdif=mode=fast", "send_frame or send_field", "fast"},
        {"crop=8:enable=1", "crop", "takes no enable"},
        {"median,overlay", "overlay has 2 inputs", "ffmpeg"},
        {"hstack", "hstack has 2 inputs", "ffmpeg"},
        {"split", "split has 2 outputs", "ffmpeg"},
        {"testsrc", "testsrc has 0 inputs", "ffmpeg"},
        {"volume=2", "volume", "sound"},
        {"[0:v]hflip[a];[a]vflip", "'['", "several inputs"},
        {"hflip;vflip", "';'", "several inputs"},
        {"sendcmd=1 gblur sigma 3,gblur", "reach gblur", "enable="},
        {"hue,sendcmd='0 hue s 0;1-2 [enter] hue s 1, [leave] gblur sigma 3',gblur", "reach gblur",
         "own"},
        {"sendcmd=1 hue s 0,median,hue", "reach hue", "between them"},
        {"sendcmd=c=1 heu s 0,hue", "reach heu", "no filter"},
        {"sendcmd=1 film level 0,film", "reach film", "preset"},
        {"median,sendcmd='# gblur\n0 hue s 0, all h 9;\r\n# median\n1 [enter] hue s 1;',hue", NULL,
         NULL},
        {"tape=heavy", "light, medium or strong", "heavy"},
        {"opencl", "opencl", "needs a file"},
        {"opencl=/nowhere.cl", "/nowhere.cl", "No such file"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        Record record = {0};
        const BurnishObserver observer = recording(&record);
        const int status = burnish_chain_check(cases[i][0], &observer);
        assert_int_equal(status, cases[i][1] ? AVERROR(EINVAL) : 0);
        if (status < 0 &&
            !(strstr(record.message, cases[i][1]) && strstr(record.message, cases[i][2])))
            fail_msg("%s: %s", cases[i][0], record.message);
    }
}

static void a_chain_has_a_limit(void **state)
{
    (void)state;
    char text[1024] = "";
    Record record = {0};
    const BurnishObserver observer = recording(&record);
    for (int i = 0; i < BURNISH_MAX_FILTERS; i++)
        av_strlcat(text, "median,", sizeof text);
    assert_int_equal(burnish_chain_check(text, &observer), 0);
    av_strlcat(text, "median", sizeof text);
    assert_int_equal(burnish_chain_check(text, &observer), AVERROR(EINVAL));
    assert_non_null(strstr(record.message, "64"));
}

static void every_example_parses(void **state)
{
    (void)state;
    BurnishFilterInfo filter;
    for (int i = 0; burnish_filter_at(i, &filter); i++) {
        for (int level = 0; filter.levels && level < BURNISH_PRESET_LEVELS; level++)
            assert_int_equal(burnish_chain_check(filter.levels[level].chain, &loud), 0);
        // The command's tests run the example that needs a file.
        if (filter.levels || !strcmp(filter.name, "opencl"))
            continue;
        assert_true(av_strstart(filter.example, filter.name, NULL));
        assert_int_equal(burnish_chain_check(filter.example, &loud), 0);
    }
}

static void a_refused_change_leaves_the_options_as_they_were(void **state)
{
    (void)state;
    Record record = {0};
    const BurnishObserver observer = recording(&record);
    Chain chain = {0};
    assert_int_equal(chain_parse(&chain, "convolution=1 2 1:0mode=row,showhist", &loud), 0);
    assert_int_equal(link_set(&chain.links[0], "0mode", "square", &observer), AVERROR(EINVAL));
    assert_int_equal(link_set(&chain.links[0], "0m", "1 1", &observer), AVERROR(EINVAL));
    assert_int_equal(link_set(&chain.links[1], "csv", "late.csv", &observer), AVERROR(EINVAL));
    assert_true(value_of(&chain, 0, "0mode") == 1);
    assert_int_equal(link_set(&chain.links[0], "0mode", "column", &loud), 0);
    assert_true(value_of(&chain, 0, "0mode") == 2);
    chain_uninit(&chain);
}

int run_chain_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_follow_ffmpegs_syntax),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_chain_has_a_limit),
        cmocka_unit_test(every_example_parses),
        cmocka_unit_test(a_refused_change_leaves_the_options_as_they_were),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
