// What keys and the pointer do to a session.
#include "session.h"

enum {
    SEEK_SECONDS = 5,
    LEAP_SECONDS = 60,
    LEAP_PICTURES = 10,
    SCROLL_STEP = 48,
};

static void seek_by(Transport *transport, int seconds)
{
    transport_seek(transport, transport_position_us(transport) + (int64_t)seconds * AV_TIME_BASE,
                   false);
}

static void go_sideways(Session *session, Order order)
{
    Transport *transport = &session->transport;
    if (panel_selection(&session->panel) && !session->hides_controls)
        panel_adjust(&session->panel, order.amount, order.is_fine);
    else
        seek_by(transport,
                order.amount * (order.is_fine || transport->info->is_album ? 1 : SEEK_SECONDS));
}

static void go_back(Session *session)
{
    if (session->shows_help)
        session->shows_help = false;
    else if (panel_selection(&session->panel))
        panel_select(&session->panel, -1);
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
    const Shot *shot = &session->transport.shot;
    if (!shot->result)
        return;
    const char *picture = shot_take(shot)->picture;
    snapshot_save(&session->snapshot, shot->result,
                  picture ? picture : session->transport.info->name);
}

static void carry_out(Session *session, Order order)
{
    Transport *transport = &session->transport;
    Panel *panel = &session->panel;
    switch (order.action) {
    case ACTION_PAUSE:
        transport_toggle_pause(transport);
        break;
    case ACTION_STEP:
        transport_step(transport, order.amount);
        break;
    case ACTION_SIDEWAYS:
        go_sideways(session, order);
        break;
    case ACTION_LEAP:
        seek_by(transport,
                order.amount * (transport->info->is_album ? LEAP_PICTURES : LEAP_SECONDS));
        break;
    case ACTION_LIMIT:
        transport_seek(transport, order.amount > 0 ? INT64_MAX : 0, false);
        break;
    case ACTION_LOOP:
        transport->loops = !transport->loops;
        break;
    case ACTION_MUTE:
        transport->speaker.is_muted = !transport->speaker.is_muted;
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
    Transport *transport = &session->transport;
    if (spot.kind == SPOT_TIMELINE)
        transport_seek(transport, (int64_t)(share * (double)transport->info->duration_us),
                       !is_over);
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

void session_handle(Session *session, const SDL_Event *event)
{
    Canvas *canvas = &session->canvas;
    session->is_touched |= event->type == SDL_KEYDOWN || event->type == SDL_MOUSEBUTTONDOWN ||
                           event->type == SDL_MOUSEWHEEL;
    if (type(&session->panel, event)) {
        session->needs_drawing = true;
        return;
    }
    const Order order = order_of(event);
    const Spot held = session->held;
    session->needs_drawing |=
        handle_viewing(event, order, canvas, &session->viewport, &session->held);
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
