// The bar along the window's foot. Its time is the selected stream's.
#include "session.h"

#include <inttypes.h>
#include <libavutil/avstring.h>

enum {
    MARGIN = 14,
    READOUT_ZOOM = 4, // from here on, the bar tells the pixel under the pointer
};

typedef struct Button {
    const char *label;
    Action action;
    bool is_on, is_offered;
} Button;

// As 1:02:03.45, with hours only if `length_us` has them.
static void format_time(char *text, size_t size, int64_t time_us, int64_t length_us)
{
    const int64_t hundredths = (time_us + 500) / 10000;
    const int64_t minutes = hundredths / 6000;
    const double seconds = (double)(hundredths % 6000) / 100;
    if (FFMAX(time_us, length_us) >= 3600L * AV_TIME_BASE)
        snprintf(text, size, "%" PRId64 ":%02d:%05.2f", minutes / 60, (int)(minutes % 60), seconds);
    else
        snprintf(text, size, "%d:%05.2f", (int)minutes, seconds);
}

static bool has_timeline(const Stream *stream)
{
    const BurnishInputInfo *info = stream->transport.info;
    return stream_is_running(stream) && info->duration_us > 0 && !info->is_still;
}

static void draw_timeline(Canvas *canvas, const Transport *transport, SDL_Rect bar)
{
    const BurnishInputInfo *info = transport->info;
    const SDL_Rect track = {bar.x + MARGIN, bar.y + 10, bar.w - 2 * MARGIN, 4};
    const int64_t last_us = FFMAX(info->duration_us - frame_period_us(info), 1);
    const int done =
        (int)av_rescale(FFMIN(transport_position_us(transport), last_us), track.w, last_us);
    const bool is_hovered =
        info->is_seekable && canvas_spot(canvas, SPOT_TIMELINE, 0,
                                         (SDL_Rect){track.x - GRIP, bar.y, track.w + 2 * GRIP, 22});
    canvas_round(canvas, track, 2, INK_TRACK);
    canvas_round(canvas, (SDL_Rect){track.x, track.y, done, track.h}, 2, INK_ACCENT);
    if (info->is_seekable)
        canvas_disc(canvas, track.x + done, track.y + 2, GRIP - !is_hovered, INK_TEXT);
}

static void draw_pause_button(Canvas *canvas, bool is_paused, int x, int y)
{
    const Ink ink =
        canvas_spot(canvas, SPOT_BUTTON, ACTION_PAUSE, (SDL_Rect){x - 8, y - 12, 28, 26})
            ? INK_ACCENT
            : INK_TEXT;
    if (is_paused)
        canvas_arrow(canvas, x + 5, y, 7, ink);
    for (int bar = 0; bar < 2 && !is_paused; bar++)
        canvas_round(canvas, (SDL_Rect){x + 7 * bar, y - 6, 4, 12}, 1, ink);
}

// Returns where it ends.
static int draw_position(Canvas *canvas, const Stream *stream, int x, int y)
{
    const Transport *transport = &stream->transport;
    const BurnishInputInfo *info = transport->info;
    const int64_t position_us = transport_position_us(transport);
    const Style bright = {.ink = INK_TEXT};
    const Style dim = {.ink = INK_DIM, .width = 240};
    if (info->is_album)
        x += 10 + canvas_text(canvas, x, y, bright, "%d of %d",
                              (int)(position_us / AV_TIME_BASE) + 1, info->picture_count)
                      .x;
    if (!transport_can_play(transport) || !stream_is_running(stream))
        return x + canvas_text(canvas, x, y, dim, "%s", av_basename(stream_picture_name(stream))).x;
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
    const Grid *grid = &session->grid;
    bool can_loop = false;
    FOR_EACH_STREAM (stream, grid)
        can_loop |= stream_is_seekable_video(stream);
    const Button buttons[] = {
        {"?", ACTION_HELP, session->shows_help, true},
        {"Info", ACTION_FIGURES, session->shows_figures, true},
        {"Histogram", ACTION_HISTOGRAM, session->shows_histogram, true},
        {"Difference", ACTION_DIFFERENCE, session->view == VIEW_DIFFERENCE, session->has_chain},
        {"Split", ACTION_SPLIT, session->view == VIEW_SPLIT, session->has_chain},
        {"Enlarge", ACTION_ENLARGE, grid->is_enlarged, grid->count > 1},
        {"Loop", ACTION_LOOP, grid->wishes.loops, can_loop},
        {"Mute", ACTION_MUTE, grid->wishes.is_muted,
         grid_selection(grid)->transport.speaker.reader},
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

static void draw_zoom(Canvas *canvas, const Stream *stream, int left, int right, int y)
{
    const Viewport *viewport = &stream->viewport;
    const AVFrame *picture = stream->transport.shot.result;
    char text[96];
    SDL_Point at;
    snprintf(text, sizeof text, "%.0f%%", 100 * viewport->scale);
    if (viewport->scale >= READOUT_ZOOM &&
        viewport_pixel(viewport, picture, canvas->pointer, &at)) {
        const uint8_t *bgr = pixel_at(picture, at.x, at.y);
        av_strlcatf(text, sizeof text, "    %d, %d    RGB %d %d %d", at.x, at.y, bgr[2], bgr[1],
                    bgr[0]);
    }
    if (right > left)
        canvas_text(canvas, left, y, (Style){INK_FAINT, .width = right - left}, "%s", text);
}

void session_draw_bar(Session *session, SDL_Rect bar)
{
    Canvas *canvas = &session->canvas;
    const Grid *grid = &session->grid;
    const Stream *stream = grid_selection(grid);
    const int y = bar.y + (has_timeline(stream) ? 34 : bar.h / 2);
    canvas_fill(canvas, bar, INK_SURFACE);
    canvas_fill(canvas, (SDL_Rect){bar.x, bar.y, bar.w, 1}, INK_RAISED);
    canvas_spot(canvas, SPOT_NONE, 0, bar);
    if (has_timeline(stream))
        draw_timeline(canvas, &stream->transport, bar);
    int left = bar.x + MARGIN;
    if (grid_can_play(grid)) {
        draw_pause_button(canvas, grid->wishes.is_paused, left, y);
        left += 26;
    }
    left = draw_position(canvas, stream, left, y) + MARGIN;
    const int right = draw_buttons(session, left, bar.x + bar.w - 8, y);
    if (stream->transport.shot.result)
        draw_zoom(canvas, stream, left + 4, right, y);
}
