#include "support.h"

#include "ffmpeg_compat.h"

#include <libavutil/avstring.h>
#include <libavutil/imgutils.h>
#include <libavutil/lfg.h>
#include <math.h>
#include <stdio.h>

static void keep_message(void *opaque, BurnishLevel level, const char *text)
{
    (void)level;
    av_strlcpy(((Record *)opaque)->message, text, sizeof((Record *)opaque)->message);
}

static void count_span(void *opaque, const BurnishSpan *span)
{
    ((Record *)opaque)->spans[span->work]++;
}

BurnishObserver recording(Record *record)
{
    return (BurnishObserver){keep_message, count_span, record};
}

static void print_to_stderr(void *opaque, BurnishLevel level, const char *text)
{
    (void)opaque;
    fprintf(stderr, "%s: %s\n", level == BURNISH_ERROR ? "error" : "warning", text);
}

const BurnishObserver loud = {.message = print_to_stderr};

static Device *devices[3];

Device *test_device(int variant)
{
    if (!devices[0])
        assert_int_equal(device_open(&devices[0], NULL, &loud), 0);
    const int count = devices[0]->ptx ? 3 : 1 + devices[0]->wide;
    if (variant >= count)
        return NULL;
    if (!devices[variant]) {
        assert_int_equal(device_open(&devices[variant], NULL, &loud), 0);
        devices[variant]->wide = devices[variant]->shares_memory = false;
        devices[variant]->ptx = variant == 1 ? FFMIN(devices[0]->ptx, 60) : 0;
    }
    return devices[variant];
}

Device *next_test_device(const Device *device)
{
    int variant = 0;
    while (devices[variant] != device)
        variant++;
    return test_device(variant + 1);
}

void close_test_devices(void)
{
    for (int i = 0; i < COUNT(devices); i++)
        device_release(&devices[i]);
}

bool is_simulated(void)
{
    return av_stristr(test_device(0)->info.name, "oclgrind");
}

static AVLFG generator;

void seed_random(unsigned seed)
{
    av_lfg_init(&generator, seed);
}

int random_between(int low, int high)
{
    return low + (int)(av_lfg_get(&generator) % (unsigned)(high - low + 1));
}

double random_normal(void)
{
    int sum = 0;
    for (int i = 0; i < 12; i++)
        sum += random_between(-500, 500);
    return sum / 1001.0;
}

int random_planes(void)
{
    return random_between(0, 2) ? 15 : random_between(0, 15);
}

int random_side(int most)
{
    if (is_simulated())
        most = FFMAX(most / 8, FFMIN(most, 20));
    const int step = 1 << random_between(0, 8);
    const int near_a_tile = random_between(0, most) / step * step + random_between(-1, 1);
    return av_clip(near_a_tile, 1, most);
}

static void allocate_with_odd_strides(AVFrame *frame)
{
    int widths[4];
    assert_true(av_image_fill_linesizes(widths, frame->format, frame->width) >= 0);
    const bool has_palette = av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_PAL;
    for (int plane = 0; plane < av_pix_fmt_count_planes(frame->format) + has_palette; plane++) {
        const int rows = plane_height(frame, plane);
        const int pitch = FFALIGN(widths[plane], 4) + 4 * random_between(0, 20);
        frame->buf[plane] = av_buffer_alloc((size_t)pitch * (size_t)rows + AVPALETTE_SIZE);
        assert_non_null(frame->buf[plane]);
        for (size_t i = 0; i < frame->buf[plane]->size; i++)
            frame->buf[plane]->data[i] = (uint8_t)random_between(0, 255);
        const bool upside_down = widths[plane] && random_between(0, 3) == 0;
        frame->data[plane] = frame->buf[plane]->data + (upside_down ? pitch * (rows - 1) : 0);
        frame->linesize[plane] = upside_down ? -pitch : pitch;
    }
}

static void fill_component(AVFrame *frame, int component, Pattern pattern)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const int white = (1 << FFMIN(format->comp[component].depth, 16)) - 1;
    const int block_width = random_between(1, frame->width);
    const int block_height = random_between(1, frame->height);
    const int flat = random_between(0, 1) ? white : random_between(0, white);
    const int plane = format->nb_components > 2 ? component : 0;
    const int width = plane_width(frame, plane);
    uint16_t *row = test_malloc((size_t)width * sizeof *row);
    for (int y = 0; y < plane_height(frame, plane); y++) {
        for (int x = 0; x < width; x++) {
            const int values[PATTERN_COUNT] = {
                random_between(0, white), white * random_between(0, 1),
                white * ((x / block_width + y / block_height) % 2), flat};
            row[x] = (uint16_t)values[pattern];
        }
        av_write_image_line(row, frame->data, frame->linesize, format, 0, y, component, width);
    }
    test_free(row);
}

