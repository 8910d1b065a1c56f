// Interlaced frames through libavfilter's filters.
#include "host_run.h"

#include <string.h>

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
        BurnishEngine *engine = run_open(&run);
        for (ptrdiff_t y = 0; y < run.inputs[0]->height; y += 2)
            run.inputs[0]->data[0][y * run.inputs[0]->linesize[0]] = 200;
        run.count = run_engine(engine, run.inputs, 1, run.results, 1);
        const int line = frame_field_order(run.results[0]) == AV_FIELD_TT ? 4 : 5;
        if (sample_at(run.results[0], 0, 0, line) != 200)
            fail_msg("%s, layout %d: the fields are in the wrong order", run.chain, run.format);
        burnish_engine_close(&engine);
        run_finish(&run);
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
        BurnishEngine *engine = run_open(&run);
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
        run_finish(&run);
    }
}

int run_host_fields_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_field_stays_first),
        cmocka_unit_test(chroma_stays_with_its_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
