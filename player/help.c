#include "help.h"

#include "actions.h"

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
        {"[  ]", "choose an input, of several"},
        {"E", "enlarge it, or back to the grid"},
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
