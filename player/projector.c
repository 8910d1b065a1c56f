#include "projector_private.h"

#include <libavutil/mem.h>

int projector_open(Projector **projector, const ProjectorParams *params)
{
    Projector *self = *projector = av_mallocz(sizeof *self);
    if (!self)
        return tell_no_memory(&params->journal->observer);
    self->params = *params;
    steady_cond_init(&self->signal);
    pthread_mutex_init(&self->lock, NULL);
    self->has_thread = pthread_create(&self->thread, NULL, projector_work, self) == 0;
    return self->has_thread ? 0 : tell_no_memory(&params->journal->observer);
}

static void signal_and_unlock(Projector *self)
{
    pthread_cond_signal(&self->signal);
    unlock(self);
}

void projector_stop(Projector *projector)
{
    if (!projector)
        return;
    lock(projector);
    projector->is_over = true;
    signal_and_unlock(projector);
}

char *projector_close(Projector **projector)
{
    Projector *self = *projector;
    if (!self)
        return NULL;
    projector_stop(self);
    if (self->has_thread)
        pthread_join(self->thread, NULL);
    for (int i = 0; self->engine && i < self->changes.count; i++)
        change_apply(self->engine, &self->changes.items[i], NULL);
    char *chain = self->engine ? burnish_engine_chain(self->engine) : NULL;
    empty_queue(self);
    shot_free(&self->late);
    av_buffer_unref(&self->shown_take);
    av_free(self->rows.items);
    runner_uninit(&self->runner);
    burnish_engine_close(&self->engine);
    burnish_engine_close(&self->plain_engine);
    burnish_reader_close(&self->reader);
    pthread_cond_destroy(&self->signal);
    pthread_mutex_destroy(&self->lock);
    av_freep(projector);
    return chain;
}

int64_t projector_cue(Projector *projector, Cue cue)
{
    lock(projector);
    if (!projector->count || !projector->queue[0].is_first)
        empty_queue(projector);
    projector->cue = cue;
    projector->has_cue = true;
    const int64_t request = ++projector->request;
    signal_and_unlock(projector);
    return request;
}

void projector_change(Projector *projector, const Change *change)
{
    lock(projector);
    changes_add(&projector->changes, change);
    signal_and_unlock(projector);
}

void projector_set_mode(Projector *projector, bool is_paused, bool needs_originals)
{
    lock(projector);
    if (projector->is_paused != is_paused || projector->needs_originals != needs_originals)
        pthread_cond_signal(&projector->signal);
    projector->is_paused = is_paused;
    projector->needs_originals = needs_originals;
    unlock(projector);
}

static int64_t next_due_us(const Projector *projector)
{
    if (projector->count && projector->queue[0].is_first)
        return INT64_MIN;
    return projector->count && !projector->has_cue ? projector->queue[0].time_us : INT64_MAX;
}

ProjectorState projector_state(Projector *projector)
{
    lock(projector);
    ProjectorState state = projector->state;
    state.has_ended &= !projector->count && !projector->has_cue;
    state.next_due_us = next_due_us(projector);
    unlock(projector);
    return state;
}

bool projector_take(Projector *projector, int64_t time_us, Shot *shot)
{
    lock(projector);
    if (next_due_us(projector) == INT64_MAX || next_due_us(projector) > time_us) {
        unlock(projector);
        return false;
    }
    shot_move(shot, &projector->queue[0]);
    for (int i = 1; i < projector->count; i++)
        shot_move(&projector->queue[i - 1], &projector->queue[i]);
    projector->count--;
    projector->shown_serial = shot->serial;
    projector->shown_position_us = shot->position_us;
    av_buffer_replace(&projector->shown_take, shot->original ? NULL : shot->result->opaque_ref);
    signal_and_unlock(projector);
    return true;
}

bool projector_take_original(Projector *projector, Shot *shot)
{
    lock(projector);
    Shot *late = &projector->late;
    const bool is_made = late->original && late->serial == shot->serial;
    if (is_made)
        FFSWAP(AVFrame *, late->original, shot->original);
    shot_free(late);
    unlock(projector);
    return is_made;
}

static bool is_settled(const Projector *projector)
{
    return !projector->changes.count && !projector->is_applying && !projector->is_reversing;
}

bool projector_take_reversal(Projector *projector, Change *change)
{
    lock(projector);
    Changes *reversals = &projector->reversals;
    const bool has_one = reversals->count && is_settled(projector);
    if (has_one)
        *change = reversals->items[--reversals->count];
    unlock(projector);
    return has_one;
}

bool projector_take_rows(Projector *projector, Rows *rows)
{
    lock(projector);
    const bool is_new = projector->has_rows && is_settled(projector);
    if (is_new)
        FFSWAP(Rows, projector->rows, *rows);
    projector->has_rows &= !is_new;
    unlock(projector);
    return is_new;
}
