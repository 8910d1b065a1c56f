// One input in parts on one machine: workers take the next part until none is left.
#include "convert.h"
#include "crew.h"
#include "files/observers.h"
#include "output/sink.h"
#include "part.h"
#include "part_folder.h"

// A hardware decoder takes about a second to start.
static const double LEAST_PIXELS_FOR_HARDWARE = 3e9;

typedef struct Jobs {
    const BurnishConvertParams *params;
    Plan plan;
    PartFolder folder; // closed if the output is discarded
    int workers, hardware_workers;

    pthread_mutex_t lock;
    int next;
    int64_t frames;
    double planned_frames, done_frames; // of the input, in this run
    atomic_int failure;
} Jobs;

typedef struct Worker {
    Jobs *jobs;
    int part_frames;
    BurnishProgress progress; // in its part
} Worker;

static bool is_cancelled(void *opaque)
{
    Jobs *jobs = opaque;
    const BurnishInputParams *input = &jobs->params->input;
    return jobs->failure || (input->cancelled && input->cancelled(input->opaque));
}

static void follow_part(void *opaque, const BurnishProgress *now)
{
    Worker *worker = opaque;
    Jobs *jobs = worker->jobs;
    pthread_mutex_lock(&jobs->lock);
    jobs->frames += now->frames - worker->progress.frames;
    jobs->done_frames += (now->fraction - worker->progress.fraction) * worker->part_frames;
    worker->progress = *now;
    jobs->params->progress(
        jobs->params->opaque,
        &(BurnishProgress){.frames = jobs->frames,
                           .fraction = FFMIN(jobs->done_frames / jobs->planned_frames, 1)});
    pthread_mutex_unlock(&jobs->lock);
}

static bool is_done(const Jobs *jobs, int part)
{
    return jobs->folder.is_done && jobs->folder.is_done[part];
}

static int frames_in(const Plan *plan, int part)
{
    return plan_first_frame(plan, part + 1) - plan_first_frame(plan, part);
}

// -1 if there is none.
static int take_part(Jobs *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    while (jobs->next < jobs->plan.part_count && is_done(jobs, jobs->next))
        jobs->next++;
    const int part = jobs->next < jobs->plan.part_count && !jobs->failure ? jobs->next++ : -1;
    pthread_mutex_unlock(&jobs->lock);
    return part;
}

static BurnishConvertParams equip(Jobs *jobs, int member, Worker *worker)
{
    BurnishConvertParams params = jobs->plan.params;
    const int software_workers = jobs->workers - jobs->hardware_workers;
    const bool has_hardware = member >= software_workers;
    // With nothing to encode, the cores are the software decoders' alone.
    params.engine.queues = params.engine.queues ? params.engine.queues : crew_queues(jobs->workers);
    crew_equip(&params, member,
               jobs->plan.is_discarded && !has_hardware ? software_workers : jobs->workers);
    params.input.hwdec = !has_hardware ? NULL : params.input.hwdec ? params.input.hwdec : "auto";
    params.input.cancelled = is_cancelled;
    params.input.opaque = jobs;
    params.progress = params.progress ? follow_part : NULL;
    params.opaque = worker;
    params.preview = member == 0 ? params.preview : NULL;
    return params;
}

static void work(void *opaque, int member)
{
    Jobs *jobs = opaque;
    Worker worker = {.jobs = jobs};
    PartMaker maker = {&jobs->plan, equip(jobs, member, &worker), NULL};
    for (int part = 0; (part = take_part(jobs)) >= 0;) {
        worker = (Worker){jobs, .part_frames = frames_in(&jobs->plan, part)};
        const int status = part_make(
            &maker, part, jobs->folder.path ? jobs->folder.names[part] : maker.params.output.path);
        pthread_mutex_lock(&jobs->lock);
        jobs->folder.done += status >= 0 && jobs->folder.path;
        if (status < 0 && !jobs->failure)
            jobs->failure = status;
        pthread_mutex_unlock(&jobs->lock);
    }
    part_maker_close(&maker);
}

static bool hardware_pays(const Jobs *jobs)
{
    const Plan *plan = &jobs->plan;
    const double pixels = jobs->planned_frames * plan->first->width * plan->first->height;
    return crew_has_nvidia(jobs->params) && !plan->index.is_damaged &&
           pixels > LEAST_PIXELS_FOR_HARDWARE;
}

// Cores that no encoder needs decode beside the hardware.
static int count_hardware_workers(const Jobs *jobs)
{
    const char *choice = jobs->params->input.hwdec;
    if (choice ? !strcmp(choice, "none") : !hardware_pays(jobs))
        return 0;
    const bool mixes = jobs->plan.is_discarded && (!choice || !strcmp(choice, "auto"));
    return mixes ? jobs->workers - (jobs->workers + 7) / 8 : jobs->workers;
}

static int make_parts(Jobs *jobs)
{
    const Plan *plan = &jobs->plan;
    if (jobs->folder.done)
        report_warning(&plan->params.engine.observer, "%d of %d parts are kept from an earlier run",
                       jobs->folder.done, plan->part_count);
    for (int part = 0; part < plan->part_count; part++)
        jobs->planned_frames += is_done(jobs, part) ? 0 : frames_in(plan, part);
    jobs->workers = FFMIN(jobs->params->jobs, plan->part_count - jobs->folder.done);
    jobs->hardware_workers = count_hardware_workers(jobs);
    crew_run(jobs->workers, work, jobs);
    return jobs->failure;
}

// So that what the output would refuse is not found out after all the work.
static int try_output(const BurnishConvertParams *params)
{
    BurnishInputParams input = params->input;
    const BurnishObserver *observer = &params->engine.observer;
    Demuxer demuxer;
    int status = demuxer_open(&demuxer, &input, interrupt_of(&input), observer);
    if (status >= 0) {
        Sink sink;
        status = sink_open(&sink, &params->output, (const char *[]){input.path, NULL}, &demuxer,
                           observer);
        sink_close(&sink, AVERROR_EXIT);
    }
    demuxer_close(&demuxer);
    return status;
}

static int run(Jobs *jobs)
{
    const BurnishConvertParams *params = &jobs->plan.params;
    if (jobs->plan.is_discarded) {
        plan_divide_among(&jobs->plan, params->jobs, 0);
        return make_parts(jobs);
    }
    int status = try_output(params);
    if (status >= 0)
        status = part_folder_open(&jobs->folder, &jobs->plan, params->jobs);
    if (status >= 0)
        status = make_parts(jobs);
    if (status >= 0)
        status =
            join_parts(&(BurnishJoinParams){params->input, (const char *const *)jobs->folder.names,
                                            params->output, params->engine.observer},
                       false);
    part_folder_close(&jobs->folder, status >= 0);
    return status;
}

int convert_in_jobs(const BurnishConvertParams *params)
{
    // Every worker meets the same things.
    Unrepeater once;
    BurnishConvertParams shared = *params;
    shared.engine.observer = unrepeater_init(&once, &params->engine.observer);
    Jobs jobs = {.params = params, .lock = PTHREAD_MUTEX_INITIALIZER};
    int status = plan_make(&jobs.plan, &shared);
    if (status >= 0 && *jobs.plan.obstacle)
        report_warning(&params->engine.observer, "this runs as one job, since %s",
                       jobs.plan.obstacle);
    if (status >= 0)
        status = jobs.plan.frames > 1 ? run(&jobs) : convert_clip(params);
    plan_free(&jobs.plan);
    unrepeater_uninit(&once);
    return status;
}
