// The calls that only other programs make: planes, one frame at a time, predictions and pools.
#include "ffmpeg_compat.h"
#include "support.h"

#include <libavutil/display.h>
#include <libavutil/imgutils.h>

enum {
    CLIP = 6
};

static BurnishPlanes planes_of(const AVFrame *frame)
{
    BurnishPlanes planes = {frame->format, .width = frame->width, .height = frame->height};
    memcpy(planes.data, frame->data, sizeof planes.data);
    memcpy(planes.stride, frame->linesize, sizeof planes.stride);
    return planes;
}

static BurnishEngine *open_recorded(const char *chain, Record *record)
{
    BurnishEngine *engine = open_engine(test_device(0), chain, 1);
    engine->observer = recording(record);
    return engine;
}

static void assert_refused(int status, const Record *record, const char *words)
{
    assert_int_equal(status, AVERROR(EINVAL));
    if (!strstr(record->message, words))
        fail_msg("'%s' lacks '%s'", record->message, words);
}

static void make_clip(AVFrame *clip[CLIP])
{
    seed_random(1);
    for (int i = 0; i < CLIP; i++) {
        clip[i] = random_frame(AV_PIX_FMT_GRAY8, 40, 24, PATTERN_NOISE);
        clip[i]->pts = i;
        clip[i]->time_base = (AVRational){1, 25};
    }
}

static void assert_same_samples(const AVFrame *a, const AVFrame *b)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(a->format);
    for (int i = 0; i < format->nb_components; i++) {
        const int plane = format->nb_components > 2 ? i : 0;
        for (int y = 0; y < plane_height(a, plane); y++) {
            uint16_t rows[2][320] = {0};
            for (int k = 0; k < 2; k++)
                av_read_image_line(rows[k], (const uint8_t **)(k ? b : a)->data,
                                   (k ? b : a)->linesize, format, 0, y, i, plane_width(a, plane),
                                   0);
            if (memcmp(rows[0], rows[1], sizeof rows[0]) != 0)
                fail_msg("%s differs in component %d, row %d", format->name, i, y);
        }
    }
}

// Fills the target, and checks that no byte between or after its rows changes.
static void filter_guarded(BurnishEngine *engine, const AVFrame *input, AVFrame *target)
{
    const int planes = av_pix_fmt_count_planes(target->format);
    for (int i = 0; i < planes; i++)
        memset(target->buf[i]->data, 0xa5, target->buf[i]->size);
    const BurnishPlanes from = planes_of(input);
    const BurnishPlanes to = planes_of(target);
    assert_int_equal(burnish_engine_filter_planes(engine, &from, &to), 0);
    for (int i = 0; i < planes; i++) {
        const size_t pitch = (size_t)abs(target->linesize[i]);
        const size_t bytes = (size_t)av_image_get_linesize(target->format, target->width, i);
        for (size_t at = 0; at < target->buf[i]->size; at++)
            if (at % pitch >= bytes || at / pitch >= (size_t)plane_height(target, i))
                assert_int_equal(target->buf[i]->data[at], 0xa5);
    }
}

static void planes_come_back_in_every_layout_that_the_device_takes(void **state)
{
    (void)state;
    seed_random(2);
    Record record = {0};
    BurnishEngine *engine = open_recorded("median=planes=0", &record);
    int count = 0;
    for (const AVPixFmtDescriptor *format = NULL; (format = av_pix_fmt_desc_next(format));) {
        const enum AVPixelFormat id = av_pix_fmt_desc_get_id(format);
        if (!format_is_uploadable(id))
            continue;
        AVFrame *frames[] = {random_frame(id, 301, 3, PATTERN_NOISE),
                             random_frame(id, 301, 3, PATTERN_FLAT)};
        filter_guarded(engine, frames[0], frames[1]);
        assert_same_samples(frames[0], frames[1]);
        free_frames(frames, 2);
        count++;
    }
    assert_true(count > 50);
    assert_int_equal(record.spans[BURNISH_WORK_HOST_COPY], count);
    assert_int_equal(record.spans[BURNISH_WORK_CONVERT], 0);
    burnish_engine_close(&engine);
}

