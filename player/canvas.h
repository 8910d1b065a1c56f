// The SDL2 window, with shapes and text to draw in it. Lengths are the window's own units, which on
// a dense screen hold several pixels.
#ifndef BURNISH_CANVAS_H
#define BURNISH_CANVAS_H

#include <SDL.h>
#include <SDL_ttf.h>
#include <burnish.h>

// The grays are neutral, so that they do not tint the picture beside them.
typedef uint32_t Ink; // 0xAARRGGBB
#define INK_WELL 0xff060606U
#define INK_BACKDROP 0xff0e0e0eU
#define INK_SURFACE 0xff1b1b1bU
#define INK_RAISED 0xff292929U
#define INK_TRACK 0xff404040U
#define INK_FAINT 0xff707070U
#define INK_DIM 0xffa2a2a2U
#define INK_TEXT 0xffececebU
#define INK_ACCENT 0xffeb9b4bU
#define INK_ALARM 0xffff7b72U
#define INK_CARD 0xe0141414U

typedef enum Font {
    FONT_PLAIN,
    FONT_BOLD,
    FONT_SMALL,
    FONT_COUNT,
} Font;

typedef enum Align {
    ALIGN_LEFT,
    ALIGN_CENTRE,
    ALIGN_RIGHT,
} Align;

typedef struct Style {
    Ink ink;
    Font font;
    Align align;
    int width;  // longer text is cut short; 0 for any
    bool wraps; // instead; then `y` is its top
} Style;

// What the pointer can work.
typedef enum SpotKind {
    SPOT_NONE,
    SPOT_PICTURE, // for these two, `index` is the stream
    SPOT_DIVIDER,
    SPOT_TIMELINE,
    SPOT_BUTTON, // `index` is its Action
    SPOT_PANEL,
    SPOT_ROW, // for these three, `index` is the row
    SPOT_SWITCH,
    SPOT_SLIDER,
} SpotKind;

enum {
    GRIP = 6 // a knob's radius, and so what the spot of a track has beyond each end
};

typedef struct Spot {
    SpotKind kind;
    int index;
    SDL_Rect area;
} Spot;

// Text or a shape in white, to be inked as it is drawn.
typedef struct Stamp {
    char *key;
    SDL_Texture *texture;
    float width, height;
} Stamp;

typedef struct Canvas {
    SDL_Window *window;
    SDL_Renderer *renderer;
    SDL_Texture *draft; // as large as the window, for what is clipped
    int width, height;
    float density; // pixels in a unit
    TTF_Font *fonts[FONT_COUNT];
    Stamp stamps[1024];
    Spot spots[512]; // as drawn last, the topmost last
    int spot_count;
    SDL_Point pointer;
    Spot hovered;
} Canvas;

// Call these on the main thread.
int canvas_start(const BurnishObserver *observer);
// It has room for the picture, as large as the screen allows, and `extra` beside and below it.
int canvas_open(Canvas *canvas, SDL_Point picture, SDL_Point extra,
                const BurnishObserver *observer);
void canvas_close(Canvas *canvas); // also undoes canvas_start()

bool canvas_is_full_screen(const Canvas *canvas);
void canvas_toggle_full_screen(Canvas *canvas);

void canvas_begin(Canvas *canvas);
void canvas_clear(Canvas *canvas);
void canvas_fill(Canvas *canvas, SDL_Rect area, Ink ink);
void canvas_round(Canvas *canvas, SDL_Rect area, int radius, Ink ink);
void canvas_disc(Canvas *canvas, int x, int y, int radius, Ink ink);
void canvas_arrow(Canvas *canvas, int x, int y, int radius, Ink ink); // pointing right

// Centred on `y`. Both return its size.
SDL_Point canvas_text(Canvas *canvas, int x, int y, Style style, const char *format, ...)
    av_printf_format(5, 6);
SDL_Point canvas_measure(Canvas *canvas, Style style, const char *text);

// Returns whether the pointer is on it.
bool canvas_spot(Canvas *canvas, SpotKind kind, int index, SDL_Rect area);
Spot canvas_spot_at(const Canvas *canvas, SDL_Point point);

#endif
