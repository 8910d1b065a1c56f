// Lays out a session's window, and draws the bar along its foot.
#include "session.h"

#include "framing.h"

#include <libavutil/avstring.h>
#include <string.h>

enum {
    MARGIN = 14,
    READOUT_ZOOM = 4, // from here on, the bar tells the pixel under the pointer
};

typedef struct Button {
    const char *label;
    Action action;
    bool is_on, is_offered;
} Button;

static void draw_timeline(Session *session, SDL_Rect bar)
{
    Canvas *canvas = &session->canvas;
    const BurnishInputInfo *info = session->transport.info;
    if (info->duration_us <= 0 || info->is_still)
        return;
    const SDL_Rect track = {bar.x + MARGIN, bar.y + 10, bar.w - 2 * MARGIN, 4};
    const int64_t last_us = FFMAX(info->duration_us - frame_period_us(info), 1);
    const int done = (int)av_rescale(FFMIN(transport_position_us(&session->transport), last_us),
                                     track.w, last_us);
    const bool is_hovered =
        info->is_seekable && canvas_spot(canvas, SPOT_TIMELINE, 0,
                                         (SDL_Rect){track.x - GRIP, bar.y, track.w + 2 * GRIP, 22});
    canvas_round(canvas, track, 2, INK_TRACK);
    canvas_round(canvas, (SDL_Rect){track.x, track.y, done, track.h}, 2, INK_ACCENT);
    if (info->is_seekable)
        canvas_disc(canvas, track.x + done, track.y + 2, GRIP - !is_hovered, INK_TEXT);
}

// Returns where it ends.
static int draw_position(Session *session, int x, int y)
{
    Canvas *canvas = &session->canvas;
    const Transport *transport = &session->transport;
    const BurnishInputInfo *info = transport->info;
    const int64_t position_us = transport_position_us(transport);
    const Style bright = {.ink = INK_TEXT};
    const Style dim = {.ink = INK_DIM, .width = 240};
    if (!transport_can_play(transport)) {
        const char *picture = transport->shot.result ? shot_take(&transport->shot)->picture : NULL;
        if (info->is_album)
            x += 10 + canvas_text(canvas, x, y, bright, "%d of %d",
                                  (int)(position_us / AV_TIME_BASE) + 1, info->picture_count)
                          .x;
        return x +
               canvas_text(canvas, x, y, dim, "%s", av_basename(picture ? picture : info->name)).x;
    }
    const Ink ink =
        canvas_spot(canvas, SPOT_BUTTON, ACTION_PAUSE, (SDL_Rect){x - 8, y - 12, 28, 26})
            ? INK_ACCENT
            : INK_TEXT;
    if (transport->is_paused)
        canvas_arrow(canvas, x + 5, y, 7, ink);
    for (int bar = 0; bar < 2 && !transport->is_paused; bar++)
        canvas_round(canvas, (SDL_Rect){x + 7 * bar, y - 6, 4, 12}, 1, ink);
    x += 26;
    if (info->is_live) {
        const bool is_on = !transport->is_paused && !transport->state.is_waiting;
        canvas_disc(canvas, x + 4, y, 4, is_on ? INK_ALARM : INK_FAINT);
        return x + 14 + canvas_text(canvas, x + 14, y, is_on ? bright : dim, "Live").x;
    }
    char time[32];
    format_time(time, sizeof time, position_us, info->duration_us);
    x += canvas_text(canvas, x, y, bright, "%s", time).x;
    format_time(time, sizeof time, info->duration_us, info->duration_us);
    return info->duration_us ? x + canvas_text(canvas, x, y, dim, " / %s", time).x : x;
}

// From the right, for as long as they fit. Returns where they begin.
static int draw_buttons(Session *session, int left, int right, int y)
{
    Canvas *canvas = &session->canvas;
    const Transport *transport = &session->transport;
    const Button buttons[] = {
        {"?", ACTION_HELP, session->shows_help, true},
        {"Info", ACTION_FIGURES, session->shows_figures, true},
        {"Histogram", ACTION_HISTOGRAM, session->shows_histogram, true},
        {"Difference", ACTION_DIFFERENCE, session->view == VIEW_DIFFERENCE,
         session->panel.rows.count},
        {"Split", ACTION_SPLIT, session->view == VIEW_SPLIT, session->panel.rows.count},
        {"Loop", ACTION_LOOP, transport->loops,
         transport_can_play(transport) && transport->info->is_seekable},
        {"Mute", ACTION_MUTE, transport->speaker.is_muted, transport->speaker.reader},
    };
    for (const Button *button = buttons; button < buttons + FF_ARRAY_ELEMS(buttons); button++) {
        Style style = {.align = ALIGN_CENTRE};
        const int width = canvas_measure(canvas, style, button->label).x + 18;
        const SDL_Rect area = {right - width, y - 11, width, 22};
        if (!button->is_offered || area.x < left)
            continue;
        const bool is_hovered = canvas_spot(canvas, SPOT_BUTTON, (int)button->action, area);
        if (button->is_on || is_hovered)
            canvas_round(canvas, area, 6, button->is_on ? (INK_ACCENT & 0x30ffffffU) : INK_RAISED);
        style.ink = is_hovered ? INK_TEXT : INK_DIM;
        style.ink = button->is_on ? INK_ACCENT : style.ink;
        canvas_text(canvas, area.x + width / 2, y, style, "%s", button->label);
        right = area.x - 3;
    }
    return right;
}

