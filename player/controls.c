// What keys and the pointer do to a session.
#include "session.h"

#include "viewing.h"

enum {
    SEEK_SECONDS = 5,
    LEAP_SECONDS = 60,
    LEAP_PICTURES = 10,
    SCROLL_STEP = 48,
};

static void go_sideways(Session *session, Order order)
{
    if (panel_selection(&session->panel) && !session->hides_controls)
        panel_adjust(&session->panel, order.amount, order.is_fine);
    else
        grid_seek_by(&session->grid, order.amount * (order.is_fine ? 1 : SEEK_SECONDS),
                     order.amount);
}

static void go_back(Session *session)
{
    if (session->shows_help)
        session->shows_help = false;
    else if (panel_selection(&session->panel))
        panel_select(&session->panel, -1);
    else if (session->grid.is_enlarged)
        grid_toggle_enlarged(&session->grid);
    else if (canvas_is_full_screen(&session->canvas))
        canvas_toggle_full_screen(&session->canvas);
    else
        session->quits = true;
}

static void toggle_view(Session *session, View view)
{
    session->view = session->view == view ? VIEW_RESULT : view;
}

static void save(Session *session)
{
    const Stream *stream = grid_selection(&session->grid);
    if (stream->transport.shot.result)
        snapshot_save(&session->snapshot, stream->transport.shot.result,
                      stream_picture_name(stream));
}

static void carry_out(Session *session, Order order)
{
    Grid *grid = &session->grid;
    Panel *panel = &session->panel;
    switch (order.action) {
    case ACTION_PAUSE:
        grid_toggle_pause(grid);
        break;
    case ACTION_STEP:
        grid_step(grid, order.amount);
        break;
    case ACTION_SIDEWAYS:
        go_sideways(session, order);
        break;
    case ACTION_LEAP:
        grid_seek_by(grid, order.amount * LEAP_SECONDS, order.amount * LEAP_PICTURES);
        break;
    case ACTION_LIMIT:
        grid_seek(grid, order.amount > 0 ? INT64_MAX : 0, false);
        break;
    case ACTION_LOOP:
        grid_toggle_loop(grid);
        break;
    case ACTION_MUTE:
        grid->wishes.is_muted = !grid->wishes.is_muted;
        break;
    case ACTION_SPLIT:
        toggle_view(session, VIEW_SPLIT);
        break;
    case ACTION_DIFFERENCE:
        toggle_view(session, VIEW_DIFFERENCE);
        break;
    case ACTION_ORIGINAL:
        session->holds_original = true;
        break;
    case ACTION_HISTOGRAM:
        session->shows_histogram = !session->shows_histogram;
        break;
    case ACTION_FIGURES:
        session->shows_figures = !session->shows_figures;
        break;
    case ACTION_NEXT_TILE:
        grid_select(grid, grid->selected + order.amount);
        break;
    case ACTION_ENLARGE:
        grid_toggle_enlarged(grid);
        break;
    case ACTION_CONTROLS:
        session->hides_controls = !session->hides_controls;
        break;
    case ACTION_SELECT:
        session->hides_controls = false;
        panel_move_selection(panel, order.amount);
        break;
    case ACTION_ENTER:
        session->hides_controls = false;
        panel_enter(panel);
        break;
    case ACTION_RESET:
        panel_reset(panel);
        break;
    case ACTION_SWITCH:
        panel_switch(panel, order.amount);
        break;
    case ACTION_SAVE:
        save(session);
        break;
    case ACTION_HELP:
        session->shows_help = !session->shows_help;
        break;
    case ACTION_BACK:
        go_back(session);
        break;
    case ACTION_QUIT:
        session->quits = true;
        break;
    default:
        break;
    }
}

// Returns whether the event was for the value that is being typed.
static bool type(Panel *panel, const SDL_Event *event)
{
    if (!panel->is_typing || (event->type != SDL_TEXTINPUT && event->type != SDL_KEYDOWN))
        return false;
    const Action action = order_of(event).action;
    if (event->type == SDL_TEXTINPUT)
        panel_type(panel, event->text.text);
    else if (event->key.keysym.sym == SDLK_BACKSPACE)
        panel_erase(panel);
    else if (action == ACTION_ENTER)
        panel_enter(panel);
    else if (action == ACTION_BACK)
        panel->is_typing = false;
    return true;
}

