#include "ring.h"

#include "step.h"
#include "transfer.h"

#include <libavutil/mem.h>

// A second frame waits in each queue, so the device has work while the host sleeps between polls.
enum {
    JOBS_PER_QUEUE = 2,
    SPARE_KERNELS = 64,
    MAX_JOBS = BURNISH_MAX_QUEUES * JOBS_PER_QUEUE,
};

// What one send, or one turn of draining, put on a queue.
typedef struct Job {
    Pass pass;
    Picture *result; // NULL if a temporal filter kept the frame
    cl_event done;
} Job;

typedef struct Ring {
    Stage stage;
    PassContext context;
    Transfer transfer;
    Queue queues[BURNISH_MAX_QUEUES];
    int queue_count;
    Link unpacker;
    Step unpack;
    Step *steps;
    int step_count;
    Job jobs[MAX_JOBS];
    int queues_used, capacity; // fewer than there are if the frames are large
    int64_t started, retired;
    bool has_begun, draining;
    int kernel_limit; // 0 until a frame has shown how many the chain needs
} Ring;

int ring_default_queues(const Device *device)
{
    return device->shares_memory ? 2 : 3;
}

static bool has_room(const Stage *stage)
{
    const Ring *ring = (const Ring *)stage;
    return ring->started - ring->retired < ring->capacity;
}

static Job *start_job(Ring *ring)
{
    Job *job = &ring->jobs[ring->started % MAX_JOBS];
    *job = (Job){.pass = {.context = &ring->context,
                          .queue = &ring->queues[ring->started % ring->queues_used]}};
    ring->started++;
    return job;
}

static int submit_job(Ring *ring, Job *job, Picture *result)
{
    Pass *pass = &job->pass;
    job->result = result;
    if (result)
        transfer_download(&ring->transfer, pass, result);
    if (pass->status >= 0)
        pass_check(pass, clEnqueueMarkerWithWaitList(pass->queue->handle, 0, NULL, &job->done),
                   "mark a frame as done");
    pass_check(pass, clFlush(pass->queue->handle), "start a frame");
    pass_end_turn(pass);
    return pass->status;
}

static void retire_oldest(Ring *ring)
{
    Job *job = &ring->jobs[ring->retired++ % MAX_JOBS];
    if (job->done)
        clReleaseEvent(job->done);
    picture_release(&job->result);
    pass_retire(&job->pass);
}

static Picture *run_steps(Ring *ring, Pass *pass, int first, Picture *picture)
{
    for (int i = first; i < ring->step_count && picture; i++)
        picture = step_advance(&ring->steps[i], pass, picture);
    return picture;
}

static Picture *run_chain(Ring *ring, Pass *pass, Picture *uploaded)
{
    if (uploaded && format_planar(uploaded->frame->format) != uploaded->frame->format)
        uploaded = step_advance(&ring->unpack, pass, uploaded);
    return run_steps(ring, pass, 0, uploaded);
}

// What a chain needs shows only once it has been enqueued, in the memory that its queue took.
static void fit_to_device(Ring *ring, const AVFrame *frame)
{
    const Device *device = ring->context.device;
    uint64_t most_bytes = 1;
    for (int i = 0; i < ring->queue_count; i++)
        most_bytes = FFMAX(most_bytes, queue_bytes(&ring->queues[i]));
    // Each job also holds a frame and its result in host memory, which may be the device's.
    if (device->shares_memory)
        most_bytes += 2UL * JOBS_PER_QUEUE *
                      layout_for(format_planar(frame->format), frame->width, frame->height).size;
    const uint64_t fitting = device->info.memory_bytes / 2 / most_bytes;
    ring->queues_used = (int)FFMAX(FFMIN(fitting, (uint64_t)ring->queue_count), 1);
    ring->capacity = fitting ? ring->queues_used * JOBS_PER_QUEUE : 1;
    for (int i = ring->queues_used; i < ring->queue_count; i++)
        queue_trim(&ring->queues[i]);
}

// Options that change leave kernels behind. Those in use come back from the device's programs.
static void limit_kernels(Ring *ring)
{
    int count = 0;
    for (const Kernel *kernel = ring->context.kernels; kernel; kernel = kernel->next)
        count++;
    if (!ring->kernel_limit) {
        ring->kernel_limit = 2 * count + SPARE_KERNELS;
    } else if (count > ring->kernel_limit) {
        pass_context_uninit(&ring->context);
        ring->kernel_limit = 0;
    }
}

static int send(Stage *stage, const AVFrame *frame)
{
    Ring *ring = (Ring *)stage;
    ring->draining = !frame;
    if (!frame)
        return 0;
    for (int i = 0; i < ring->step_count && !ring->has_begun; i++)
        ring->steps[i].number = stage->first_number;
    ring->has_begun = true;
    Job *job = start_job(ring);
    Picture *uploaded = transfer_upload(&ring->transfer, &job->pass, frame);
    const int status = submit_job(ring, job, run_chain(ring, &job->pass, uploaded));
    fit_to_device(ring, frame);
    limit_kernels(ring);
    return status;
}

