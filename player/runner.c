#include "runner.h"

#include "tell.h"

#include <libavutil/time.h>

enum {
    AHEAD_TAKES = 4,       // read, but not yet shown
    STEP_TAKES = 8,        // steps back that need no seek
    SKIPPING_US = 250000,  // after this it filters a take however late, or nothing would show
    SAME_TIME_US = 250000, // a chain that moves a frame further changes the speed
    USUAL_PERIOD_US = 40000,
};

int64_t frame_period_us(const BurnishInputInfo *info)
{
    if (info->is_album)
        return AV_TIME_BASE;
    return info->frame_rate.num > 0 ? av_rescale_q(1, av_inv_q(info->frame_rate), AV_TIME_BASE_Q)
                                    : USUAL_PERIOD_US;
}

static void measure_reach(Runner *runner)
{
    History *history = &runner->history;
    if (runner->info->is_album) {
        history->wanted = 2;
        return;
    }
    burnish_engine_reach(runner->engine, &runner->past, &runner->future);
    history->wanted = runner->past + runner->future + AHEAD_TAKES + STEP_TAKES;
    if (history->affordable)
        runner->past =
            FFMAX(FFMIN(runner->past, history->affordable - runner->future - AHEAD_TAKES), 0);
}

static void drop_results(Runner *runner)
{
    shot_free(&runner->candidate);
    shot_free(&runner->following);
    av_buffer_unref(&runner->last_sent);
}

void runner_init(Runner *runner, BurnishReader *reader, BurnishEngine *engine,
                 int64_t history_bytes, const BurnishObserver *observer)
{
    *runner =
        (Runner){.history = {reader, observer, .most_bytes = history_bytes, .has_start = true},
                 .engine = engine,
                 .info = burnish_reader_info(reader)};
    runner_cue(runner, (Cue){.kind = CUE_NEWEST});
}

void runner_uninit(Runner *runner)
{
    drop_results(runner);
    history_clear(&runner->history);
}

static int64_t time_of(const Runner *runner, int64_t number)
{
    return take_in(history_at(&runner->history, number))->time_us;
}

static int run_up(const Runner *runner)
{
    return runner->cue.kind == CUE_SCRUB ? 0 : runner->past;
}

static bool is_at_hand(const Runner *runner)
{
    const History *history = &runner->history;
    const Cue *cue = &runner->cue;
    if (history->first == history->end || (cue->kind <= CUE_SCRUB && runner->info->has_sound))
        return false;
    const int64_t newest_us = time_of(runner, history->end - 1);
    if (!history->has_end && cue->position_us > newest_us + frame_period_us(runner->info))
        return false;
    return history->has_start ||
           history_find(history, cue->position_us) - run_up(runner) >= history->first;
}

int runner_cue(Runner *runner, Cue cue)
{
    drop_results(runner);
    measure_reach(runner);
    cue.position_us -= cue.kind == CUE_BEFORE;
    runner->cue = cue;
    runner->asked_us = cue.position_us;
    runner->next = runner->history.end;
    runner->is_locating = runner->is_cueing = true;
    runner->has_failed = false;
    if (cue.kind == CUE_NEWEST || !runner->info->is_seekable || is_at_hand(runner))
        return 0;
    const int takes = run_up(runner) + (cue.kind == CUE_BEFORE ? STEP_TAKES - 1 : 0);
    // One more, as containers round their times.
    return history_seek(&runner->history,
                        cue.position_us - (takes + !!takes) * frame_period_us(runner->info));
}

