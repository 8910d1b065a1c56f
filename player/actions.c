#include "actions.h"

#include <ctype.h>

enum {
    PAN_STEP = 60
};

typedef struct Binding {
    SDL_Keycode key;
    Action action;
    int amount; // a held key repeats only if there is one
} Binding;

static const Binding bindings[] = {
    {SDLK_SPACE, ACTION_PAUSE, 0},
    {',', ACTION_STEP, -1},
    {'.', ACTION_STEP, 1},
    {SDLK_LEFT, ACTION_SIDEWAYS, -1},
    {SDLK_RIGHT, ACTION_SIDEWAYS, 1},
    {SDLK_PAGEUP, ACTION_LEAP, -1},
    {SDLK_PAGEDOWN, ACTION_LEAP, 1},
    {SDLK_HOME, ACTION_LIMIT, -1},
    {SDLK_END, ACTION_LIMIT, 1},
    {'l', ACTION_LOOP, 0},
    {'m', ACTION_MUTE, 0},
    {'s', ACTION_SPLIT, 0},
    {'o', ACTION_ORIGINAL, 0},
    {'d', ACTION_DIFFERENCE, 0},
    {'h', ACTION_HISTOGRAM, 0},
    {'i', ACTION_FIGURES, 0},
    {'+', ACTION_ZOOM, 1},
    {'=', ACTION_ZOOM, 1},
    {'-', ACTION_ZOOM, -1},
    {'0', ACTION_FIT, 0},
    {'z', ACTION_ACTUAL_SIZE, 0},
    {'f', ACTION_FULL_SCREEN, 0},
    {SDLK_F11, ACTION_FULL_SCREEN, 0},
    {SDLK_TAB, ACTION_CONTROLS, 0},
    {SDLK_UP, ACTION_SELECT, -1},
    {SDLK_DOWN, ACTION_SELECT, 1},
    {SDLK_RETURN, ACTION_ENTER, 0},
    {SDLK_KP_ENTER, ACTION_ENTER, 0},
    {SDLK_BACKSPACE, ACTION_RESET, 0},
    {'p', ACTION_SAVE, 0},
    {'?', ACTION_HELP, 0},
    {SDLK_F1, ACTION_HELP, 0},
    {SDLK_ESCAPE, ACTION_BACK, 0},
    {'q', ACTION_QUIT, 0},
};

typedef struct HelpLine {
    const char *keys; // NULL for a heading
    const char *text;
} HelpLine;

static const HelpLine help[2][16] = {
    {
        {NULL, "Play"},
        {"Space", "pause"},
        {",  .", "a frame back or on"},
        {"←  →", "5 seconds; with Shift, 1"},
        {"PgUp  PgDn", "a minute"},
        {"Home  End", "first or last frame"},
        {"L", "loop"},
        {"M", "mute"},
        {NULL, "Look"},
        {"+  −  wheel", "zoom"},
        {"0  Z", "fit, or pixel for pixel"},
        {"Ctrl+arrows", "pan, or drag the picture"},
        {"F", "full screen"},
        {"Tab", "hide the controls"},
        {"P", "save the frame as PNG"},
        {"Q", "quit, and print the command"},
    },
    {
        {NULL, "Judge"},
        {"S", "split: before and after"},
        {"hold O", "the original"},
        {"D", "the difference"},
        {"H", "histogram"},
        {"I", "speed, latency and drops"},
        {"", ""},
        {"", ""},
        {NULL, "Tune"},
        {"↑  ↓", "choose a filter or option"},
        {"←  →", "adjust it; finely with Shift"},
        {"Enter", "type a value; filter on or off"},
        {"Backspace", "back to the default"},
        {"1 to 9", "that filter on or off"},
        {"Esc", "choose nothing"},
        {"?", "this list"},
    },
};

// Signs and digits lie on other keys in other countries, so they are taken as the text they type.
static bool is_sign(SDL_Keycode key)
{
    return key > ' ' && key < SDLK_DELETE && !isalpha(key);
}

static SDL_Keycode key_of(const SDL_Event *event)
{
    if (event->type == SDL_TEXTINPUT)
        return is_sign(event->text.text[0]) ? event->text.text[0] : SDLK_UNKNOWN;
    if (event->type != SDL_KEYDOWN || is_sign(event->key.keysym.sym))
        return SDLK_UNKNOWN;
    return event->key.keysym.sym;
}

Order order_of(const SDL_Event *event)
{
    if (event->type == SDL_QUIT)
        return (Order){.action = ACTION_QUIT};
    const SDL_Keycode key = key_of(event);
    const int modifiers = event->type == SDL_KEYDOWN ? event->key.keysym.mod : 0;
    const bool is_repeat = event->type == SDL_KEYDOWN && event->key.repeat;
    if (key >= '1' && key <= '9')
        return (Order){ACTION_SWITCH, key - '1', false};
    Order order = {.is_fine = modifiers & KMOD_SHIFT};
    for (const Binding *binding = bindings; binding < bindings + FF_ARRAY_ELEMS(bindings);
         binding++)
        if (binding->key == key && (binding->amount || !is_repeat))
            order = (Order){binding->action, binding->amount, order.is_fine};
    if ((modifiers & KMOD_CTRL) && order.action == ACTION_SIDEWAYS)
        order.action = ACTION_PAN_ACROSS;
    if ((modifiers & KMOD_CTRL) && order.action == ACTION_SELECT)
        order.action = ACTION_PAN_DOWN;
    // Such as Alt+Tab, which is the desktop's.
    return modifiers & (KMOD_LALT | KMOD_GUI) ? (Order){0} : order;
}

static bool handle_pointer(const SDL_Event *event, Canvas *canvas, Viewport *viewport, Spot *held)
{
    const SDL_Point before = canvas->pointer;
    switch (event->type) {
    case SDL_MOUSEBUTTONDOWN:
        canvas->pointer = (SDL_Point){event->button.x, event->button.y};
        if (event->button.button != SDL_BUTTON_LEFT)
            return true;
        *held = canvas_spot_at(canvas, canvas->pointer);
        if (held->kind == SPOT_PICTURE && event->button.clicks == 2)
            canvas_toggle_full_screen(canvas);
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

void draw_help(Canvas *canvas)
{
    const int column = 300;
    const int lines = FF_ARRAY_ELEMS(help[0]);
    const int line = av_clip((canvas->height - 50) / lines, 13, 22);
    SDL_Rect card = {.w = 2 * column + 20, .h = lines * line + 40};
    card.x = FFMAX((canvas->width - card.w) / 2, 0);
    card.y = FFMAX((canvas->height - card.h) / 2, 0);
    canvas_fill(canvas, (SDL_Rect){0, 0, canvas->width, canvas->height}, 0x90000000U);
    canvas_round(canvas, card, 10, INK_SURFACE);
    canvas_spot(canvas, SPOT_BUTTON, ACTION_HELP, (SDL_Rect){0, 0, canvas->width, canvas->height});
    for (int side = 0; side < 2; side++) {
        const int x = card.x + 22 + side * column;
        int y = card.y + 14 + line / 2;
        for (const HelpLine *entry = help[side]; entry < help[side] + lines; entry++, y += line) {
            y += !entry->keys && entry > help[side] ? 12 : 0;
            if (entry->keys)
                canvas_text(canvas, x, y, (Style){.ink = INK_TEXT}, "%s", entry->keys);
            canvas_text(canvas, entry->keys ? x + 96 : x, y,
                        entry->keys ? (Style){.ink = INK_DIM}
                                    : (Style){.ink = INK_ACCENT, .font = FONT_BOLD},
                        "%s", entry->text);
        }
    }
}