AVFrame *random_frame(enum AVPixelFormat format, int width, int height, Pattern pattern)
{
    AVFrame *frame = av_frame_alloc();
    assert_non_null(frame);
    frame->format = format;
    frame->width = width;
    frame->height = height;
    allocate_with_odd_strides(frame);
    // av_write_image_line() only sets bits.
    for (int plane = 0; plane < av_pix_fmt_count_planes(format); plane++)
        for (int y = 0; y < plane_height(frame, plane); y++)
            memset(frame->data[plane] + (ptrdiff_t)y * frame->linesize[plane], 0,
                   (size_t)av_image_get_linesize(format, width, plane));
    for (int i = 0; i < av_pix_fmt_desc_get(format)->nb_components; i++)
        fill_component(frame, i, pattern);
    return frame;
}

void set_sample(AVFrame *frame, int plane, int x, int y, int value)
{
    uint8_t *row = frame->data[plane] + (ptrdiff_t)y * frame->linesize[plane];
    if (depth_of(frame) > 8)
        memcpy(row + 2L * x, &(uint16_t){(uint16_t)value}, 2);
    else
        row[x] = (uint8_t)value;
}

int mirror(int at, int size)
{
    return av_clip(at < 0 ? -1 - at : FFMIN(at, 2 * size - 1 - at), 0, size - 1);
}

int depth_of(const AVFrame *frame)
{
    return av_pix_fmt_desc_get(frame->format)->comp[0].depth;
}

static int stored_at(const AVFrame *frame, int plane, int x, int y)
{
    const uint8_t *row = frame->data[plane] + (ptrdiff_t)y * frame->linesize[plane];
    return depth_of(frame) > 8 ? ((const uint16_t *)row)[x] : row[x];
}

int sample_at(const AVFrame *frame, int plane, int x, int y)
{
    return stored_at(frame, plane, av_clip(x, 0, plane_width(frame, plane) - 1),
                     av_clip(y, 0, plane_height(frame, plane) - 1));
}

int view_at(const PlaneView *view, int x, int y)
{
    return stored_at(view->frame, view->plane, av_clip(x, 0, view->width - 1),
                     view->first_row + view->row_step * av_clip(y, 0, view->height - 1));
}

BurnishEngine *open_engine(Device *device, const char *chain, int queues)
{
    Chain parsed = {0};
    BurnishEngine *engine = NULL;
    assert_int_equal(chain_parse(&parsed, chain, &loud), 0);
    assert_int_equal(engine_open(&engine, device, &parsed,
                                 &(BurnishEngineParams){.queues = queues, .observer = loud}),
                     0);
    return engine;
}

static int receive_into(BurnishEngine *engine, AVFrame *results[], int *count, int capacity)
{
    AVFrame *frame = av_frame_alloc();
    const int status = burnish_engine_receive(engine, frame, true);
    if (status < 0) {
        av_frame_free(&frame);
    } else {
        assert_true(*count < capacity);
        results[(*count)++] = frame;
    }
    return status;
}

int run_engine(BurnishEngine *engine, AVFrame *const inputs[], int count, AVFrame *results[],
               int capacity)
{
    int received = 0;
    int status = 0;
    for (int i = 0; i <= count; i++) {
        while ((status = burnish_engine_send(engine, i < count ? inputs[i] : NULL)) ==
               AVERROR(EAGAIN)) {
            status = receive_into(engine, results, &received, capacity);
            assert_true(status == 0 || status == AVERROR(EAGAIN));
        }
        assert_int_equal(status, 0);
    }
    while (status == 0)
        status = receive_into(engine, results, &received, capacity);
    assert_int_equal(status, AVERROR_EOF);
    return received;
}

AVFrame *filter_frame(Device *device, const char *chain, AVFrame *input)
{
    AVFrame *result = NULL;
    BurnishEngine *engine = open_engine(device, chain, 1);
    assert_int_equal(run_engine(engine, &input, 1, &result, 1), 1);
    burnish_engine_close(&engine);
    return result;
}