// Starts the frames that temporal filters still hold, as far as there is room.
static int drain_steps(Ring *ring)
{
    int status = 0;
    for (int i = 0; i < ring->step_count; i++) {
        while (status >= 0 && step_is_waiting(&ring->steps[i]) && has_room(&ring->stage)) {
            Job *job = start_job(ring);
            Picture *picture = step_advance(&ring->steps[i], &job->pass, NULL);
            status = submit_job(ring, job, run_steps(ring, &job->pass, i + 1, picture));
        }
    }
    return status;
}

static int receive(Stage *stage, AVFrame *frame, bool wait)
{
    Ring *ring = (Ring *)stage;
    for (;;) {
        const int status = ring->draining ? drain_steps(ring) : 0;
        if (status < 0)
            return status;
        if (ring->retired == ring->started)
            return ring->draining ? AVERROR_EOF : AVERROR(EAGAIN);
        Job *job = &ring->jobs[ring->retired % MAX_JOBS];
        if (job->pass.status < 0)
            return job->pass.status;
        bool finished = true;
        const cl_int code =
            wait ? device_wait(ring->context.device, job->done) : device_poll(job->done, &finished);
        if (!pass_check(&job->pass, code, "filter a frame"))
            return job->pass.status;
        if (!finished)
            return AVERROR(EAGAIN);
        const bool has_result = job->result;
        if (has_result)
            av_frame_move_ref(frame, job->result->frame);
        retire_oldest(ring);
        if (has_result)
            return 0;
    }
}

static void finish_jobs(Ring *ring)
{
    for (int i = 0; i < ring->queue_count; i++)
        if (ring->queues[i].handle)
            clFinish(ring->queues[i].handle);
    while (ring->retired < ring->started)
        retire_oldest(ring);
}

static void restart(Stage *stage)
{
    Ring *ring = (Ring *)stage;
    finish_jobs(ring);
    for (int i = 0; i < ring->step_count; i++)
        step_uninit(&ring->steps[i]);
    ring->has_begun = ring->draining = false;
}

static void close_ring(Stage *stage)
{
    Ring *ring = (Ring *)stage;
    restart(stage);
    for (int i = 0; i < ring->queue_count; i++)
        queue_close(&ring->queues[i]);
    transfer_uninit(&ring->transfer);
    pass_context_uninit(&ring->context);
    device_release(&ring->context.device);
    av_free(ring->steps);
    av_free(ring);
}

int ring_open(Stage **stage, Device *device, Link *links, int link_count, int queues,
              const BurnishObserver *observer)
{
    Ring *ring = av_mallocz(sizeof *ring);
    *stage = (Stage *)ring;
    if (!ring)
        return report_no_memory(observer);
    ring->stage = (Stage){has_room, send, receive, restart, close_ring, .is_ring = true};
    ring->context = (PassContext){.device = device_retain(device), .observer = observer};
    ring->queue_count = queues ? queues : ring_default_queues(device);
    ring->queues_used = ring->capacity = 1;
    ring->unpacker.filter = &unpack_filter;
    ring->unpack.link = &ring->unpacker;
    transfer_init(&ring->transfer, device, observer);

    ring->steps = av_calloc((size_t)link_count, sizeof *ring->steps);
    if (!ring->steps)
        return report_no_memory(observer);
    ring->step_count = link_count;
    for (int i = 0; i < link_count; i++)
        ring->steps[i] = (Step){.link = &links[i]};
    if (device->shares_memory)
        ring->steps[link_count - 1].output_pool = &ring->transfer.results;

    cl_int code = CL_SUCCESS;
    for (int i = 0; i < ring->queue_count && code == CL_SUCCESS; i++)
        code = queue_open(&ring->queues[i], device, i, observer->span != NULL);
    return report_opencl(observer, code, "create a queue");
}

static bool sees_other_frames(const Ring *ring)
{
    for (const Step *step = ring->steps; step < ring->steps + ring->step_count; step++)
        if (step->link->filter->past || step->link->filter->future || step->link->recurses)
            return true;
    return false;
}

int ring_time_kernels(Stage *stage, Reel *reel, int repeats, double *seconds)
{
    Ring *ring = (Ring *)stage;
    // Results stay on the device, where each run can write over the last one's.
    ring->steps[ring->step_count - 1].output_pool = NULL;
    Pass pass = {.context = &ring->context, .queue = &ring->queues[0]};
    // A picture for each place in the period, since a filter may hold two that show one frame.
    Picture *uploaded[2 * REEL_FRAMES] = {0};
    const int count = sees_other_frames(ring) ? reel_period(reel) : 1;
    for (int i = 0; i < count && pass.status >= 0; i++)
        uploaded[i] = transfer_upload(&ring->transfer, &pass, reel_frame(reel, reel->played + i));
    pass_check(&pass, clFinish(pass.queue->handle), "upload a frame");

    const int64_t start = clock_ns();
    for (int i = 0; i < repeats && pass.status >= 0; i++, reel->played++) {
        Picture *input = picture_retain(uploaded[i % count]);
        reel_stamp(reel, input->frame);
        Picture *result = run_chain(ring, &pass, input);
        picture_release(&result);
    }
    pass_check(&pass, clFinish(pass.queue->handle), "filter a frame");
    *seconds = (double)(clock_ns() - start) / 1e9 / repeats;

    for (int i = 0; i < count; i++)
        picture_release(&uploaded[i]);
    pass_retire(&pass);
    return pass.status;
}
