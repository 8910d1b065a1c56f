#include "lab.h"

#include "engine/device_handle.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SAMPLES = 5
};

static const double SAMPLE_SECONDS = 0.02;

static void print_message(void *opaque, BurnishLevel level, const char *text)
{
    (void)opaque;
    fprintf(stderr, "%s: %s\n", level == BURNISH_ERROR ? "error" : "warning", text);
}

bool lab_check(Lab *lab, int status)
{
    if (lab->pass.status >= 0 && status < 0)
        lab->pass.status = status;
    return lab->pass.status >= 0;
}

bool lab_open(Lab *lab, const char *device)
{
    *lab = (Lab){.observer = {.message = print_message}, .patience = 0.25};
    lab->context.observer = &lab->observer;
    lab->pass = (Pass){.context = &lab->context, .queue = &lab->queue};
    if (!lab_check(lab, burnish_device_open(&lab->handle, device, &lab->observer)) ||
        !lab_check(lab, device_from_handle(lab->handle, &lab->device)))
        return false;
    lab->context.device = lab->device;
    host_pool_init(&lab->pool, lab->device, &lab->observer);
    return pass_check(&lab->pass, queue_open(&lab->queue, lab->device, 0, false), "open a queue");
}

void lab_close(Lab *lab)
{
    av_frame_free(&lab->input);
    pass_context_uninit(&lab->context);
    queue_close(&lab->queue);
    host_pool_uninit(&lab->pool);
    burnish_device_close(&lab->handle);
}

AVFrame *lab_pinned_frame(Lab *lab, enum AVPixelFormat format, int width, int height)
{
    AVFrame *frame = av_frame_alloc();
    if (!frame) {
        pass_out_of_memory(&lab->pass);
        return NULL;
    }
    frame->format = format;
    frame->width = width;
    frame->height = height;
    if (!lab_check(lab, host_pool_get(&lab->pool, frame, width, height)))
        av_frame_free(&frame);
    return frame;
}

bool lab_load(Lab *lab, const char *path)
{
    BurnishReader *reader = NULL;
    AVFrame *frame = av_frame_alloc();
    av_frame_free(&lab->input);
    if (!frame)
        pass_out_of_memory(&lab->pass);
    else if (lab_check(lab,
                       burnish_reader_open(&reader, &(BurnishInputParams){.path = path},
                                           &(BurnishEngineParams){.observer = lab->observer})) &&
             lab_check(lab, burnish_reader_read(reader, frame, true)))
        lab->input = lab_pinned_frame(lab, frame->format, frame->width, frame->height);
    if (lab->input && lab_check(lab, av_frame_copy(lab->input, frame))) {
        lab_check(lab, av_frame_copy_props(lab->input, frame));
        lab->result_width = lab->input->width;
        lab->result_height = lab->input->height;
    }
    av_frame_free(&frame);
    burnish_reader_close(&reader);
    return lab->pass.status >= 0;
}

double seconds_since(int64_t start_ns)
{
    return (double)(clock_ns() - start_ns) / 1e9;
}

static int by_size(const void *a, const void *b)
{
    return FFDIFFSIGN(*(const double *)a, *(const double *)b);
}

static double median_time(Lab *lab, Trial *trial, void *subject, int least_repeats)
{
    const double first = trial(lab, subject, least_repeats);
    if (first > lab->patience)
        return first / least_repeats;
    const int repeats =
        least_repeats * (int)av_clipd(SAMPLE_SECONDS / FFMAX(first, 1e-6), 1, 10000);
    double samples[SAMPLES] = {0};
    for (int i = 0; i < SAMPLES && lab->pass.status >= 0; i++)
        samples[i] = trial(lab, subject, repeats) / repeats;
    qsort(samples, SAMPLES, sizeof *samples, by_size);
    return samples[SAMPLES / 2];
}

double lab_measure(Lab *lab, Trial *trial, void *subject, int least_repeats)
{
    if (lab->pass.status >= 0)
        trial(lab, subject, least_repeats);
    return lab->pass.status >= 0 ? median_time(lab, trial, subject, least_repeats) : 0;
}

