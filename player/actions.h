// What the keys and buttons can do, and which keys do it.
#ifndef BURNISH_ACTIONS_H
#define BURNISH_ACTIONS_H

#include <SDL.h>
#include <stdbool.h>

typedef enum Action {
    ACTION_NONE,
    ACTION_PAUSE,
    ACTION_STEP,
    ACTION_SIDEWAYS, // adjusts the selected option, or else seeks
    ACTION_LEAP,
    ACTION_LIMIT,
    ACTION_LOOP,
    ACTION_MUTE,
    ACTION_SPLIT,
    ACTION_ORIGINAL,
    ACTION_DIFFERENCE,
    ACTION_HISTOGRAM,
    ACTION_FIGURES,
    ACTION_ZOOM,
    ACTION_FIT,
    ACTION_ACTUAL_SIZE,
    ACTION_PAN_ACROSS,
    ACTION_PAN_DOWN,
    ACTION_FULL_SCREEN,
    ACTION_NEXT_TILE,
    ACTION_ENLARGE,
    ACTION_CONTROLS,
    ACTION_SELECT,
    ACTION_ENTER,
    ACTION_RESET,
    ACTION_SWITCH,
    ACTION_SAVE,
    ACTION_HELP,
    ACTION_BACK,
    ACTION_QUIT,
} Action;

typedef struct Order {
    Action action;
    int amount; // a direction, or a filter's index
    bool is_fine;
} Order;

Order order_of(const SDL_Event *event);

#endif
