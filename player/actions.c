#include "actions.h"

#include <ctype.h>
#include <libavutil/macros.h>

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
    {'[', ACTION_NEXT_TILE, -1},
    {']', ACTION_NEXT_TILE, 1},
    {'e', ACTION_ENLARGE, 0},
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