static void draw_zoom(Session *session, const AVFrame *picture, int left, int right, int y)
{
    const Viewport *viewport = &session->viewport;
    char text[96];
    SDL_Point at;
    snprintf(text, sizeof text, "%.0f%%", 100 * viewport->scale);
    if (viewport->scale >= READOUT_ZOOM &&
        viewport_pixel(viewport, picture, session->canvas.pointer, &at)) {
        const uint8_t *bgr = pixel_at(picture, at.x, at.y);
        av_strlcatf(text, sizeof text, "    %d, %d    RGB %d %d %d", at.x, at.y, bgr[2], bgr[1],
                    bgr[0]);
    }
    if (right > left)
        canvas_text(&session->canvas, left, y, (Style){INK_FAINT, .width = right - left}, "%s",
                    text);
}

static void draw_bar(Session *session, SDL_Rect bar)
{
    Canvas *canvas = &session->canvas;
    const BurnishInputInfo *info = session->transport.info;
    const int y = bar.y + (info->duration_us > 0 && !info->is_still ? 34 : bar.h / 2);
    canvas_fill(canvas, bar, INK_SURFACE);
    canvas_fill(canvas, (SDL_Rect){bar.x, bar.y, bar.w, 1}, INK_RAISED);
    canvas_spot(canvas, SPOT_NONE, 0, bar);
    draw_timeline(session, bar);
    const int left = draw_position(session, bar.x + MARGIN, y) + MARGIN;
    const int right = draw_buttons(session, left, bar.x + bar.w - 8, y);
    if (session->transport.shot.result)
        draw_zoom(session, session->transport.shot.result, left + 4, right, y);
}

static void set_title(Session *session)
{
    const Shot *shot = &session->transport.shot;
    const BurnishInputInfo *info = session->transport.info;
    const char *picture = shot->result && info->is_album ? shot_take(shot)->picture : NULL;
    char title[sizeof session->title];
    snprintf(title, sizeof title, "%s - Burnish", picture ? picture : info->name);
    if (strcmp(title, session->title) != 0)
        SDL_SetWindowTitle(session->canvas.window, title);
    memcpy(session->title, title, sizeof title);
}

void session_draw(Session *session)
{
    Canvas *canvas = &session->canvas;
    const Transport *transport = &session->transport;
    Shot framed = transport->shot;
    const Shot *shot = &framed;
    AVFrame original;
    if (shot->original) {
        original = framed_original(shot, &session->panel.rows);
        framed.original = &original;
    }
    set_title(session);
    canvas_begin(canvas);
    const int bar = session->hides_controls ? 0 : BAR_HEIGHT;
    const int panel = session->hides_controls || !session->panel.rows.count ? 0 : PANEL_WIDTH;
    const SDL_Rect area = {0, 0, canvas->width - panel, canvas->height - bar};
    viewport_draw(&session->viewport, canvas, area, shot,
                  session->holds_original ? VIEW_ORIGINAL : session->view, transport->is_paused);
    if (shot->result && session->shows_histogram)
        draw_histogram(canvas, area,
                       session->holds_original && shot->original ? shot->original : shot->result);
    if (shot->result && session->shows_figures)
        draw_figures(canvas, area, &session->figures, shot_take(shot)->frame);
    if (*session->notice.text)
        draw_notice(canvas, area, session->notice.tone, session->notice.text);
    if (panel)
        panel_draw(&session->panel, canvas, (SDL_Rect){area.w, 0, panel, area.h});
    if (bar)
        draw_bar(session, (SDL_Rect){0, area.h, canvas->width, bar});
    if (session->shows_help)
        draw_help(canvas);
    SDL_RenderPresent(canvas->renderer);
    session->needs_drawing = false;
}
