#include "set.h"

#include "convert.h"
#include "engine/device_handle.h"
#include "parts/crew.h"

#include <libavutil/cpu.h>

enum {
    // Some clips end early or wait, and the others then need threads for the cores that are free.
    CLIPS_PER_CORE = 4,
    // NVIDIA's driver launches one kernel at a time in a context, some 60,000 a second.
    CLIPS_PER_CONTEXT = 12,
};

typedef struct Clip {
    Set *set;
    int index;
    BurnishProgress progress;
} Clip;

// The lock is held.
static void add_progress(Clip *clip, BurnishProgress now)
{
    BurnishProgress *sums = &clip->set->running;
    now.fraction = FFMAX(now.fraction, 0);
    sums->frames += now.frames - clip->progress.frames;
    sums->fraction += now.fraction - clip->progress.fraction;
    sums->dropped += now.dropped - clip->progress.dropped;
    sums->is_live |= now.is_live;
    clip->progress = now;
}

static void follow_clip(void *opaque, const BurnishProgress *progress)
{
    Clip *clip = opaque;
    pthread_mutex_lock(&clip->set->lock);
    add_progress(clip, *progress);
    set_show_progress(clip->set);
    pthread_mutex_unlock(&clip->set->lock);
}

static void preview_clip(void *opaque, const AVFrame *frame)
{
    const Clip *clip = opaque;
    Set *set = clip->set;
    pthread_mutex_lock(&set->lock);
    if (set->previewed < 0)
        set->previewed = clip->index;
    const bool is_previewed = set->previewed == clip->index;
    pthread_mutex_unlock(&set->lock);
    if (is_previewed)
        set->params->preview(set->params->preview_opaque, frame);
}

// Members take turns on the devices, and those on one device on its contexts.
static int choose_context(Set *set, BurnishConvertParams *params, int member, int at_once)
{
    const int devices = crew_device_count(params);
    const int contexts = (at_once - 1) / (devices * CLIPS_PER_CONTEXT) + 1;
    const int place = member % (devices * contexts);
    if (place < devices || !crew_has_nvidia(params))
        return 0;
    pthread_mutex_lock(&set->lock);
    BurnishDevice **twin = &set->twins[place];
    const int status = *twin ? 0 : device_open_twin(twin, params->engine.device);
    params->engine.device = *twin;
    pthread_mutex_unlock(&set->lock);
    return status;
}

static int equip(Set *set, BurnishConvertParams *params, int member, int at_once)
{
    const int cores = av_cpu_count();
    crew_equip(params, member, (at_once + CLIPS_PER_CORE - 1) / CLIPS_PER_CORE);
    crew_limit_queues(params, at_once);
    // Hardware takes the streams that the cores would be too few for.
    if (!params->input.hwdec && at_once > cores && member >= cores / 2 && crew_has_nvidia(params))
        params->input.hwdec = "auto";
    return choose_context(set, params, member, at_once);
}

void set_convert_clip(Set *set, int index, int member, int at_once)
{
    Clip clip = {.set = set, .index = index};
    BurnishConvertParams params = set_params_for(set, index);
    params.progress = follow_clip;
    params.preview = params.preview ? preview_clip : NULL;
    params.opaque = params.preview_opaque = &clip;
    const bool is_alone = set->inputs.count == 1 && params.jobs > 1;
    int status = equip(set, &params, member, at_once);
    if (status >= 0)
        status = is_alone ? convert_in_jobs(&params) : convert_clip(&params);
    pthread_mutex_lock(&set->lock);
    add_progress(
        &clip, (BurnishProgress){.frames = clip.progress.frames, .dropped = clip.progress.dropped});
    if (set->previewed == index)
        set->previewed = -1;
    pthread_mutex_unlock(&set->lock);
    set_count_file(set, status, set->kinds[index]);
}
