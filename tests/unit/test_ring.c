// The ring's promises to filters, held against small filters that exist only here.
#include "support.h"

#include <libavutil/mem.h>

enum {
    FRAMES = 40,
    WIDTH = 70,
    HEIGHT = 18
};

static const ProgramSource source = {
    "test",
    {"#define AT(name) row_at(PLANE(name), get_global_id(1))[get_global_id(0)]\n"
     "KERNEL(1, 1) add(INPUT(a), INPUT(b), OUTPUT(sum), int factor)\n"
     "{ AT(sum) = AT(a) + factor * AT(b); }\n"},
    NULL};

// sum = a + factor * b, modulo 256
static void add(Pass *pass, const Plane *a, const Plane *b, int factor, const Plane *sum)
{
    pass_launch(pass, pass_kernel(pass, &source, NULL, "add", "-DDEPTH=8"), sum->shape.width,
                sum->shape.height, ARGS(ARG_PLANE(a), ARG_PLANE(b), ARG_PLANE(sum), ARG(factor)));
}

// The frame, plus 3 times the last, 5 times the next and 7 times the one after, where they exist.
static void run_window(Pass *pass, const void *options, FilterFrames *frames)
{
    (void)options;
    const Picture *others[] = {frames->past[0], frames->future[0], frames->future[1]};
    Plane sum = frames->input->planes[0];
    for (int i = 0; i < 3; i++) {
        if (!others[i])
            continue;
        const Plane next = pass_scratch(pass, sum.shape.width, sum.shape.height, 8);
        add(pass, &sum, &others[i]->planes[0], 3 + 2 * i, &next);
        sum = next;
    }
    pass_copy_plane(pass, &sum, &frames->output->planes[0]);
}

// The frame, plus 3 times the last result.
static void run_recursion(Pass *pass, const void *options, FilterFrames *frames)
{
    (void)options;
    const Plane *input = &frames->input->planes[0];
    const Plane state = filter_carry(pass, frames, input->shape.width, input->shape.height, 8);
    add(pass, input, frames->carried ? frames->carried : input, frames->carried ? 3 : 0, &state);
    pass_copy_plane(pass, &state, &frames->output->planes[0]);
}

static const Filter window_filter = {.name = "window", .past = 1, .future = 2, .run = run_window};
static const Filter recursion_filter = {.name = "recursion", .run = run_recursion};

static uint8_t *pixel_of(const AVFrame *frame, int index)
{
    return &frame->data[0][index / frame->width * frame->linesize[0] + index % frame->width];
}

// Two clips of different widths, one after the other, and a lone frame between them.
static void make_clip(AVFrame *frames[])
{
    seed_random(1);
    for (int i = 0; i < FRAMES; i++) {
        const int width = WIDTH + (i >= FRAMES / 2) + (i > FRAMES / 2);
        frames[i] =
            random_frame(AV_PIX_FMT_GRAY8, width, is_simulated() ? 2 : HEIGHT, PATTERN_NOISE);
        frames[i]->pts = i;
    }
}

static void apply_on_host(const Filter *filter, AVFrame *frames[])
{
    AVFrame *results[FRAMES];
    for (int n = 0; n < FRAMES; n++) {
        results[n] =
            random_frame(AV_PIX_FMT_GRAY8, frames[n]->width, frames[n]->height, PATTERN_FLAT);
        av_frame_copy(results[n], frames[n]);
        static const int offsets[] = {-1, 1, 2};
        for (int k = 0; k < (filter == &window_filter ? 3 : 1); k++) {
            const int other = n + offsets[k];
            if (other < 0 || other >= FRAMES || frames[other]->width != frames[n]->width)
                continue;
            const AVFrame *added = filter == &window_filter ? frames[other] : results[other];
            for (int i = 0; i < added->width * added->height; i++)
                *pixel_of(results[n], i) += (uint8_t)((3 + 2 * k) * *pixel_of(added, i));
        }
    }
    free_frames(frames, FRAMES);
    memcpy(frames, results, sizeof results);
}

