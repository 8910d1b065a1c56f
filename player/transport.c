#include "transport.h"

#include <libavutil/time.h>

enum {
    MOST_STEPS = 8,       // that a held key may run ahead
    HOPELESS_US = 500000, // shots this late, and no better than the last, make the clock wait
    RESTING_US = 1000000, // into a pause, the sound device is closed
    LISTENING_US = 5000,  // between looks for the sound's end
};

void transport_init(Transport *transport, const BurnishInputInfo *unopened, Journal *journal)
{
    *transport =
        (Transport){.info = unopened,
                    .journal = journal,
                    .clock = {.lock = PTHREAD_MUTEX_INITIALIZER},
                    .speaker = {.clock = &transport->clock, .observer = &journal->observer}};
}

bool transport_can_play(const Transport *transport)
{
    return !transport->info->is_still && !transport->info->is_album;
}

int64_t transport_position_us(const Transport *transport)
{
    const int64_t time_us = transport->awaited ? transport->target_us : transport->shot.position_us;
    return FFMAX(time_us - transport->info->start_us, 0);
}

static void set_clock(Transport *transport, int64_t time_us)
{
    const bool runs = !transport->is_paused && !transport->is_scrubbing && !transport->awaited &&
                      transport->shot.result;
    if (runs && transport->wishes.is_heard)
        speaker_open(&transport->speaker);
    clock_set(&transport->clock, time_us, runs);
}

static void cue(Transport *transport, CueKind kind, int64_t time_us)
{
    clock_set(&transport->clock, transport->shot.time_us, false);
    transport->awaited = projector_cue(transport->projector, (Cue){kind, time_us});
    transport->target_us = time_us;
    transport->is_at_end = false;
    transport->has_gone_back = kind == CUE_BEFORE;
    transport->speaker.has_jumped = true;
}

void transport_seek(Transport *transport, int64_t position_us, bool is_scrubbing)
{
    const BurnishInputInfo *info = transport->info;
    if (!info->is_seekable && !info->is_still)
        journal_show(transport->journal, TONE_PLAIN, false,
                     "This input can only be played straight on");
    if (!info->is_seekable || info->is_still)
        return;
    position_us =
        av_clip64(position_us, 0, info->duration_us ? info->duration_us - 1 : INT64_MAX / 2);
    CueKind kind = is_scrubbing ? CUE_SCRUB : CUE_SEEK;
    if (info->is_album) {
        position_us -= position_us % AV_TIME_BASE;
        kind = position_us > transport_position_us(transport) ? CUE_AFTER : CUE_SEEK;
    }
    transport->steps = 0;
    transport->is_scrubbing = is_scrubbing;
    cue(transport, kind, info->start_us + position_us);
}

static void pause_now(Transport *transport)
{
    transport->is_paused = true;
    transport->paused_at_us = av_gettime_relative();
    set_clock(transport, clock_read(&transport->clock).time_us);
}

static void resume(Transport *transport)
{
    const BurnishInputInfo *info = transport->info;
    transport->is_paused = false;
    transport->steps = 0;
    if (info->is_live)
        cue(transport, CUE_NEWEST, transport->shot.position_us);
    else if (transport->has_gone_back && info->has_sound && info->is_seekable)
        transport_seek(transport, transport_position_us(transport), false);
    else
        set_clock(transport, clock_read(&transport->clock).time_us);
}

void transport_step(Transport *transport, int direction)
{
    if (transport->info->is_album) {
        transport_seek(transport,
                       transport_position_us(transport) + (int64_t)direction * AV_TIME_BASE, false);
        return;
    }
    pause_now(transport);
    transport->steps = av_clip(transport->steps + direction, -MOST_STEPS, MOST_STEPS);
}

static bool take(Transport *transport, int64_t time_us)
{
    Shot *shot = &transport->shot;
    const bool is_opening = !shot->result;
    if (!projector_take(transport->projector, time_us, shot))
        return false;
    const bool was_awaited = transport->awaited && shot->request == transport->awaited;
    transport->awaited = was_awaited ? 0 : transport->awaited;
    if (was_awaited || is_opening || transport->is_paused || transport->info->is_live)
        set_clock(transport, shot->time_us);
    return true;
}

