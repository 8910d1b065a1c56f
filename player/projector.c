#include "projector_private.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>

static void hear_chain(void *opaque, BurnishLevel level, const char *text)
{
    Projector *self = opaque;
    Journal *journal = self->journal;
    if (self->activity == TUNING) {
        av_strlcpy(self->refusal, text, sizeof self->refusal);
        return;
    }
    journal->observer.message(journal, level, text);
    if (self->activity == RELOADING)
        journal_show(journal, TONE_ERROR, true, "%s", text);
}

static void hear_span(void *opaque, const BurnishSpan *span)
{
    Journal *journal = ((Projector *)opaque)->journal;
    journal->observer.span(journal, span);
}

static int open_engines(Projector *self, const BurnishInputInfo *info, BurnishEngineParams params)
{
    params.for_display = true;
    params.frame_rate = info->frame_rate;
    params.has_sound = info->has_sound;
    params.observer = (BurnishObserver){hear_chain, hear_span, self};
    // One frame is under way at a time, so more queues would only take memory.
    params.queues = FFMAX(params.queues, 1);
    const int status = burnish_engine_open(&self->engine, &params);
    params.chain = NULL;
    params.observer.span = NULL;
    return status < 0 ? status : burnish_engine_open(&self->plain_engine, &params);
}

int projector_open(Projector **projector, BurnishReader *reader, const BurnishEngineParams *params,
                   Clock *clock, Journal *journal, Bell *bell)
{
    Projector *self = *projector = av_mallocz(sizeof *self);
    if (!self)
        return tell_no_memory(&journal->observer);
    self->journal = journal;
    self->clock = clock;
    self->bell = bell;
    steady_cond_init(&self->signal);
    pthread_mutex_init(&self->lock, NULL);
    const int status = open_engines(self, burnish_reader_info(reader), *params);
    if (status < 0)
        return status;
    runner_init(&self->runner, reader, self->engine, &journal->observer);
    self->has_thread = pthread_create(&self->thread, NULL, projector_work, self) == 0;
    return self->has_thread ? 0 : tell_no_memory(&journal->observer);
}

static void signal_and_unlock(Projector *self)
{
    pthread_cond_signal(&self->signal);
    unlock(self);
}

void projector_close(Projector **projector, char **chain)
{
    Projector *self = *projector;
    if (!self)
        return;
    lock(self);
    self->quits = true;
    signal_and_unlock(self);
    if (self->has_thread) {
        pthread_join(self->thread, NULL);
        for (int i = 0; i < self->changes.count; i++)
            change_apply(self->engine, &self->changes.items[i], NULL);
        *chain = burnish_engine_chain(self->engine);
    }
    empty_queue(self);
    shot_free(&self->late);
    av_buffer_unref(&self->shown_take);
    av_free(self->rows.items);
    runner_uninit(&self->runner);
    burnish_engine_close(&self->engine);
    burnish_engine_close(&self->plain_engine);
    pthread_cond_destroy(&self->signal);
    pthread_mutex_destroy(&self->lock);
    av_freep(projector);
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

bool projector_take_rows(Projector *projector, Rows *rows)
{
    lock(projector);
    const bool is_new = projector->has_rows && !projector->changes.count && !projector->is_applying;
    if (is_new)
        FFSWAP(Rows, projector->rows, *rows);
    projector->has_rows &= !is_new;
    unlock(projector);
    return is_new;
}