static void planes_are_converted_with_their_range(void **state)
{
    (void)state;
    BurnishEngine *engine = open_engine(NULL, "hflip", 1);
    uint8_t gray[] = {16, 235};
    uint8_t rgb[6] = {0};
    const BurnishPlanes from = {AV_PIX_FMT_GRAY8, 2, 1, {gray}, .range = AVCOL_RANGE_MPEG};
    assert_int_equal(burnish_engine_filter_planes(
                         engine, &from, &(BurnishPlanes){AV_PIX_FMT_RGB24, 2, 1, .data = {rgb}}),
                     0);
    assert_memory_equal(rgb, ((uint8_t[]){255, 255, 255, 0, 0, 0}), sizeof rgb);
    assert_int_equal(burnish_engine_filter_planes(engine, &from, &from), 0);
    assert_memory_equal(gray, ((uint8_t[]){235, 16}), sizeof gray);

    AVFrame *frames[] = {random_frame(AV_PIX_FMT_PAL8, 67, 5, PATTERN_NOISE),
                         random_frame(AV_PIX_FMT_YUYV422, 67, 5, PATTERN_FLAT)};
    filter_guarded(engine, frames[0], frames[1]);
    free_frames(frames, 2);
    burnish_engine_close(&engine);
}

static void planes_stream_as_frames_do(void **state)
{
    (void)state;
    const char *chain = "tmix,deflicker=2,median=enable='gt(t,0.1)'";
    AVFrame *clip[CLIP];
    AVFrame *expected[CLIP];
    make_clip(clip);
    BurnishEngine *engine = open_engine(test_device(0), chain, 1);
    assert_int_equal(run_engine(engine, clip, CLIP, expected, CLIP), CLIP);
    burnish_engine_reset(engine, 0);

    // One picture serves for all, so the engine must not hold on to it.
    AVFrame *picture = random_frame(AV_PIX_FMT_GRAY8, 40, 24, PATTERN_FLAT);
    const BurnishPlanes planes = planes_of(picture);
    int received = 0;
    for (int sent = 0, status = 0; status != AVERROR_EOF; sent += status == 1) {
        if (sent < CLIP)
            av_frame_copy(picture, clip[sent]);
        status = burnish_engine_send_planes(engine, sent < CLIP ? &planes : NULL) == 0;
        if (!status && (status = burnish_engine_receive_planes(engine, &planes, true)) == 0)
            assert_frames_equal(picture, expected[received++]);
        assert_true(status >= 0 || status == AVERROR(EAGAIN) || status == AVERROR_EOF);
    }
    assert_int_equal(received, CLIP);
    av_frame_free(&picture);
    free_frames(clip, CLIP);
    free_frames(expected, CLIP);
    burnish_engine_close(&engine);
}

