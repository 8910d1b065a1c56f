#include "player.h"

#include "session.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <libavutil/time.h>
#include <string.h>

enum {
    TALLY_US = 500000,    // between updates of the figures
    PATIENCE_US = 400000, // before it says that it is at work
    SLOW_TALLIES = 2,     // with drops, before it says so; one may be a compile
};

static void tally(Session *session, int64_t now_us)
{
    const Transport *transport = &session->transport;
    const ProjectorState *state = &transport->state;
    const Tally last = session->tally;
    const Tally now = session->tally = (Tally){now_us,
                                               transport->shown,
                                               state->read,
                                               state->filtered,
                                               transport->dropped + state->dropped,
                                               state->lost};
    Figures *figures = &session->figures;
    const double fps = transport->is_paused ? 0
                                            : (double)(now.shown - last.shown) * 1e6 /
                                                  (double)(now_us - last.time_us);
    session->needs_drawing |=
        session->shows_figures && (fps != figures->fps || session->latency_count);
    // Half a second holds few frames, so each count is blended with the last.
    figures->fps = fps > 0 && figures->fps > 0 ? (fps + figures->fps) / 2 : fps;
    figures->dropped = now.dropped;
    if (session->latency_count) {
        figures->latency_ms =
            (double)session->latency_sum_us / 1e3 / (double)session->latency_count;
        figures->stages = journal_take_times(&session->journal, now.read - last.read,
                                             now.filtered - last.filtered);
    }
    session->latency_sum_us = session->latency_count = 0;
    const bool is_slow =
        now.dropped - now.lost > last.dropped - last.lost || transport->slowed_at_us > last.time_us;
    if (now.shown > last.shown || transport->is_paused)
        session->slow_tallies = is_slow && !transport->is_paused ? session->slow_tallies + 1 : 0;
    if (session->slow_tallies >= SLOW_TALLIES && !session->has_warned_of_speed) {
        tell(&session->journal.outer, BURNISH_WARNING,
             "too slow for real time, so frames are dropped; `i` shows each stage's "
             "time, and converting a file drops none");
        session->has_warned_of_speed = true;
    }
}

static Notice choose_notice(Session *session, int64_t now_us)
{
    const ProjectorState *state = &session->transport.state;
    Notice notice = journal_notice(&session->journal);
    if (state->is_waiting) {
        notice.tone = TONE_WARNING;
        snprintf(notice.text, sizeof notice.text, "Waiting for %s to return…",
                 session->transport.info->name);
    } else if (!*notice.text && state->busy_since_us &&
               now_us > state->busy_since_us + PATIENCE_US) {
        av_strlcpy(notice.text, "Working…", sizeof notice.text);
    } else if (!*notice.text && session->slow_tallies >= SLOW_TALLIES) {
        notice.tone = TONE_WARNING;
        av_strlcpy(notice.text, "Too slow for real time: dropping frames", sizeof notice.text);
    }
    return notice;
}

static void note_latency(Session *session)
{
    const Transport *transport = &session->transport;
    const int64_t arrival_us = shot_take(&transport->shot)->arrival_us;
    session->latency_sum_us += arrival_us && !transport->shot.is_first
                                   ? av_gettime_relative() - arrival_us
                                   : transport->shot.latency_us;
    session->latency_count++;
}

static int open_window(Session *session)
{
    const ProjectorState *state = &session->transport.state;
    const SDL_Point extra = {session->panel.rows.count ? PANEL_WIDTH : 0, BAR_HEIGHT};
    session->needs_drawing = true;
    session->tally.time_us = av_gettime_relative();
    return canvas_open(&session->canvas, (SDL_Point){state->width, state->height}, extra,
                       &session->journal.observer);
}

static void show(Session *session, bool has_new_shot)
{
    const int64_t now_us = av_gettime_relative();
    if (now_us >= session->tally.time_us + TALLY_US)
        tally(session, now_us);
    const Notice notice = choose_notice(session, now_us);
    session->needs_drawing |= strcmp(notice.text, session->notice.text) != 0;
    session->notice = notice;
    if (session->needs_drawing)
        session_draw(session);
    if (has_new_shot)
        note_latency(session);
}

