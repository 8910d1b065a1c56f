#include "set.h"

BurnishConvertParams set_params_for(const Set *set, int index)
{
    BurnishConvertParams params = *set->params;
    params.input.path = set->inputs.paths[index];
    params.input.more_paths = NULL;
    if (set->outputs.count) {
        params.output.path = set->outputs.paths[index];
        params.output.format = NULL; // it is in the name now
    }
    return params;
}

void set_show_progress(const Set *set)
{
    BurnishProgress whole = set->running;
    whole.frames += set->frames;
    whole.fraction = whole.is_live ? -1 : (set->done + whole.fraction) / set->inputs.count;
    if (set->params->progress && whole.frames)
        set->params->progress(set->params->opaque, &whole);
}

// ENODEV is that of a device or a driver, since a camera that is gone is no file.
static bool is_fatal(int status, InputKind kind)
{
    return status == AVERROR_EXIT || status == AVERROR(ENOSPC) || status == AVERROR(EDQUOT) ||
           (kind != INPUT_STREAM &&
            (status == AVERROR(ENODEV) || status == AVERROR_OPTION_NOT_FOUND));
}

void set_count_file(Set *set, int status, InputKind kind)
{
    const bool has_no_filter = still_filter_has_failed(&set->filter);
    pthread_mutex_lock(&set->lock);
    set->done++;
    set->failed += status < 0;
    set->frames += status >= 0 && kind == INPUT_UNOPENED;
    if (!set->fatal && status < 0 && (is_fatal(status, kind) || has_no_filter))
        set->fatal = status;
    set_show_progress(set);
    pthread_mutex_unlock(&set->lock);
}

int set_take(Set *set, InputKind kind)
{
    pthread_mutex_lock(&set->lock);
    while (set->next < set->inputs.count && set->kinds[set->next] != kind)
        set->next++;
    const int index = set->fatal || set->next == set->inputs.count ? -1 : set->next++;
    pthread_mutex_unlock(&set->lock);
    return index;
}
