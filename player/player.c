// The main thread's loop.
#include "player.h"

#include "session.h"
#include "stem.h"
#include "tiles.h"

#include <libavutil/mem.h>
#include <libavutil/time.h>
#include <string.h>

enum {
    GATHERING_US = 500000, // that a grid's window waits to learn the size of its pictures
    GRID_DRAW_US = 15000,  // between draws, or each stream's every frame would cost one
};

// One input's window takes its size, however long that is in coming.
static bool may_open_window(const Session *session)
{
    const Grid *grid = &session->grid;
    return !grid_count(grid, STREAM_OPENING) ||
           (grid->count > 1 && av_gettime_relative() > session->started_us + GATHERING_US);
}

static int open_window(Session *session)
{
    const Grid *grid = &session->grid;
    SDL_Point *picture = &session->tile_picture;
    FOR_EACH_STREAM (stream, grid) {
        const ProjectorState *state = &stream->transport.state;
        if (state->width > picture->x)
            *picture = (SDL_Point){state->width, state->height};
    }
    if (!picture->x)
        *picture = (SDL_Point){640, 360};
    session->needs_drawing = true;
    SDL_Point extra = {session->has_chain ? PANEL_WIDTH : 0, BAR_HEIGHT};
    const SDL_Point size = tiles_natural_size(grid->count, *picture, &extra);
    return canvas_open(&session->canvas, size, extra, &session->journal.observer);
}

static void measure(Session *session)
{
    Grid *grid = &session->grid;
    FOR_EACH_STREAM (stream, grid)
        session->needs_drawing |= meter_update(&stream->meter, &stream->transport) &&
                                  session->shows_figures && stream == grid_selection(grid);
    if (!session->has_warned_of_speed && grid_count(grid, STREAM_SLOW)) {
        tell(&session->journal.outer, BURNISH_WARNING,
             "too slow for real time, so frames are dropped; `i` shows each stage's time, and "
             "converting a file drops none");
        session->has_warned_of_speed = true;
    }
}

static void show(Session *session)
{
    const int64_t now_us = av_gettime_relative();
    const Notice notice = journal_notice(&session->journal);
    session->needs_drawing |= strcmp(notice.text, session->notice.text) != 0;
    session->notice = notice;
    if (session->needs_drawing) {
        if (now_us < session->next_draw_us)
            return;
        session->next_draw_us = session->grid.count > 1 ? now_us + GRID_DRAW_US : 0;
        session_draw(session);
    }
    measure(session);
}

static int update(Session *session)
{
    Grid *grid = &session->grid;
    grid->wishes.needs_originals = session->holds_original || session->view != VIEW_RESULT;
    session->needs_drawing |= grid_update(grid, session->canvas.window);
    session->needs_drawing |= panel_update(&session->panel);
    session->quits |= grid_count(grid, STREAM_FAILED) == grid->count ||
                      (!session->is_touched && grid_is_played_out(grid));
    if (session->quits)
        return 0;
    if (!session->canvas.window)
        return may_open_window(session) ? open_window(session) : 0;
    show(session);
    return 0;
}

static int64_t idle_us(const Session *session)
{
    if (!session->canvas.window)
        return INT64_MAX;
    const int64_t grid_us = grid_idle_us(&session->grid);
    const int64_t draw_us = session->next_draw_us - av_gettime_relative();
    return session->needs_drawing ? FFMIN(draw_us, grid_us) : grid_us;
}

static int run(Session *session, const BurnishInputParams *input)
{
    while (!session->quits) {
        const int status = update(session);
        if (input->cancelled && input->cancelled(input->opaque))
            return AVERROR_EXIT;
        if (status < 0 || session->quits)
            return status;
        bell_wait(&session->bell, idle_us(session));
        for (SDL_Event event; SDL_PollEvent(&event);)
            if (session->canvas.window)
                session_handle(session, &event);
    }
    return 0;
}

static int conclude(const Session *session, int status, PlayerOutcome *outcome)
{
    const Grid *grid = &session->grid;
    const BurnishInputInfo *first = grid->streams->transport.info;
    stem_of(first->name, outcome->stem, sizeof outcome->stem);
    outcome->is_still = first->is_still;
    outcome->is_album = first->is_album;
    int failed = 0;
    FOR_EACH_STREAM (stream, grid) {
        const bool is_live = stream->transport.info->is_live;
        outcome->has_live_input |= is_live;
        // Cancelling is the normal end of a live input.
        if (status == AVERROR_EXIT && is_live && stream->transport.shown)
            status = 0;
        if (stream->failure && stream->failure != AVERROR_EXIT) {
            status = stream->failure;
            failed++;
        }
    }
    if (failed && grid->count > 1)
        tell(&session->journal.outer, BURNISH_ERROR, "%d of %d inputs failed", failed, grid->count);
    return status;
}

int player_run(const PlayerParams *params, PlayerOutcome *outcome)
{
    *outcome = (PlayerOutcome){0};
    Session *session = av_mallocz(sizeof *session);
    if (!session)
        return tell_no_memory(&params->engine.observer);
    Journal *journal = &session->journal;
    bell_init(&session->bell);
    journal_init(journal, &params->engine.observer, NULL);
    session->snapshot.journal = journal;
    session->panel = (Panel){&session->grid, .selected = -1};
    session->has_chain = params->engine.chain && *params->engine.chain;
    int status = canvas_start(&journal->observer);
    session->started_us = av_gettime_relative();
    if (status >= 0)
        status = grid_open(&session->grid, params, journal, &session->bell);
    if (status >= 0)
        status = conclude(session, run(session, params->inputs), outcome);

    // A compile may still have to finish.
    if (session->canvas.window)
        SDL_HideWindow(session->canvas.window);
    outcome->chain = grid_close(&session->grid);
    snapshot_finish(&session->snapshot);
    av_free(session->panel.rows.items);
    canvas_close(&session->canvas);
    av_free(session);
    return status;
}
