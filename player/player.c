#include "player.h"

#include "window.h"

#include <libavutil/avstring.h>
#include <libavutil/time.h>

enum {
    POLL_US = 4000,   // between looks for a frame that is not ready
    LOOK_US = 50000,  // the longest sleep, so that Ctrl-C is noticed
    LATE_US = 200000, // a frame this late restarts the clock, where catching up would race
};

typedef struct Player {
    const BurnishInputParams *input;
    const BurnishObserver *observer;
    BurnishReader *reader;
    Window window;
    AVFrame *frame;
    bool has_frame, ended, paused, quit, warned_of_delay;
    int64_t shown;
    int64_t clock_origin_us; // a frame is due at this plus its time
    int64_t paused_at_us;
    int64_t last_time_us, last_step_us;
} Player;

static void say(const Player *player, BurnishLevel level, const char *text)
{
    if (player->observer->message)
        player->observer->message(player->observer->opaque, level, text);
}

static int window_failed(const Player *player)
{
    char text[512];
    snprintf(text, sizeof text, "cannot show a window: %s; `burnish convert` needs none",
             SDL_GetError());
    say(player, BURNISH_ERROR, text);
    return AVERROR_EXTERNAL;
}

static void toggle_pause(Player *player)
{
    const int64_t now = av_gettime_relative();
    if (player->paused)
        player->clock_origin_us += now - player->paused_at_us;
    player->paused_at_us = now;
    player->paused = !player->paused;
}

static int handle_events(Player *player, int64_t wait_us)
{
    SDL_Event event;
    int timeout_ms = (int)((av_clip64(wait_us, 0, LOOK_US) + 999) / 1000);
    for (; SDL_WaitEventTimeout(&event, timeout_ms); timeout_ms = 0) {
        const SDL_Keycode key = event.type == SDL_KEYDOWN ? event.key.keysym.sym : SDLK_UNKNOWN;
        if (event.type == SDL_QUIT || key == SDLK_q || key == SDLK_ESCAPE)
            player->quit = true;
        else if (key == SDLK_SPACE)
            toggle_pause(player);
        else if (event.type == SDL_WINDOWEVENT && !window_redraw(&player->window))
            return window_failed(player);
    }
    const BurnishInputParams *input = player->input;
    return input->cancelled && input->cancelled(input->opaque) ? AVERROR_EXIT : 0;
}

// Shows the waiting frame if it is due. `*wait_us` is how long nothing needs doing.
static int show_when_due(Player *player, int64_t *wait_us)
{
    const int64_t time = av_rescale_q(player->frame->pts, player->frame->time_base, AV_TIME_BASE_Q);
    *wait_us = player->shown ? player->clock_origin_us + time - av_gettime_relative() : 0;
    if (*wait_us > 0)
        return 0;
    if (!window_show(&player->window, player->frame))
        return window_failed(player);
    const bool is_late = *wait_us < -LATE_US;
    if (is_late && !player->warned_of_delay)
        say(player, BURNISH_WARNING,
            "playback is slower than real time; `burnish bench` tells if the chain is the cause");
    player->warned_of_delay |= is_late;
    if (!player->shown || is_late)
        player->clock_origin_us = av_gettime_relative() - time;
    player->last_step_us = player->shown ? time - player->last_time_us : 0;
    player->last_time_us = time;
    player->has_frame = false;
    player->shown++;
    return 0;
}

static int advance(Player *player, int64_t *wait_us)
{
    if (!player->has_frame && !player->ended) {
        const int status = burnish_reader_read(player->reader, player->frame, false);
        player->has_frame = status >= 0;
        player->ended = status == AVERROR_EOF;
        *wait_us = POLL_US;
        if (status < 0 && !player->ended)
            return status == AVERROR(EAGAIN) ? 0 : status;
    }
    if (player->has_frame)
        return show_when_due(player, wait_us);
    if (player->shown > 1) {
        *wait_us = player->clock_origin_us + player->last_time_us + player->last_step_us -
                   av_gettime_relative();
        player->quit = *wait_us <= 0;
    }
    return 0;
}

static int start_video(const Player *player)
{
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    if (SDL_Init(SDL_INIT_VIDEO) < 0)
        return window_failed(player);
    // Without a display SDL falls back to a driver that shows nothing.
    if (!SDL_getenv("SDL_VIDEODRIVER") &&
        av_match_name(SDL_GetCurrentVideoDriver(), "offscreen,dummy")) {
        SDL_SetError("there is no display");
        return window_failed(player);
    }
    return 0;
}

int player_run(const BurnishInputParams *input, const BurnishEngineParams *engine)
{
    Player player = {.input = input,
                     .observer = &engine->observer,
                     .window = {.title = input->path},
                     .frame = av_frame_alloc()};
    BurnishEngineParams for_display = *engine;
    for_display.for_display = true;
    int status =
        player.frame ? burnish_reader_open(&player.reader, input, &for_display) : AVERROR(ENOMEM);
    if (status >= 0)
        status = start_video(&player);
    while (status >= 0 && !player.quit) {
        int64_t wait_us = LOOK_US;
        if (!player.paused)
            status = advance(&player, &wait_us);
        if (status >= 0)
            status = handle_events(&player, wait_us);
    }
    window_close(&player.window);
    SDL_Quit();
    av_frame_free(&player.frame);
    burnish_reader_close(&player.reader);
    return status;
}
