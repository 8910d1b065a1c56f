// The projector's thread. Each function has the lock, and lets go of it for slow work.
#include "projector_private.h"

#include <libavutil/mem.h>
#include <libavutil/time.h>

enum {
    RELOAD_US = 200000,     // between looks at users' kernels
    SHORTEST_POLL_US = 500, // for each stream, as all their threads wake
    MOST_POLLERS = 8,
    LONGEST_POLL_US = 20000,
    STARVED_US = 1000000, // beyond a frame's own time
};

static void note_failure(Projector *self, int status)
{
    if (status < 0 && !self->state.failure) {
        self->state.failure = status;
        self->is_over = true;
        bell_ring(self->params.bell);
    }
}

static void note_busy(Projector *self)
{
    if (!self->state.busy_since_us)
        self->state.busy_since_us = av_gettime_relative();
}

static void note_fed(Projector *self)
{
    self->starved_since_us = 0;
    self->state.is_starved = false;
}

static void publish_rows(Projector *self)
{
    Rows rows;
    unlock(self);
    const bool is_read = rows_read(&rows, self->engine);
    lock(self);
    note_failure(self, is_read ? 0 : tell_no_memory(&self->params.journal->observer));
    for (int i = 0; i < rows.count; i++)
        self->has_kernels |= rows.items[i].about.kind == BURNISH_LINK_KERNEL;
    av_free(self->rows.items);
    self->rows = rows;
    self->has_rows = true;
    bell_ring(self->params.bell);
}

static void start_cue(Projector *self, Cue cue)
{
    empty_queue(self);
    note_busy(self);
    note_fed(self);
    self->state.has_ended = self->is_in_pace = self->has_stalled = false;
    self->is_stale = cue.kind == CUE_SCRUB && self->runner.past;
    self->proven_at = 0;
    unlock(self);
    const int status = runner_cue(&self->runner, cue);
    lock(self);
    note_failure(self, status);
}

// From the shot that is shown, or while it plays from the one after.
static void redo(Projector *self)
{
    const bool is_in_pace = !self->is_paused && self->count && !self->queue[0].is_first;
    const bool is_next = is_in_pace || (self->count && self->queue[0].is_first);
    const Cue cue = {CUE_REDO, is_next ? self->queue[0].position_us : self->shown_position_us};
    start_cue(self, self->runner.is_cueing ? self->runner.cue : cue);
    self->is_in_pace = is_in_pace;
}

static bool is_standing(const Projector *self)
{
    return self->is_paused || self->state.is_waiting;
}

static void apply_changes(Projector *self)
{
    self->applying = self->changes;
    self->changes.count = 0;
    self->is_applying = true;
    for (int i = 0; i < self->applying.count; i++)
        changes_forget_row(&self->reversals, &self->applying.items[i]);
    unlock(self);
    bool has_changed = false;
    self->activity = TUNING;
    for (int i = 0; i < self->applying.count; i++) {
        const bool is_taken = change_apply(self->engine, &self->applying.items[i], &self->undo);
        if (!is_taken)
            journal_show(self->params.chain_journal, TONE_ERROR, false, "%s", self->refusal);
        has_changed |= is_taken;
    }
    self->activity = RUNNING;
    lock(self);
    publish_rows(self);
    self->is_applying = false;
    if (!has_changed)
        return;
    self->is_stale = true;
    self->proven_at = self->runner.results + 2L * self->runner.future + QUEUE_LENGTH;
    if (!self->state.has_ended)
        note_busy(self);
    if (!is_standing(self) && self->count && !self->runner.info->is_live &&
        runner_is_quick(&self->runner, self->count))
        redo(self);
}

// Some values fail only when a frame meets them.
static void take_back_change(Projector *self)
{
    const Change *back = &self->undo.items[--self->undo.count];
    changes_add(&self->reversals, back);
    self->is_reversing = true;
    unlock(self);
    change_apply(self->engine, back, NULL);
    lock(self);
    publish_rows(self);
    redo(self);
}

static void reload_kernels(Projector *self)
{
    unlock(self);
    self->activity = RELOADING;
    const int replaced = burnish_engine_reload(self->engine);
    self->activity = RUNNING;
    self->reloaded_us = av_gettime_relative();
    lock(self);
    if (!replaced)
        return;
    journal_show(self->params.chain_journal, TONE_PLAIN, false, "Reloaded the kernel");
    self->undo.count = 0;
    publish_rows(self);
    redo(self);
}

static AVFrame *make_original(Projector *self, const AVBufferRef *take)
{
    AVFrame *original = av_frame_alloc();
    unlock(self);
    const int status = original ? develop(self->plain_engine, take_in(take)->frame, original)
                                : tell_no_memory(&self->params.journal->observer);
    lock(self);
    note_failure(self, status);
    if (status < 0)
        av_frame_free(&original);
    return original;
}

static void complete_shown(Projector *self)
{
    AVBufferRef *take = self->shown_take;
    self->shown_take = NULL;
    Shot late = {.serial = self->shown_serial};
    late.original = make_original(self, take);
    av_buffer_unref(&take);
    shot_move(&self->late, &late);
    bell_ring(self->params.bell);
}

// It goes on from where the input stalled.
static void turn_clock_back(Projector *self, const Shot *shot)
{
    const int64_t early_us = shot->time_us - clock_read(self->params.clock).time_us;
    clock_nudge(self->params.clock, FFMIN(early_us, 0));
    self->has_stalled = false;
}

