// Round trips: bytes go up to the device and come down again, with no kernel.
#include "experiments.h"

#include <libavutil/imgutils.h>
#include <libavutil/mem.h>

enum {
    MAX_LANES = 8,
    ROW_BYTES = 1 << 15, // of the frames that serve as pinned buffers
};

// A queue with buffers of its own.
typedef struct Lane {
    Queue queue;
    Block *block;
    AVBufferRef *sent, *returned;
} Lane;

typedef struct Trips {
    Lane lanes[MAX_LANES];
    int lane_count;
    size_t size;
    cl_bool blocking;
} Trips;

static AVBufferRef *host_buffer(Lab *lab, size_t size, bool pinned)
{
    AVFrame *frame =
        pinned ? lab_pinned_frame(lab, AV_PIX_FMT_GRAY8, ROW_BYTES, (int)(size / ROW_BYTES) + 1)
               : NULL;
    AVBufferRef *buffer = frame ? av_buffer_ref(frame->buf[0]) : av_buffer_allocz(size);
    if (!buffer)
        pass_out_of_memory(&lab->pass);
    av_frame_free(&frame);
    return buffer;
}

// What is sent is the input's first plane, over and over.
static void fill(uint8_t *bytes, size_t size, const AVFrame *picture)
{
    const size_t width = (size_t)picture->width;
    for (size_t row = 0; row * width < size; row++)
        memcpy(bytes + row * width, row_of(picture, (int)(row % (size_t)picture->height)),
               FFMIN(width, size - row * width));
}

static bool trips_open(Trips *trips, Lab *lab, size_t size, int lane_count, bool pinned)
{
    Pass *pass = &lab->pass;
    *trips = (Trips){.lane_count = FFMIN(lane_count, MAX_LANES), .size = size};
    for (int i = 0; i < trips->lane_count && pass->status >= 0; i++) {
        Lane *lane = &trips->lanes[i];
        if (pass_check(pass, queue_open(&lane->queue, lab->device, i, false), "open a queue"))
            pass_check(pass, queue_take_block(&lane->queue, size, &lane->block), "allocate memory");
        lane->sent = host_buffer(lab, size, pinned);
        lane->returned = host_buffer(lab, size, pinned);
        if (lane->sent)
            fill(lane->sent->data, size, lab->input);
    }
    return pass->status >= 0;
}

static void trips_close(Trips *trips)
{
    for (int i = 0; i < trips->lane_count; i++) {
        Lane *lane = &trips->lanes[i];
        if (lane->block)
            block_return(lane->block);
        queue_close(&lane->queue);
        av_buffer_unref(&lane->sent);
        av_buffer_unref(&lane->returned);
    }
}

static double trips_trial(Lab *lab, void *subject, int repeats)
{
    const Trips *trips = subject;
    const int64_t start = clock_ns();
    cl_int code = CL_SUCCESS;
    for (int i = 0; i < repeats && code == CL_SUCCESS; i++) {
        const Lane *lane = &trips->lanes[i % trips->lane_count];
        cl_command_queue queue = lane->queue.handle;
        code = clEnqueueWriteBuffer(queue, lane->block->memory, trips->blocking, 0, trips->size,
                                    lane->sent->data, 0, NULL, NULL);
        if (code == CL_SUCCESS)
            code = clEnqueueReadBuffer(queue, lane->block->memory, trips->blocking, 0, trips->size,
                                       lane->returned->data, 0, NULL, NULL);
        clFlush(queue);
    }
    pass_check(&lab->pass, code, "start a transfer");
    for (int i = 0; i < trips->lane_count; i++)
        pass_check(&lab->pass, clFinish(trips->lanes[i].queue.handle), "finish the transfers");
    return seconds_since(start);
}

static double time_trips(Lab *lab, Trips *trips, cl_bool blocking, int least_rounds)
{
    trips->blocking = blocking;
    for (int i = 0; i < trips->lane_count; i++)
        memset(trips->lanes[i].returned->data, 0, trips->size);
    const double seconds = lab_measure(lab, trips_trial, trips, least_rounds * trips->lane_count);
    for (int i = 0; i < trips->lane_count && lab->pass.status >= 0; i++)
        if (memcmp(trips->lanes[i].sent->data, trips->lanes[i].returned->data, trips->size) != 0)
            lab_check(lab, report_error(&lab->observer, AVERROR(EIO), "other bytes came back"));
    return seconds;
}

// The result is the last whole picture that came back.
static void try_memory(Lab *lab, bool pinned, const char *blocking_name, const char *other_name)
{
    const size_t size = (size_t)lab->number * 1000000;
    const size_t picture_size = (size_t)lab->input->width * (size_t)lab->input->height;
    Trips trips;
    if (trips_open(&trips, lab, size, 2, pinned) && picture_size <= size) {
        const AVFrame result = {
            .data = {trips.lanes[1].returned->data + (size / picture_size - 1) * picture_size},
            .linesize = {lab->input->width},
            .width = lab->input->width,
            .height = lab->input->height};
        lab_report(lab, blocking_name, time_trips(lab, &trips, CL_TRUE, 1), &result);
        // It takes a few trips for one's way down to meet the next one's way up.
        lab_report(lab, other_name, time_trips(lab, &trips, CL_FALSE, 4), &result);
    }
    trips_close(&trips);
}

void try_transfers(Lab *lab)
{
    try_memory(lab, false, "pageable-blocking", "pageable");
    try_memory(lab, true, "pinned-blocking", "pinned");
}

void try_link(Lab *lab)
{
    const AVFrame *input = lab->input;
    const int size = av_image_get_buffer_size(input->format, input->width, input->height, 1);
    Trips trips;
    if (trips_open(&trips, lab, (size_t)size, lab->number, true))
        lab_report(lab, "ceiling", time_trips(lab, &trips, CL_FALSE, 100), NULL);
    trips_close(&trips);
}