static void check_clip(Device *device, Chain *chain, int queues, AVFrame *inputs[],
                       AVFrame *expected[], int count)
{
    BurnishEngine *engine = NULL;
    AVFrame *results[FRAMES];
    assert_int_equal(engine_open(&engine, device, chain,
                                 &(BurnishEngineParams){.queues = queues, .observer = loud}),
                     0);
    assert_int_equal(run_engine(engine, inputs, FRAMES, results, FRAMES), count);
    burnish_engine_close(&engine);
    for (int i = 0; i < count; i++) {
        assert_frames_equal(results[i], expected[i]);
        assert_int_equal(results[i]->pts, i * (FRAMES / count));
    }
    free_frames(results, count);
}

static void temporal_filters_see_the_right_frames(void **state)
{
    (void)state;
    static const Filter *const filters[] = {&window_filter, &recursion_filter, &window_filter};
    AVFrame *inputs[FRAMES];
    AVFrame *expected[FRAMES];
    make_clip(inputs);
    make_clip(expected);
    for (int i = 0; i < COUNT(filters); i++)
        apply_on_host(filters[i], expected);
    FOR_EACH_DEVICE (device) {
        for (int queues = 1; queues <= 8; queues += queues < 3 ? 1 : 5) {
            Chain chain = {0};
            for (int i = 0; i < COUNT(filters); i++)
                assert_int_equal(chain_add(&chain, filters[i], &loud), 0);
            check_clip(device, &chain, queues, inputs, expected, FRAMES);
        }
    }
    free_frames(inputs, FRAMES);
    free_frames(expected, FRAMES);
}

static void a_host_stage_may_change_size_layout_and_count(void **state)
{
    (void)state;
    AVFrame *inputs[FRAMES];
    AVFrame *windowed[FRAMES];
    AVFrame *expected[FRAMES / 2];
    make_clip(inputs);
    make_clip(windowed);
    apply_on_host(&window_filter, windowed);
    for (ptrdiff_t n = 0; n < FRAMES / 2; n++) {
        AVFrame *wide = random_frame(AV_PIX_FMT_GRAY16, 33, inputs[0]->height, PATTERN_FLAT);
        for (int y = 0; y < wide->height; y++)
            for (int x = 0; x < wide->width; x++)
                ((uint16_t *)(wide->data[0] + (ptrdiff_t)y * wide->linesize[0]))[x] =
                    (uint16_t)(257 * sample_at(windowed[2 * n], 0, x, y));
        expected[n] = filter_frame(test_device(0), "median", wide);
        av_frame_free(&wide);
    }
    FOR_EACH_DEVICE (device) {
        Chain chain = {0};
        assert_int_equal(chain_add(&chain, &window_filter, &loud), 0);
        assert_int_equal(chain_parse(&chain,
                                     "select='not(mod(pts,2))',crop=33:ih:0:0,format=gray16,median",
                                     &loud),
                         0);
        check_clip(device, &chain, 3, inputs, expected, FRAMES / 2);
    }
    free_frames(inputs, FRAMES);
    free_frames(windowed, FRAMES);
    free_frames(expected, FRAMES / 2);
}

static void an_option_changes_from_the_next_frame(void **state)
{
    (void)state;
    seed_random(2);
    Device *device = test_device(0);
    AVFrame *input = random_frame(AV_PIX_FMT_GRAY8, WIDTH, HEIGHT, PATTERN_NOISE);
    AVFrame *expected[] = {filter_frame(device, "median=1,gblur=30", input),
                           filter_frame(device, "median=2,gblur=12", input)};
    AVFrame *results[2];
    Record record = {0};
    Chain chain = {0};
    BurnishEngine *engine = NULL;
    assert_int_equal(chain_parse(&chain, "median=1,gblur=30", &loud), 0);
    assert_int_equal(engine_open(&engine, device, &chain,
                                 &(BurnishEngineParams){.observer = recording(&record)}),
                     0);
    assert_int_equal(burnish_engine_send(engine, input), 0);
    assert_int_equal(burnish_engine_set(engine, 0, "radius", "2"), 0);
    assert_int_equal(burnish_engine_set(engine, 1, "sigma", "12"), 0);
    assert_int_equal(burnish_engine_set(engine, 1, "sigma", "nan"), AVERROR(EINVAL));
    assert_int_equal(burnish_engine_set(engine, 2, "sigma", "1"), AVERROR(EINVAL));
    assert_int_equal(run_engine(engine, &input, 1, results, 2), 2);
    for (int i = 0; i < 2; i++)
        assert_frames_equal(results[i], expected[i]);
    burnish_engine_close(&engine);
    free_frames(results, 2);
    free_frames(expected, 2);
    av_frame_free(&input);
}