static int update(Session *session)
{
    Transport *transport = &session->transport;
    const int64_t shown = transport->shown;
    projector_set_mode(transport->projector, transport->is_paused,
                       session->holds_original || session->view != VIEW_RESULT);
    // The window opens before the first shot is taken, as that starts the clock.
    if (session->canvas.window)
        session->needs_drawing |= transport_update(transport);
    else
        transport->state = projector_state(transport->projector);
    session->needs_drawing |= panel_update(&session->panel);
    const ProjectorState *state = &transport->state;
    if (state->failure)
        return state->failure;
    if (state->has_ended && !transport->shot.result) {
        tell(&session->journal.observer, BURNISH_ERROR, "%s gives no frame to show",
             transport->info->name);
        return AVERROR(EINVAL);
    }
    if (!session->canvas.window)
        return state->width ? open_window(session) : 0;
    session->quits |= transport->is_at_end && !session->is_touched && transport->shot.serial > 1;
    show(session, transport->shown != shown);
    return 0;
}

static int run(Session *session, const BurnishInputParams *input)
{
    Transport *transport = &session->transport;
    while (!session->quits) {
        if (input->cancelled && input->cancelled(input->opaque))
            return transport->info->is_live && transport->shown ? 0 : AVERROR_EXIT;
        const int status = update(session);
        if (status < 0)
            return status;
        const int64_t idle_us =
            session->needs_drawing && session->canvas.window ? 0 : transport_idle_us(transport);
        bell_wait(&session->bell, idle_us);
        for (SDL_Event event; SDL_PollEvent(&event);)
            if (session->canvas.window)
                session_handle(session, &event);
    }
    return 0;
}

static int play(Session *session, BurnishReader *reader, const PlayerParams *params,
                PlayerOutcome *outcome)
{
    const BurnishInputInfo *info = burnish_reader_info(reader);
    Journal *journal = &session->journal;
    Transport *transport = &session->transport;
    *transport = (Transport){
        .info = info,
        .journal = journal,
        .clock = {.lock = PTHREAD_MUTEX_INITIALIZER},
        .speaker = {.reader = info->has_sound ? reader : NULL,
                    .clock = &transport->clock,
                    .observer = &journal->observer},
        .loops = params->loops,
    };
    transport->is_paused = params->starts_paused || !transport_can_play(transport);
    session->snapshot.journal = journal;
    int status = canvas_start(&journal->observer);
    if (status >= 0)
        status = projector_open(&transport->projector, reader, &params->engine, &transport->clock,
                                journal, &session->bell);
    session->panel = (Panel){transport->projector, .selected = -1};
    if (status >= 0)
        status = run(session, &params->input);

    // A compile may still have to finish.
    if (session->canvas.window)
        SDL_HideWindow(session->canvas.window);
    speaker_close(&transport->speaker);
    projector_close(&transport->projector, &outcome->chain);
    if (!transport->shown)
        av_freep(&outcome->chain);
    stem_of(info->name, outcome->stem, sizeof outcome->stem);
    outcome->is_still = info->is_still;
    outcome->is_album = info->is_album;
    outcome->is_live = info->is_live;
    snapshot_finish(&session->snapshot);
    shot_free(&transport->shot);
    viewport_uninit(&session->viewport);
    av_free(session->panel.rows.items);
    canvas_close(&session->canvas);
    return status;
}

int player_run(const PlayerParams *params, PlayerOutcome *outcome)
{
    *outcome = (PlayerOutcome){0};
    Session *session = av_mallocz(sizeof *session);
    if (!session)
        return tell_no_memory(&params->engine.observer);
    bell_init(&session->bell);
    journal_init(&session->journal, &params->engine.observer);
    const BurnishEngineParams decoding = {.device = params->engine.device,
                                          .observer = session->journal.observer};
    BurnishReader *reader = NULL;
    int status = burnish_reader_open(&reader, &params->input, &decoding);
    if (status >= 0)
        status = play(session, reader, params, outcome);
    burnish_reader_close(&reader);
    av_free(session);
    return status;
}