void run_probe(Device *device, const Filter *probe, AVFrame *const inputs[], int count,
               AVFrame *results[])
{
    Chain chain = {0};
    BurnishEngine *engine = NULL;
    const BurnishEngineParams params = {.queues = 1, .observer = loud};
    assert_int_equal(chain_add(&chain, probe, &loud), 0);
    assert_int_equal(engine_open(&engine, device, &chain, &params), 0);
    assert_int_equal(run_engine(engine, inputs, count, results, count), count);
    burnish_engine_close(&engine);
}

void free_frames(AVFrame *frames[], int count)
{
    for (int i = 0; i < count; i++)
        av_frame_free(&frames[i]);
}

void assert_frames_equal(const AVFrame *a, const AVFrame *b)
{
    assert_int_equal(a->format, b->format);
    assert_int_equal(a->width, b->width);
    assert_int_equal(a->height, b->height);
    for (int plane = 0; plane < av_pix_fmt_count_planes(a->format); plane++)
        for (ptrdiff_t y = 0; y < plane_height(a, plane); y++)
            assert_memory_equal(a->data[plane] + y * a->linesize[plane],
                                b->data[plane] + y * b->linesize[plane],
                                (size_t)av_image_get_linesize(a->format, a->width, plane));
}

static void unchanged(const PlaneView *view, const void *settings, double *expected)
{
    (void)settings;
    for (int y = 0; y < view->height; y++)
        for (int x = 0; x < view->width; x++)
            *expected++ = view_at(view, x, y);
}

static void compare_view(PlaneView view, const double *expected, double tolerance,
                         const char *context)
{
    for (int y = 0; y < view.height; y++)
        for (int x = 0; x < view.width; x++, expected++)
            if (!(fabs(view_at(&view, x, y) - *expected) <= tolerance))
                fail_msg("%s: plane %d, field %d, at %d,%d: %d, not %g", context, view.plane,
                         view.first_row, x, y, view_at(&view, x, y), *expected);
}

void check_filter(Device *device, const char *chain, AVFrame *input, int planes,
                  Reference *reference, const void *settings, double tolerance)
{
    char context[256];
    snprintf(context, sizeof context, "%.150s on %dx%d %s (wide %d, ptx %d)", chain, input->width,
             input->height, av_get_pix_fmt_name(input->format), device->wide, device->ptx);
    AVFrame *result = filter_frame(device, chain, input);
    assert_int_equal(result->format, input->format);
    const int step = frame_field_order(input) == AV_FIELD_PROGRESSIVE ? 1 : 2;
    double *expected = test_malloc((size_t)input->width * (size_t)input->height * sizeof(double));
    for (int plane = 0; plane < av_pix_fmt_count_planes(input->format); plane++) {
        const bool filtered = planes >> plane & 1;
        const int rows = plane_height(input, plane);
        for (int first = 0; first < FFMIN(step, rows); first++) {
            PlaneView view = {input,
                              plane,
                              first,
                              step,
                              plane_width(input, plane),
                              divide_up(rows - first, step)};
            (filtered ? reference : unchanged)(&view, settings, expected);
            view.frame = result;
            compare_view(view, expected, filtered ? tolerance : 0, context);
        }
    }
    test_free(expected);
    av_frame_free(&result);
}

AVFrame *random_planar_frame(int depth, int most_width, int most_height)
{
    static const char *const layouts[] = {"gray",     "yuv420p", "yuv422p", "yuv444p", "yuva420p",
                                          "yuva444p", "yuv440p", "yuv410p", "gbrp",    "gbrap"};
    enum AVPixelFormat format = AV_PIX_FMT_NONE;
    while (format == AV_PIX_FMT_NONE) {
        char name[32];
        av_strlcpy(name, layouts[random_between(0, COUNT(layouts) - 1)], sizeof name);
        if (depth > 8)
            av_strlcatf(name, sizeof name, "%d", depth);
        format = av_get_pix_fmt(name);
    }
    const int width = random_side(most_width);
    const int height = random_side(most_height);
    // Noise finds the most faults.
    const int pattern = av_clip(random_between(-2, PATTERN_COUNT - 1), 0, PATTERN_COUNT);
    AVFrame *frame = random_frame(format, width, height, (Pattern)pattern);
    if (random_between(0, 3) == 0)
        frame_set_field_order(frame, AV_FIELD_TT);
    return frame;
}

int rounds(int count)
{
    return is_simulated() ? FFMAX(1, count / 3) : count;
}