static void publish_shot(Projector *self, Shot *shot)
{
    if (self->has_stalled)
        turn_clock_back(self, shot);
    if (self->needs_originals)
        shot->original = make_original(self, shot->result->opaque_ref);
    if (shot->serial >= self->proven_at)
        self->undo.count = 0;
    shot->request = self->running_request;
    shot->is_first &= !self->is_in_pace;
    self->state.busy_since_us = 0;
    self->is_reversing = false;
    if (self->runner.info->is_live && !self->is_paused) {
        self->state.dropped += self->count;
        shot->is_first |= self->count && self->queue[0].is_first;
        empty_queue(self);
    }
    // A first shot that a newer cue has overtaken still shows where a drag has got to.
    if (shot->is_first || !self->has_cue)
        shot_move(&self->queue[self->count++], shot);
    bell_ring(self->params.bell);
}

static void publish_counts(Projector *self, BurnishReaderState reader, int64_t skipped)
{
    ProjectorState *state = &self->state;
    const History *history = &self->runner.history;
    if (!state->width && history->end) {
        const AVFrame *frame = take_in(history_at(history, history->end - 1))->frame;
        state->width = shown_width(frame);
        state->height = frame->height;
        bell_ring(self->params.bell);
    }
    // What a camera sends during a pause, or before the first compile is over, is not missed.
    const bool counts = self->runner.results > 1 && !self->runner.is_cueing && !self->is_paused;
    const int64_t missed = counts ? reader.dropped - self->reader_dropped : 0;
    state->dropped += missed + skipped;
    state->lost += runner_is_quick(&self->runner, 1) ? missed : 0;
    self->reader_dropped = reader.dropped;
    self->is_stale |= skipped > 0;
    state->is_waiting = reader.is_waiting;
    state->read = history->end;
    state->filtered = self->runner.sent;
}

static void note_end(Projector *self)
{
    self->state.has_ended = true;
    self->is_reversing = false;
    self->state.busy_since_us = 0;
    bell_ring(self->params.bell);
}

// Such as one that is smaller than a crop.
static void pass_over_picture(Projector *self)
{
    Runner *runner = &self->runner;
    if (runner->last_sent)
        tell(&self->params.journal->observer, BURNISH_WARNING,
             "%s is passed over, as the chain fails on it", take_in(runner->last_sent)->picture);
    Cue cue;
    if (runner_pass_over(runner, &cue))
        start_cue(self, cue);
    else
        note_end(self);
}

static void wait_for_input(Projector *self)
{
    const int64_t now_us = av_gettime_relative();
    if (!self->starved_since_us)
        self->starved_since_us = now_us;
    const int64_t starved_us = now_us - self->starved_since_us;
    self->state.is_starved = starved_us > STARVED_US + frame_period_us(self->runner.info);
    self->has_stalled |= self->state.is_starved && !self->runner.is_cueing;
    const int shortest_us = SHORTEST_POLL_US * FFMIN(self->params.streams, MOST_POLLERS);
    steady_cond_wait(&self->signal, &self->lock,
                     av_clip64(starved_us / 64, shortest_us, LONGEST_POLL_US));
}

static void advance(Projector *self)
{
    Shot shot = {0};
    const int64_t skipped = self->runner.skipped;
    ClockReading clock = clock_read(self->params.clock);
    clock.is_running &= !self->has_stalled;
    unlock(self);
    const int status = runner_advance(&self->runner, clock, &shot);
    const BurnishReaderState reader = burnish_reader_state(self->reader);
    lock(self);
    publish_counts(self, reader, self->runner.skipped - skipped);
    if (shot.result)
        publish_shot(self, &shot);
    shot_free(&shot);

    if (status != AVERROR(EAGAIN))
        note_fed(self);
    if (status == AVERROR(EAGAIN)) {
        wait_for_input(self);
    } else if (status == AVERROR_EOF) {
        note_end(self);
    } else if (self->runner.has_failed && self->undo.count) {
        take_back_change(self);
    } else if (self->runner.has_failed && self->runner.info->is_album) {
        pass_over_picture(self);
    } else {
        note_failure(self, status);
    }
}

static bool has_room(const Projector *self)
{
    const Runner *runner = &self->runner;
    if (runner->info->is_live && !self->is_paused)
        return true;
    return self->count < QUEUE_LENGTH &&
           (!runner->info->is_live || runner->next < runner->history.end);
}

// A cue is finished and shown before anything else is begun, so that a drag shows its progress.
// Only a redo gives way, to a new place.
static void take_turn(Projector *self)
{
    const bool is_cueing =
        self->runner.is_cueing && !(self->state.is_waiting && self->runner.is_locating);
    const bool is_free = !is_cueing && !(self->count && self->queue[0].is_first);
    const bool may_give_up = is_cueing && self->runner.cue.kind == CUE_REDO;
    if ((is_free || (may_give_up && self->has_cue)) && self->changes.count) {
        apply_changes(self);
    } else if ((is_free || may_give_up) && self->has_cue) {
        self->has_cue = false;
        self->running_request = self->request;
        start_cue(self, self->cue);
    } else if (is_free && self->is_stale && is_standing(self)) {
        redo(self);
    } else if (self->needs_originals && self->shown_take) {
        complete_shown(self);
    } else if (is_free && self->has_kernels &&
               av_gettime_relative() >= self->reloaded_us + RELOAD_US) {
        reload_kernels(self);
    } else if (self->runner.is_cueing || (!self->state.has_ended && has_room(self))) {
        advance(self);
    } else if (self->has_kernels) {
        steady_cond_wait(&self->signal, &self->lock, RELOAD_US);
    } else {
        pthread_cond_wait(&self->signal, &self->lock);
    }
}

void *projector_work(void *opaque)
{
    Projector *self = opaque;
    const int status = projector_start(self);
    lock(self);
    note_failure(self, status);
    if (status >= 0) {
        self->state.reader = self->reader;
        apply_changes(self); // those made while the input was opening
        note_busy(self);
    }
    while (!self->is_over)
        take_turn(self);
    unlock(self);
    return NULL;
}