static void drag(Session *session, Spot spot, bool is_over)
{
    const int x = session->canvas.pointer.x - spot.area.x - GRIP;
    const double share = av_clipd((double)x / FFMAX(spot.area.w - 2 * GRIP, 1), 0, 1);
    Grid *grid = &session->grid;
    const int64_t duration_us = grid_selection(grid)->transport.info->duration_us;
    if (spot.kind == SPOT_TIMELINE)
        grid_seek(grid, (int64_t)(share * (double)duration_us), !is_over);
    else if (spot.kind == SPOT_SLIDER && !is_over)
        panel_slide(&session->panel, share);
}

static void press(Session *session, const SDL_MouseButtonEvent *button)
{
    Panel *panel = &session->panel;
    const Spot spot = canvas_spot_at(&session->canvas, session->canvas.pointer);
    const Row *row = spot.kind >= SPOT_ROW && spot.index < panel->rows.count
                         ? &panel->rows.items[spot.index]
                         : NULL;
    if (spot.kind != SPOT_BUTTON)
        panel_select(panel, row && row->option >= 0 ? spot.index : -1);
    if (button->button == SDL_BUTTON_RIGHT)
        panel_reset(panel);
    if (button->button != SDL_BUTTON_LEFT)
        return;
    if (spot.kind == SPOT_BUTTON)
        carry_out(session, (Order){.action = (Action)spot.index});
    else if (!row || spot.kind == SPOT_SLIDER)
        drag(session, spot, false);
    else if (spot.kind == SPOT_SWITCH)
        panel_switch(panel, row->link);
    else if (row->option < 0)
        panel->is_folded[row->link] = !panel->is_folded[row->link];
    else if (button->x > spot.area.x + spot.area.w / 2)
        panel_enter(panel);
}

static bool is_on_tile(Spot spot)
{
    return spot.kind == SPOT_PICTURE || spot.kind == SPOT_DIVIDER;
}

// A click selects its tile. The wheel zooms the one under the pointer, and keys the selected one.
static bool view_tile(Session *session, const SDL_Event *event, Order order)
{
    Grid *grid = &session->grid;
    Canvas *canvas = &session->canvas;
    const bool is_click = event->type == SDL_MOUSEBUTTONDOWN;
    const Spot spot = canvas_spot_at(
        canvas, is_click ? (SDL_Point){event->button.x, event->button.y} : canvas->pointer);
    if (is_click && is_on_tile(spot))
        grid_select(grid, spot.index);
    const bool is_pointed = event->type == SDL_MOUSEWHEEL && is_on_tile(spot);
    Viewport *viewport = &grid->streams[is_pointed ? spot.index : grid->selected].viewport;
    const bool needs_drawing = handle_viewing(event, order, canvas, viewport, &session->held);
    FOR_EACH_STREAM (stream, grid)
        stream->viewport.split = viewport->split;
    return needs_drawing;
}

void session_handle(Session *session, const SDL_Event *event)
{
    Canvas *canvas = &session->canvas;
    session->is_touched |= event->type == SDL_KEYDOWN || event->type == SDL_MOUSEBUTTONDOWN ||
                           event->type == SDL_MOUSEWHEEL;
    if (type(&session->panel, event)) {
        session->needs_drawing = true;
        return;
    }
    Order order = order_of(event);
    if (is_double_click(event, canvas))
        order.action = session->grid.count > 1 ? ACTION_ENLARGE : ACTION_FULL_SCREEN;
    const Spot held = session->held;
    session->needs_drawing |= view_tile(session, event, order);
    carry_out(session, order);
    if (event->type == SDL_MOUSEBUTTONDOWN) {
        press(session, &event->button);
    } else if (event->type == SDL_MOUSEMOTION || held.kind != session->held.kind) {
        drag(session, held, !session->held.kind);
    } else if (event->type == SDL_MOUSEWHEEL) {
        if (canvas_spot_at(canvas, canvas->pointer).kind >= SPOT_PANEL)
            session->panel.scroll -= event->wheel.y * SCROLL_STEP;
    } else if (event->type == SDL_KEYUP && session->holds_original) {
        SDL_Event pressed = *event;
        pressed.type = SDL_KEYDOWN;
        pressed.key.keysym.mod = KMOD_NONE;
        session->holds_original = order_of(&pressed).action != ACTION_ORIGINAL;
        session->needs_drawing = true;
    }
}