typedef struct Stream {
    BurnishEngine *engine;
    AVFrame **inputs;
    AVFrame *results[FRAMES];
    pthread_t thread;
} Stream;

// cmocka's assertions belong to the main thread; a missing result shows there.
static void *run_stream(void *opaque)
{
    Stream *stream = opaque;
    for (int i = 0; i < FRAMES; i++) {
        stream->results[i] = av_frame_alloc();
        if (burnish_engine_send(stream->engine, stream->inputs[i]) >= 0)
            burnish_engine_receive(stream->engine, stream->results[i], true);
    }
    return NULL;
}

static void streams_share_a_device(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    static const char *const chains[] = {"median=1,gblur=30", "gblur=12,median=1", "gblur=75"};
    AVFrame *inputs[FRAMES];
    make_clip(inputs);
    FOR_EACH_DEVICE (device) {
        Stream streams[COUNT(chains)];
        for (int s = 0; s < COUNT(chains); s++) {
            streams[s] = (Stream){.engine = open_engine(device, chains[s], 2), .inputs = inputs};
            assert_int_equal(pthread_create(&streams[s].thread, NULL, run_stream, &streams[s]), 0);
        }
        for (int s = 0; s < COUNT(chains); s++) {
            pthread_join(streams[s].thread, NULL);
            burnish_engine_close(&streams[s].engine);
            AVFrame *alone[FRAMES];
            BurnishEngine *engine = open_engine(device, chains[s], 8);
            assert_int_equal(run_engine(engine, inputs, FRAMES, alone, FRAMES), FRAMES);
            burnish_engine_close(&engine);
            for (int i = 0; i < FRAMES; i++)
                assert_frames_equal(streams[s].results[i], alone[i]);
            free_frames(streams[s].results, FRAMES);
            free_frames(alone, FRAMES);
        }
    }
    free_frames(inputs, FRAMES);
}

// Its bytes are those of the pool's whole buffer, so a write to padding shows too.
static void pooled_frames_are_read_in_place_and_never_written(void **state)
{
    (void)state;
    seed_random(3);
    FOR_EACH_DEVICE (device) {
        HostPool pool;
        host_pool_init(&pool, device, &loud);
        AVFrame *plain = random_frame(AV_PIX_FMT_YUV420P, WIDTH, HEIGHT, PATTERN_NOISE);
        AVFrame *pooled = av_frame_alloc();
        *pooled = (AVFrame){.format = plain->format, .width = WIDTH, .height = HEIGHT};
        assert_int_equal(host_pool_get(&pool, pooled, WIDTH + 200, HEIGHT + 7), 0);
        host_pool_uninit(&pool);
        const AVBufferRef *buffer = pooled->buf[0];
        memset(buffer->data, 0xa5, buffer->size);
        av_frame_copy(pooled, plain);
        uint8_t *before = av_memdup(buffer->data, buffer->size);

        Record record = {0};
        Chain chain = {0};
        BurnishEngine *engine = NULL;
        AVFrame *results[2];
        assert_int_equal(chain_parse(&chain, "median=2,gblur=1", &loud), 0);
        assert_int_equal(engine_open(&engine, device, &chain,
                                     &(BurnishEngineParams){.observer = recording(&record)}),
                         0);
        assert_int_equal(run_engine(engine, (AVFrame *[]){pooled, plain}, 2, results, 2), 2);
        burnish_engine_close(&engine);
        assert_frames_equal(results[0], results[1]);
        assert_memory_equal(buffer->data, before, buffer->size);
        assert_int_equal(record.spans[BURNISH_WORK_HOST_COPY], 1);
        assert_int_equal(record.spans[BURNISH_WORK_UPLOAD], device->shares_memory ? 0 : 2);
        assert_int_equal(record.spans[BURNISH_WORK_DOWNLOAD], device->shares_memory ? 0 : 2);
        av_free(before);
        free_frames(results, 2);
        av_frame_free(&plain);
        av_frame_free(&pooled);
    }
}