static bool play_on(Transport *transport, int64_t now_us)
{
    int taken = 0;
    while (take(transport, transport->info->is_live ? INT64_MAX : now_us))
        taken++;
    if (!taken)
        return false;
    transport->dropped += taken - 1;
    const int64_t lateness_us = now_us - transport->shot.time_us;
    if (transport->lateness_us > HOPELESS_US && lateness_us >= transport->lateness_us) {
        set_clock(transport, transport->shot.time_us);
        transport->slowed_at_us = av_gettime_relative();
    }
    transport->lateness_us = lateness_us;
    return true;
}

static bool step_on(Transport *transport)
{
    if (take(transport, INT64_MIN))
        return true;
    if (transport->awaited || !transport->shot.result)
        return false;
    if (transport->steps < 0) {
        transport->steps++;
        cue(transport, CUE_BEFORE, transport->shot.position_us);
    } else if (transport->steps > 0 && take(transport, INT64_MAX)) {
        transport->steps -= !transport->shot.is_first;
        return true;
    } else if (transport->state.has_ended) {
        transport->steps = 0;
    }
    return false;
}

// The last frame stays for as long as the sound goes on.
static int64_t time_left_us(const Transport *transport, ClockReading now)
{
    const int64_t left_us = transport->shot.time_us + transport->shot.duration_us - now.time_us;
    return left_us <= 0 && transport->speaker.has_more ? LISTENING_US : left_us;
}

static bool meet_end(Transport *transport)
{
    const ClockReading now = clock_read(&transport->clock);
    const bool has_no_shot = transport->awaited; // the chain gives nothing from there on
    transport->awaited = 0;
    if (transport->is_paused || transport->is_scrubbing ||
        (!has_no_shot && time_left_us(transport, now) > 0))
        return has_no_shot;
    if (transport->wishes.loops && transport->info->is_seekable && !has_no_shot) {
        transport_seek(transport, 0, false);
    } else {
        pause_now(transport);
        transport->is_at_end = true;
    }
    return true;
}

static void take_state(Transport *transport)
{
    const bool was_open = transport->state.reader;
    transport->state = projector_state(transport->projector);
    BurnishReader *reader = transport->state.reader;
    if (was_open || !reader)
        return;
    transport->info = burnish_reader_info(reader);
    transport->speaker.reader = transport->info->has_sound ? reader : NULL;
}

static void follow(Transport *transport, const Wishes *wishes)
{
    transport->wishes = *wishes;
    const bool pauses = wishes->is_paused || transport->is_at_end || !transport_can_play(transport);
    if (pauses && !transport->is_paused)
        pause_now(transport);
    else if (!pauses && transport->is_paused)
        resume(transport);
    projector_set_mode(transport->projector, transport->is_paused, wishes->needs_originals);
}

static void tend_speaker(Transport *transport)
{
    Speaker *speaker = &transport->speaker;
    speaker->is_muted = transport->wishes.is_muted;
    if (!transport->wishes.is_heard) {
        speaker_close(speaker);
        speaker_skip(speaker);
    } else if (clock_read(&transport->clock).is_running) {
        speaker_open(speaker);
    } else if (transport->is_paused &&
               av_gettime_relative() > transport->paused_at_us + RESTING_US) {
        speaker_close(speaker);
    }
}

bool transport_update(Transport *transport, const Wishes *wishes)
{
    if (!wishes || !transport->state.reader) {
        take_state(transport);
        return false;
    }
    follow(transport, wishes);
    const ClockReading now = clock_read(&transport->clock);
    bool is_new = now.is_running ? play_on(transport, now.time_us) : step_on(transport);
    transport->shown += is_new;
    is_new |= projector_take_original(transport->projector, &transport->shot);
    take_state(transport);
    if (transport->state.has_ended && transport->shot.result)
        is_new |= meet_end(transport);
    tend_speaker(transport);
    return is_new;
}

int64_t transport_idle_us(Transport *transport)
{
    const ProjectorState *state = &transport->state;
    const ClockReading now = clock_read(&transport->clock);
    const bool has_next = state->next_due_us != INT64_MAX;
    if (state->next_due_us == INT64_MIN ||
        (!transport->awaited && (transport->steps < 0 || (transport->steps && has_next))))
        return transport->shot.result || has_next ? 0 : INT64_MAX;
    if (!now.is_running || (!has_next && !state->has_ended))
        return INT64_MAX;
    if (has_next && transport->info->is_live)
        return 0;
    return has_next ? state->next_due_us - now.time_us : time_left_us(transport, now);
}
