// Lays out a session's window, and draws its parts in order.
#include "session.h"

#include "framing.h"
#include "help.h"
#include "overlays.h"
#include "tiles.h"

#include <string.h>

static void set_title(Session *session)
{
    const Stream *stream = grid_selection(&session->grid);
    const BurnishInputInfo *info = stream->transport.info;
    char title[sizeof session->title];
    snprintf(title, sizeof title, "%s - Burnish",
             info->is_album ? stream_picture_name(stream) : info->name);
    if (strcmp(title, session->title) != 0)
        SDL_SetWindowTitle(session->canvas.window, title);
    memcpy(session->title, title, sizeof title);
}

// A view of the stream's shot, whose original lines up with it and is kept in `original`.
static Shot framed_shot(const Session *session, const Stream *stream, AVFrame *original)
{
    Shot shot = stream->transport.shot;
    if (shot.original) {
        *original = framed_original(&shot, &session->panel.rows);
        shot.original = original;
    }
    return shot;
}

static void draw_picture(Session *session, Stream *stream, SDL_Rect area)
{
    AVFrame original;
    const Shot shot = framed_shot(session, stream, &original);
    viewport_draw(&stream->viewport, &session->canvas, area, &shot,
                  session->holds_original ? VIEW_ORIGINAL : session->view,
                  stream->transport.is_paused);
}

static void draw_tile(Session *session, Stream *stream, SDL_Rect tile)
{
    const Grid *grid = &session->grid;
    const bool is_selected = stream == grid_selection(grid);
    const bool is_heard = is_selected && stream_is_running(stream) &&
                          stream->transport.speaker.reader && !grid->wishes.is_muted;
    const SDL_Rect area = tile_draw_surround(&session->canvas, tile, stream,
                                             is_selected && !grid->is_enlarged, is_heard);
    draw_picture(session, stream, area);
    draw_notice(&session->canvas, area, &stream->notice);
}

static void draw_tiles(Session *session, SDL_Rect area)
{
    const Grid *grid = &session->grid;
    const Tiles tiles = tiles_arrange(grid->count, session->tile_picture, area);
    for (int i = 0; i < grid->count; i++)
        draw_tile(session, &grid->streams[i], tile_at(tiles, i));
}

static void draw_cards(Session *session, const Stream *stream, SDL_Rect area)
{
    Canvas *canvas = &session->canvas;
    AVFrame original;
    const Shot shot = framed_shot(session, stream, &original);
    if (shot.result && session->shows_histogram)
        draw_histogram(canvas, area,
                       session->holds_original && shot.original ? shot.original : shot.result);
    if (shot.result && session->shows_figures)
        draw_figures(canvas, area, &stream->meter.figures, shot_take(&shot)->frame);
    if (session->grid.count == 1)
        area.h -= draw_notice(canvas, area, &stream->notice);
    draw_notice(canvas, area, &session->notice);
}

void session_draw(Session *session)
{
    Canvas *canvas = &session->canvas;
    Stream *selection = grid_selection(&session->grid);
    set_title(session);
    canvas_begin(canvas);
    const int bar = session->hides_controls ? 0 : BAR_HEIGHT;
    const int panel = session->hides_controls || !session->has_chain ? 0 : PANEL_WIDTH;
    const SDL_Rect area = {0, 0, canvas->width - panel, canvas->height - bar};
    if (session->grid.count == 1)
        draw_picture(session, selection, area);
    else if (session->grid.is_enlarged)
        draw_tile(session, selection, area);
    else
        draw_tiles(session, area);
    draw_cards(session, selection, area);
    if (panel)
        panel_draw(&session->panel, canvas, (SDL_Rect){area.w, 0, panel, area.h});
    if (bar)
        session_draw_bar(session, (SDL_Rect){0, area.h, canvas->width, bar});
    if (session->shows_help)
        draw_help(canvas);
    SDL_RenderPresent(canvas->renderer);
    session->needs_drawing = false;
}