static void blocks_are_used_again(void **state)
{
    (void)state;
    seed_random(4);
    Queue queue;
    assert_int_equal(queue_open(&queue, test_device(0), 0, false), CL_SUCCESS);
    for (int round = 1; round <= 200; round++) {
        Block *blocks[3];
        for (int i = 0; i < 3; i++) {
            const size_t size = (size_t)random_between(1, 1000 * round);
            assert_int_equal(queue_take_block(&queue, size, &blocks[i]), CL_SUCCESS);
            assert_true(blocks[i]->size >= size);
        }
        assert_null(queue.idle);
        for (int i = 0; i < 3; i++)
            block_return(blocks[i]);
    }
    queue_close(&queue);
}

static int frames_taken_at_once(Device *device, const AVFrame *frame)
{
    BurnishEngine *engine = open_engine(device, "median", 4);
    int count = 0;
    while (burnish_engine_send(engine, frame) == 0)
        count++;
    burnish_engine_close(&engine);
    return count - 1; // one waits before the ring
}

static void large_frames_shrink_the_ring(void **state)
{
    (void)state;
    AVFrame *frame = random_frame(AV_PIX_FMT_GRAY8, 64, 4, PATTERN_NOISE);
    const cl_ulong frame_bytes = 64UL * 4;
    FOR_EACH_DEVICE (device) {
        const cl_ulong memory = device->info.memory_bytes;
        assert_int_equal(frames_taken_at_once(device, frame), 8);
        device->info.memory_bytes = 10 * frame_bytes;
        assert_in_range(frames_taken_at_once(device, frame), 2, 4);
        device->info.memory_bytes = 3 * frame_bytes;
        assert_int_equal(frames_taken_at_once(device, frame), 1);
        device->info.memory_bytes = memory;
    }
    av_frame_free(&frame);
}

static void a_restart_forgets_the_last_stream(void **state)
{
    (void)state;
    Chain chain = {0};
    assert_int_equal(chain_add(&chain, &window_filter, &loud), 0);
    assert_int_equal(chain_add(&chain, &recursion_filter, &loud), 0);
    BurnishEngine *engine = NULL;
    assert_int_equal(
        engine_open(&engine, test_device(0), &chain, &(BurnishEngineParams){.observer = loud}), 0);
    for (int i = 0; i < 3; i++) {
        AVFrame *frames[2] = {random_frame(AV_PIX_FMT_GRAY8, WIDTH, 2, PATTERN_NOISE)};
        assert_int_equal(run_engine(engine, frames, 1, &frames[1], 1), 1);
        assert_frames_equal(frames[1], frames[0]);
        free_frames(frames, 2);
        burnish_engine_reset(engine, 0);
    }
    burnish_engine_close(&engine);
}

static void a_frame_past_the_limits_is_refused(void **state)
{
    (void)state;
    Record record = {0};
    BurnishEngine *engine = NULL;
    AVFrame *frame = random_frame(AV_PIX_FMT_GRAY8, BURNISH_MAX_SIDE + 1, 1, PATTERN_FLAT);
    assert_int_equal(
        burnish_engine_open(&engine, &(BurnishEngineParams){.observer = recording(&record)}), 0);
    assert_int_equal(burnish_engine_send(engine, frame), AVERROR(EINVAL));
    assert_non_null(strstr(record.message, "32768"));
    burnish_engine_close(&engine);
    av_frame_free(&frame);
}

int run_ring_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(temporal_filters_see_the_right_frames),
        cmocka_unit_test(a_host_stage_may_change_size_layout_and_count),
        cmocka_unit_test(an_option_changes_from_the_next_frame),
        cmocka_unit_test(streams_share_a_device),
        cmocka_unit_test(pooled_frames_are_read_in_place_and_never_written),
        cmocka_unit_test(blocks_are_used_again),
        cmocka_unit_test(large_frames_shrink_the_ring),
        cmocka_unit_test(a_restart_forgets_the_last_stream),
        cmocka_unit_test(a_frame_past_the_limits_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
