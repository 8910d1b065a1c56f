// One input in parts on one machine: workers take the next part until none is left.
#include "convert.h"
#include "files/observers.h"
#include "parts/crew.h"
#include "parts/join.h"
#include "parts/part.h"
#include "parts/part_folder.h"

#include <libavutil/mem.h>

// A hardware decoder takes about a second to start.
static const double LEAST_PIXELS_FOR_HARDWARE = 3e9;

typedef struct Jobs {
    const BurnishConvertParams *params;
    Plan plan;
    PartFolder folder;   // closed if the output is discarded
    struct Worker *crew; // as many as there are jobs
    int workers, hardware_workers;

    pthread_mutex_t lock;
    int next;
    int64_t frames;
    double planned_frames, done_frames; // of the input, in this run
    atomic_int failure;
} Jobs;

typedef struct Worker {
    Jobs *jobs;
    PartMaker maker;
    int part, part_frames;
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

static void note_status(Jobs *jobs, int status)
{
    if (status < 0)
        atomic_compare_exchange_strong(&jobs->failure, &(int){0}, status);
}

static void equip(Jobs *jobs, int member)
{
    Worker *worker = &jobs->crew[member];
    *worker = (Worker){jobs, .maker = {.plan = &jobs->plan, .params = jobs->plan.params}};
    BurnishConvertParams *params = &worker->maker.params;
    const int software_workers = jobs->workers - jobs->hardware_workers;
    const bool has_hardware = member >= software_workers;
    // With nothing to encode, the cores are the software decoders' alone.
    crew_equip(params, member,
               jobs->plan.is_discarded && !has_hardware ? software_workers : jobs->workers);
    crew_limit_queues(params, jobs->workers);
    params->input.hwdec = !has_hardware ? NULL : params->input.hwdec ? params->input.hwdec : "auto";
    params->input.cancelled = is_cancelled;
    params->input.opaque = jobs;
    params->progress = params->progress ? follow_part : NULL;
    params->opaque = worker;
    params->preview = member == 0 ? params->preview : NULL;
}

static void dismiss(Jobs *jobs)
{
    for (int i = 0; i < jobs->workers; i++)
        part_maker_close(&jobs->crew[i].maker);
}

// Cores that no encoder needs decode beside the hardware.
static int count_hardware_workers(const Jobs *jobs, int workers, double pixels)
{
    const char *choice = jobs->params->input.hwdec;
    const bool pays = pixels > LEAST_PIXELS_FOR_HARDWARE && !jobs->plan.index.is_damaged;
    if (choice ? !strcmp(choice, "none") : !(pays && crew_has_nvidia(jobs->params)))
        return 0;
    const bool mixes = jobs->plan.is_discarded && (!choice || !strcmp(choice, "auto"));
    return mixes ? workers - (workers + 7) / 8 : workers;
}

// A crew that fits already keeps its decoders.
static void hire(Jobs *jobs, int workers, double pixels)
{
    const int hardware_workers = count_hardware_workers(jobs, workers, pixels);
    if (workers == jobs->workers && hardware_workers == jobs->hardware_workers)
        return;
    dismiss(jobs);
    jobs->workers = workers;
    jobs->hardware_workers = hardware_workers;
    for (int i = 0; i < workers; i++)
        equip(jobs, i);
}

// Starting hardware decoders takes as long as the plan's pass over a few gigabytes. The first
// worker must begin at the input's start, and so stays fresh.
static void plan_or_warm_up(void *opaque, int member)
{
    Jobs *jobs = opaque;
    note_status(jobs, member ? part_maker_warm_up(&jobs->crew[member].maker)
                             : plan_complete(&jobs->plan));
}

static void work(void *opaque, int member)
{
    Jobs *jobs = opaque;
    Worker *worker = &jobs->crew[member];
    for (; worker->part >= 0; worker->part = take_part(jobs)) {
        worker->part_frames = plan_frames_in(&jobs->plan, worker->part);
        worker->progress = (BurnishProgress){0};
        const int status = part_make(&worker->maker, worker->part,
                                     jobs->folder.path ? jobs->folder.names[worker->part]
                                                       : jobs->params->output.path);
        note_status(jobs, status);
        pthread_mutex_lock(&jobs->lock);
        jobs->folder.done += status >= 0 && jobs->folder.path;
        pthread_mutex_unlock(&jobs->lock);
    }
    part_maker_close(&worker->maker);
}

static int make_parts(Jobs *jobs)
{
    const Plan *plan = &jobs->plan;
    if (jobs->folder.done)
        report_warning(&plan->params.engine.observer, "%d of %d parts are kept from an earlier run",
                       jobs->folder.done, plan->part_count);
    for (int part = 0; part < plan->part_count; part++)
        jobs->planned_frames += is_done(jobs, part) ? 0 : plan_frames_in(plan, part);
    hire(jobs, FFMIN(jobs->params->jobs, plan->part_count - jobs->folder.done),
         jobs->planned_frames * plan->first->width * plan->first->height);
    for (int i = 0; i < jobs->workers; i++)
        jobs->crew[i].part = take_part(jobs);
    crew_run(jobs->workers, work, jobs);
    return jobs->failure;
}

static int run(Jobs *jobs)
{
    const BurnishConvertParams *params = &jobs->plan.params;
    if (jobs->plan.is_discarded) {
        plan_divide_among(&jobs->plan, params->jobs, 0);
        return make_parts(jobs);
    }
    int status = part_folder_open(&jobs->folder, &jobs->plan, params->jobs);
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

static int make_plan(Jobs *jobs, const BurnishConvertParams *params)
{
    const int status = plan_begin(&jobs->plan, params);
    if (status < 0)
        return status;
    jobs->crew = av_calloc((size_t)params->jobs, sizeof *jobs->crew);
    if (!jobs->crew)
        return report_no_memory(&params->engine.observer);
    if (!*jobs->plan.obstacle)
        hire(jobs, params->jobs, jobs->plan.pixels);
    crew_run(jobs->hardware_workers ? jobs->workers : 1, plan_or_warm_up, jobs);
    return jobs->failure;
}

int convert_in_jobs(const BurnishConvertParams *params)
{
    // Every worker meets the same things.
    Unrepeater once;
    BurnishConvertParams shared = *params;
    shared.engine.observer = unrepeater_init(&once, &params->engine.observer);
    Jobs jobs = {.params = params, .lock = PTHREAD_MUTEX_INITIALIZER};
    int status = make_plan(&jobs, &shared);
    if (status >= 0 && *jobs.plan.obstacle)
        report_warning(&params->engine.observer, "this runs as one job, since %s",
                       jobs.plan.obstacle);
    const bool is_cut = jobs.plan.frames > 1;
    if (status >= 0 && is_cut)
        status = run(&jobs);
    dismiss(&jobs);
    if (status >= 0 && !is_cut)
        status = convert_clip(&shared);
    av_free(jobs.crew);
    plan_free(&jobs.plan);
    unrepeater_uninit(&once);
    return status;
}