static void wrong_planes_are_refused(void **state)
{
    (void)state;
    Record record = {0};
    BurnishEngine *engine = open_recorded("crop=4:4", &record);
    uint8_t pixels[8 * 8 * 3] = {0};
    const BurnishPlanes good = {AV_PIX_FMT_RGB24, 8, 8, .data = {pixels}};
    const struct {
        BurnishPlanes planes;
        const char *words;
    } cases[] = {
        {{0}, "format, width and height"},
        {{AV_PIX_FMT_NONE, 8, 8, .data = {pixels}}, "format, width and height"},
        {{AV_PIX_FMT_RGB24, -8, 8, .data = {pixels}}, "format, width and height"},
        {{AV_PIX_FMT_RGB24, INT_MAX, 8, .data = {pixels}}, "past the limit"},
        {{AV_PIX_FMT_VAAPI, 8, 8, .data = {pixels}}, "host memory"},
        {{AV_PIX_FMT_NV12, 8, 8, .data = {pixels}}, "lacks plane 1"},
        {{AV_PIX_FMT_PAL8, 8, 8, .data = {pixels}}, "palette"},
        {{AV_PIX_FMT_RGB24, 8, 8, {pixels}, .stride = {8}}, "take 24"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        assert_refused(burnish_engine_send_planes(engine, &cases[i].planes), &record,
                       cases[i].words);
        assert_refused(burnish_engine_filter_planes(engine, &good, &cases[i].planes), &record,
                       cases[i].words);
    }
    assert_refused(burnish_engine_filter_planes(engine, &good, &good), &record, "gives 4x4");
    burnish_engine_close(&engine);
}

static void one_call_remembers_earlier_frames(void **state)
{
    (void)state;
    AVFrame *clip[CLIP];
    AVFrame *expected[CLIP];
    make_clip(clip);
    BurnishEngine *engine = open_engine(test_device(0), "lagfun,median=enable='gt(n,2)'", 0);
    assert_int_equal(run_engine(engine, clip, CLIP, expected, CLIP), CLIP);
    burnish_engine_reset(engine, 0);
    for (int i = 0; i < CLIP; i++) {
        assert_int_equal(burnish_engine_filter(engine, clip[i], clip[i]), 0);
        assert_frames_equal(clip[i], expected[i]);
    }
    free_frames(clip, CLIP);
    free_frames(expected, CLIP);
    burnish_engine_close(&engine);
}

static void one_call_takes_stills_where_the_chain_has_a_delay(void **state)
{
    (void)state;
    AVFrame *clip[CLIP];
    make_clip(clip);
    Record record = {0};
    BurnishEngine *engine = open_recorded("deflicker=2,median", &record);
    for (int i = 0; i < 3; i++) {
        AVFrame *alone = filter_frame(test_device(0), "deflicker=2,median", clip[i]);
        if (i == 1)
            burnish_engine_reset(engine, 0);
        assert_int_equal(burnish_engine_filter(engine, clip[i], clip[i]), 0);
        assert_frames_equal(clip[i], alone);
        assert_int_equal(strstr(record.message, "as a still") != NULL, i == 2);
        av_frame_free(&alone);
    }
    assert_int_equal(burnish_engine_send(engine, clip[3]), 0);
    assert_refused(burnish_engine_filter(engine, clip[4], clip[4]), &record, "under way");
    burnish_engine_close(&engine);

    engine = open_recorded("tpad=start=1", &record);
    assert_refused(burnish_engine_filter(engine, clip[4], clip[4]), &record, "several");
    burnish_engine_close(&engine);
    engine = open_recorded("select=0", &record);
    assert_refused(burnish_engine_filter(engine, clip[5], clip[5]), &record, "drops");
    burnish_engine_close(&engine);
    free_frames(clip, CLIP);
}

static void assert_prediction_holds(const char *chain, AVFrame *frame)
{
    BurnishEngine *engine = open_engine(test_device(0), chain, 0);
    engine->frame_rate = (AVRational){25, 1};
    BurnishPrediction told;
    assert_int_equal(burnish_engine_predict(engine, frame, &told), 0);
    AVFrame *result = av_frame_alloc();
    frame->time_base = (AVRational){1, 25};
    for (frame->pts = 0; frame->pts <= told.delay; frame->pts++) {
        assert_int_equal(burnish_engine_send(engine, frame), 0);
        assert_int_equal(burnish_engine_receive(engine, result, true),
                         frame->pts < told.delay ? AVERROR(EAGAIN) : 0);
    }
    assert_int_equal(told.format, result->format);
    assert_int_equal(told.width, result->width);
    assert_int_equal(told.height, result->height);
    assert_int_equal(av_cmp_q(told.frame_rate, burnish_engine_frame_rate(engine)), 0);
    av_frame_free(&result);
    burnish_engine_close(&engine);
}

static void predictions_hold(void **state)
{
    (void)state;
    seed_random(3);
    AVFrame *frame = random_frame(AV_PIX_FMT_NV12, 48, 32, PATTERN_NOISE);
    const char *const chains[] = {"", "median", "deflicker=2,bwdif,scale=20:10,format=gray,median",
                                  "framestep=3,deflicker=2"};
    for (int i = 0; i < COUNT(chains); i++)
        assert_prediction_holds(chains[i], frame);
    const AVFrameSideData *turn =
        av_frame_new_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX, 9 * sizeof(int32_t));
    av_display_rotation_set((int32_t *)turn->data, 90);
    assert_prediction_holds("median", frame);
    av_frame_free(&frame);
}

static void a_prediction_leaves_the_engine_alone(void **state)
{
    (void)state;
    Record record = {0};
    BurnishPrediction told;
    BurnishEngine *engine = open_recorded("median,crop=16:16,reverse", &record);
    BurnishPlanes like = {AV_PIX_FMT_RGB24, .width = 8, .height = 8};
    assert_refused(burnish_engine_predict_planes(engine, &like, &told), &record, "crop");
    like.width = like.height = 32;
    assert_int_equal(burnish_engine_predict_planes(engine, &like, &told), 0);
    assert_true(told.delay == -1 && told.width == 16 && told.format == AV_PIX_FMT_GBRP);
    BurnishLinkInfo link;
    assert_true(burnish_engine_link(engine, 0, &link) && link.is_on);
    assert_int_equal(record.spans[BURNISH_WORK_KERNEL], 0);
    burnish_engine_close(&engine);

    engine = open_recorded("select=0", &record);
    assert_refused(burnish_engine_predict_planes(engine, &like, &told), &record, "drops");
    burnish_engine_close(&engine);
}