// Reads until the history shows which take the cue means, and restarts the engine before it.
static int locate(Runner *runner)
{
    History *history = &runner->history;
    Cue *cue = &runner->cue;
    const bool is_newest = cue->kind == CUE_NEWEST;
    const bool is_read = is_newest ? history->end > runner->next
                                   : history->end > history->first &&
                                         time_of(runner, history->end - 1) >= cue->position_us;
    const int status = is_read ? 0 : history_read(history);
    if (!is_read && (status != AVERROR_EOF || history->first == history->end))
        return status;
    int64_t found = is_newest ? history->end - 1
                              : FFMAX(history_find(history, cue->position_us), history->first);
    found += cue->kind == CUE_AFTER && found + 1 < history->end &&
             time_of(runner, found) < cue->position_us;
    if (cue->kind != CUE_REDO && cue->kind != CUE_BEFORE)
        cue->position_us = time_of(runner, found);
    runner->next = is_newest ? found : FFMAX(found - run_up(runner), history->first);
    runner->stop = runner->info->is_album ? found + 1 : INT64_MAX;
    const int64_t period_us = frame_period_us(runner->info);
    const int64_t elapsed_us = time_of(runner, runner->next) - runner->info->start_us;
    burnish_engine_reset(runner->engine,
                         runner->info->is_album ? 0 : av_rescale(elapsed_us, 1, period_us));
    runner->last_take_us = AV_NOPTS_VALUE;
    runner->is_locating = false;
    return 0;
}

// A search that has been driven forward never turns back, so it cannot go round in circles.
bool runner_pass_over(Runner *runner, Cue *cue)
{
    const int64_t failed_us = runner->cue.position_us;
    if (runner->cue.kind == CUE_SEEK && failed_us > 0 && failed_us <= runner->asked_us)
        *cue = (Cue){CUE_SEEK, failed_us - AV_TIME_BASE};
    else
        *cue = (Cue){CUE_AFTER, FFMAX(failed_us, runner->asked_us) + AV_TIME_BASE};
    runner->is_cueing = false;
    return cue->position_us < runner->info->duration_us;
}

// The least of a few, so that a compile does not count.
static int64_t cost_us(const Runner *runner)
{
    return FFMIN3(runner->costs_us[0], runner->costs_us[1], runner->costs_us[2]);
}

bool runner_is_quick(const Runner *runner, int count)
{
    return (runner->past + runner->future + count) * cost_us(runner) <
           frame_period_us(runner->info) / 2;
}

static bool is_too_late(Runner *runner, const Take *take, ClockReading clock)
{
    const int64_t ready_us = clock.time_us + (runner->future + 1) * cost_us(runner);
    const int64_t now_us = av_gettime_relative();
    const bool is_late =
        clock.is_running && !runner->is_cueing && !runner->info->is_live &&
        take->time_us + runner->drift_us + frame_period_us(runner->info) / 2 < ready_us;
    if (is_late && !runner->skipping_since_us)
        runner->skipping_since_us = now_us;
    if (is_late && now_us - runner->skipping_since_us < FFMAX(SKIPPING_US, cost_us(runner)))
        return true;
    runner->skipping_since_us = 0;
    return false;
}

static int check_engine(Runner *runner, int status, int64_t start_us)
{
    runner->costs_us[0] += av_gettime_relative() - start_us;
    runner->has_failed = status < 0 && status != AVERROR(EAGAIN) && status != AVERROR_EOF;
    return status;
}

static int send_take(Runner *runner, AVBufferRef *take)
{
    AVFrame *frame = av_frame_clone(take_in(take)->frame);
    int status = 0;
    if (!frame || av_buffer_replace(&frame->opaque_ref, take) < 0 ||
        av_buffer_replace(&runner->last_sent, take) < 0) {
        status = tell_no_memory(runner->history.observer);
    } else {
        memmove(runner->costs_us + 1, runner->costs_us, sizeof runner->costs_us - sizeof(int64_t));
        runner->costs_us[0] = 0;
        runner->sent++;
        const int64_t start_us = take_in(take)->sent_us = av_gettime_relative();
        status = check_engine(runner, burnish_engine_send(runner->engine, frame), start_us);
    }
    av_frame_free(&frame);
    return status;
}