static void save(Lab *lab, const char *name, const AVFrame *picture)
{
    char path[4096];
    snprintf(path, sizeof path, "%s%s.pgm", lab->prefix, name);
    FILE *file = fopen(path, "wb");
    bool written = file && fprintf(file, "P5\n%d %d\n255\n", picture->width, picture->height) > 0;
    for (int y = 0; y < picture->height && written; y++)
        written = fwrite(row_of(picture, y), (size_t)picture->width, 1, file) == 1;
    if ((file && fclose(file)) || !written)
        lab_check(lab, report_error(&lab->observer, AVERROR(EIO), "cannot write %s: %s", path,
                                    av_err2str(AVERROR(errno))));
}

void lab_report(Lab *lab, const char *name, double seconds, const AVFrame *result)
{
    if (lab->pass.status >= 0 && result)
        save(lab, name, result);
    if (lab->pass.status >= 0)
        printf("{\"name\": \"%s\", \"us\": %.3f}\n", name, seconds * 1e6);
    fflush(stdout);
}

typedef struct HostRun {
    HostVariant *variant;
    AVFrame *output;
} HostRun;

static double host_trial(Lab *lab, void *subject, int repeats)
{
    const HostRun *run = subject;
    const int64_t start = clock_ns();
    for (int i = 0; i < repeats; i++)
        run->variant(lab, lab->input, run->output);
    return seconds_since(start);
}

void lab_on_host(Lab *lab, const char *name, HostVariant *variant)
{
    HostRun run = {variant,
                   lab_pinned_frame(lab, AV_PIX_FMT_GRAY8, lab->result_width, lab->result_height)};
    // Plain C has nothing to warm up, and may take seconds.
    if (run.output)
        lab_report(lab, name, median_time(lab, host_trial, &run, 1), run.output);
    av_frame_free(&run.output);
}

typedef struct DeviceRun {
    DeviceVariant *variant;
    Plane input, output;
} DeviceRun;

static double device_trial(Lab *lab, void *subject, int repeats)
{
    const DeviceRun *run = subject;
    const Block *mark = lab->pass.scratch;
    const int64_t start = clock_ns();
    for (int i = 0; i < repeats; i++) {
        run->variant(lab, &run->input, &run->output);
        pass_drop_scratch(&lab->pass, mark);
    }
    pass_end_turn(&lab->pass); // or the library's own variant could never launch
    pass_check(&lab->pass, clFinish(lab->queue.handle), "run a variant");
    return seconds_since(start);
}

// A gray frame from the pool has the pitch of a plane of its size.
static void upload(Lab *lab, const AVFrame *frame, const Plane *plane)
{
    const size_t size = (size_t)plane->shape.pitch * (size_t)plane->shape.height;
    pass_check(&lab->pass,
               clEnqueueWriteBuffer(lab->queue.handle, plane->memory, CL_TRUE, 0, size,
                                    frame->data[0], 0, NULL, NULL),
               "upload the picture");
}

void lab_on_device(Lab *lab, const char *name, DeviceVariant *variant)
{
    Pass *pass = &lab->pass;
    AVFrame *result =
        lab_pinned_frame(lab, AV_PIX_FMT_GRAY8, lab->result_width, lab->result_height);
    if (!result)
        return;
    const size_t size = (size_t)result->linesize[0] * (size_t)result->height;
    DeviceRun run = {variant, pass_scratch(pass, lab->input->width, lab->input->height, 8),
                     pass_scratch(pass, result->width, result->height, 8)};
    upload(lab, lab->input, &run.input);
    // Memory is reused, and the last variant's result must not pass for this one's.
    memset(result->data[0], 0, size);
    upload(lab, result, &run.output);
    const double seconds = lab_measure(lab, device_trial, &run, 1);
    pass_check(pass,
               clEnqueueReadBuffer(lab->queue.handle, run.output.memory, CL_TRUE, 0, size,
                                   result->data[0], 0, NULL, NULL),
               "download the result");
    lab_report(lab, name, seconds, result);
    pass_drop_scratch(pass, NULL);
    av_frame_free(&result);
}