static AVPacket *encode(const AVFrame *frame)
{
    AVCodecContext *encoder = avcodec_alloc_context3(avcodec_find_encoder(AV_CODEC_ID_PGM));
    AVPacket *packet = av_packet_alloc();
    encoder->pix_fmt = frame->format;
    encoder->width = frame->width;
    encoder->height = frame->height;
    encoder->time_base = (AVRational){1, 25};
    assert_int_equal(avcodec_open2(encoder, NULL, NULL), 0);
    assert_int_equal(avcodec_send_frame(encoder, frame), 0);
    assert_int_equal(avcodec_receive_packet(encoder, packet), 0);
    avcodec_free_context(&encoder);
    return packet;
}

static void frames_of_a_pool_are_not_copied(void **state)
{
    (void)state;
    seed_random(4);
    Record record = {0};
    BurnishEngineParams params = {.chain = "median", .observer = recording(&record)};
    BurnishEngine *engine = NULL;
    BurnishPool *pool = NULL;
    assert_int_equal(burnish_device_open(&params.device, NULL, NULL), 0);
    assert_int_equal(burnish_engine_open(&engine, &params), 0);
    assert_int_equal(burnish_pool_open(&pool, params.device, NULL), 0);

    AVFrame *input = random_frame(AV_PIX_FMT_GRAY8, 67, 21, PATTERN_NOISE);
    AVFrame *frames[] = {av_frame_alloc(), av_frame_alloc(), input};
    assert_int_equal(burnish_pool_get(pool, frames[0]), AVERROR(EINVAL));
    assert_int_equal(frame_copy_shape(frames[0], input, &loud), 0);
    assert_int_equal(burnish_pool_get(pool, frames[0]), 0);
    assert_int_equal(burnish_pool_get(pool, frames[0]), AVERROR(EINVAL));
    assert_int_equal(av_frame_copy(frames[0], input), 0);

    AVPacket *packet = encode(input);
    AVCodecContext *decoder = avcodec_alloc_context3(avcodec_find_decoder(AV_CODEC_ID_PGM));
    burnish_pool_attach(pool, decoder);
    assert_int_equal(avcodec_open2(decoder, NULL, NULL), 0);
    assert_int_equal(avcodec_send_packet(decoder, packet), 0);
    assert_int_equal(avcodec_receive_frame(decoder, frames[1]), 0);
    avcodec_free_context(&decoder);
    av_packet_free(&packet);
    burnish_pool_close(&pool);

    for (int i = 0; i < COUNT(frames); i++) {
        assert_int_equal(burnish_engine_filter(engine, frames[i], frames[i]), 0);
        assert_int_equal(record.spans[BURNISH_WORK_HOST_COPY], frames[i] == input);
    }
    burnish_engine_close(&engine);
    burnish_device_close(&params.device);
    assert_frames_equal(frames[0], input);
    assert_frames_equal(frames[1], input);
    free_frames(frames, COUNT(frames));
}

static void an_observer_may_be_left_out(void **state)
{
    (void)state;
    BurnishFilterInfo filter;
    BurnishDeviceInfo info;
    BurnishDevice *device = NULL;
    BurnishPool *pool = NULL;
    assert_int_equal(burnish_chain_check("median=0", NULL), AVERROR(EINVAL));
    assert_int_equal(burnish_filter_find("nothing", &filter, NULL), AVERROR(EINVAL));
    assert_int_equal(burnish_device_list(&info, 1, NULL), 1);
    assert_int_equal(burnish_device_open(&device, "no such device", NULL), 0);
    assert_true(burnish_pool_open(&pool, device, NULL) < 0 && !pool);
    burnish_device_close(&device);
}

int run_library_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planes_come_back_in_every_layout_that_the_device_takes),
        cmocka_unit_test(planes_are_converted_with_their_range),
        cmocka_unit_test(planes_stream_as_frames_do),
        cmocka_unit_test(wrong_planes_are_refused),
        cmocka_unit_test(one_call_remembers_earlier_frames),
        cmocka_unit_test(one_call_takes_stills_where_the_chain_has_a_delay),
        cmocka_unit_test(predictions_hold),
        cmocka_unit_test(a_prediction_leaves_the_engine_alone),
        cmocka_unit_test(frames_of_a_pool_are_not_copied),
        cmocka_unit_test(an_observer_may_be_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