static int feed(Runner *runner, ClockReading clock)
{
    measure_reach(runner);
    int status = runner->next == runner->stop ? AVERROR_EOF : 0;
    if (status >= 0 && runner->next == runner->history.end)
        status = history_read(&runner->history);
    if (status == AVERROR_EOF)
        return check_engine(runner, burnish_engine_send(runner->engine, NULL),
                            av_gettime_relative());
    if (status < 0)
        return status;
    AVBufferRef *take = history_at(&runner->history, runner->next++);
    if (!is_too_late(runner, take_in(take), clock))
        return send_take(runner, take);
    runner->skipped++;
    return 0;
}

static int64_t duration_us(const Runner *runner, const AVFrame *result)
{
#if LIBAVUTIL_VERSION_MAJOR >= 58
    const int64_t ticks = result->duration;
#else
    const int64_t ticks = result->pkt_duration;
#endif
    return ticks > 0 ? av_rescale_q(ticks, result->time_base, AV_TIME_BASE_Q)
                     : frame_period_us(runner->info);
}

// A take's further results, such as its second field, lie after it by their own times.
static int place(Runner *runner, Shot *shot)
{
    AVFrame *result = shot->result;
    if (!result->opaque_ref && av_buffer_replace(&result->opaque_ref, runner->last_sent) < 0)
        return tell_no_memory(runner->history.observer);
    const Take *take = shot_take(shot);
    shot->time_us = result->pts == AV_NOPTS_VALUE
                        ? take->time_us
                        : av_rescale_q(result->pts, result->time_base, AV_TIME_BASE_Q);
    if (take->time_us != runner->last_take_us)
        runner->last_take_result_us = shot->time_us;
    runner->last_take_us = take->time_us;
    shot->position_us = take->time_us + shot->time_us - runner->last_take_result_us;
    shot->duration_us = duration_us(runner, result);
    shot->latency_us = av_gettime_relative() - take->sent_us;
    shot->serial = ++runner->results;
    return 0;
}

static int give(Runner *runner, Shot *source, Shot *shot)
{
    shot_move(shot, source);
    const int64_t moved_us = shot->position_us - shot->time_us;
    if (runner->is_cueing && runner->cue.kind != CUE_REDO)
        runner->shift_us = llabs(moved_us) > SAME_TIME_US ? moved_us : 0;
    shot->time_us += runner->shift_us;
    runner->drift_us = shot->time_us - shot->position_us;
    shot->is_first = runner->is_cueing;
    runner->is_cueing = false;
    return 0;
}

static int choose(Runner *runner, Shot *result, Shot *shot)
{
    if (runner->is_cueing && result->position_us < runner->cue.position_us) {
        shot_move(&runner->candidate, result);
        return 0;
    }
    if (runner->candidate.result && result->position_us > runner->cue.position_us) {
        shot_move(&runner->following, result);
        return give(runner, &runner->candidate, shot);
    }
    shot_free(&runner->candidate);
    return give(runner, result, shot);
}

int runner_advance(Runner *runner, ClockReading clock, Shot *shot)
{
    if (runner->following.result)
        return give(runner, &runner->following, shot);
    Shot result = {.result = av_frame_alloc()};
    const int64_t start_us = av_gettime_relative();
    int status = 0;
    if (!result.result) {
        status = tell_no_memory(runner->history.observer);
    } else if (runner->is_locating) {
        status = locate(runner);
    } else {
        status = check_engine(runner, burnish_engine_receive(runner->engine, result.result, true),
                              start_us);
        if (status == AVERROR(EAGAIN))
            status = feed(runner, clock);
        else if (status == AVERROR_EOF && runner->candidate.result)
            status = give(runner, &runner->candidate, shot);
        else if (status >= 0 && (status = place(runner, &result)) >= 0)
            status = choose(runner, &result, shot);
    }
    shot_free(&result);
    runner->is_cueing &= status != AVERROR_EOF;
    return status;
}
