#include "viewing.h"

enum {
    PAN_STEP = 60
};

static bool handle_pointer(const SDL_Event *event, Canvas *canvas, Viewport *viewport, Spot *held)
{
    const SDL_Point before = canvas->pointer;
    switch (event->type) {
    case SDL_MOUSEBUTTONDOWN:
        canvas->pointer = (SDL_Point){event->button.x, event->button.y};
        if (event->button.button != SDL_BUTTON_LEFT)
            return true;
        *held = canvas_spot_at(canvas, canvas->pointer);
        return true;
    case SDL_MOUSEBUTTONUP:
        *held = event->button.button == SDL_BUTTON_LEFT ? (Spot){0} : *held;
        return true;
    case SDL_MOUSEMOTION:
        canvas->pointer = (SDL_Point){event->motion.x, event->motion.y};
        if (held->kind == SPOT_PICTURE)
            viewport_pan(viewport, canvas->pointer.x - before.x, canvas->pointer.y - before.y);
        if (held->kind == SPOT_DIVIDER)
            viewport_move_divider(viewport, canvas->pointer.x);
        return true;
    case SDL_MOUSEWHEEL:
        if (event->wheel.y && SDL_PointInRect(&before, &viewport->area))
            viewport_zoom_by(viewport, event->wheel.y, before);
        return true;
    case SDL_WINDOWEVENT:
        if (event->window.event == SDL_WINDOWEVENT_LEAVE && !held->kind)
            canvas->pointer = (SDL_Point){-1, -1};
        return true;
    default:
        return false;
    }
}

bool is_double_click(const SDL_Event *event, const Canvas *canvas)
{
    const SDL_MouseButtonEvent *button = &event->button;
    return event->type == SDL_MOUSEBUTTONDOWN && button->button == SDL_BUTTON_LEFT &&
           button->clicks == 2 &&
           canvas_spot_at(canvas, (SDL_Point){button->x, button->y}).kind == SPOT_PICTURE;
}

bool handle_viewing(const SDL_Event *event, Order order, Canvas *canvas, Viewport *viewport,
                    Spot *held)
{
    const int pan = -order.amount * PAN_STEP;
    if (order.action == ACTION_ZOOM)
        viewport_zoom_by(viewport, order.amount, canvas->pointer);
    else if (order.action == ACTION_FIT || order.action == ACTION_ACTUAL_SIZE)
        viewport_zoom_to(viewport, order.action == ACTION_ACTUAL_SIZE, canvas->pointer);
    else if (order.action == ACTION_PAN_ACROSS)
        viewport_pan(viewport, pan, 0);
    else if (order.action == ACTION_PAN_DOWN)
        viewport_pan(viewport, 0, pan);
    else if (order.action == ACTION_FULL_SCREEN)
        canvas_toggle_full_screen(canvas);
    return handle_pointer(event, canvas, viewport, held) || order.action;
}
