#include "tiles.h"

#include <math.h>
#include <string.h>

enum {
    GAP = 6,
    OUTLINE = 2,
    CAPTION_HEIGHT = 22,
    MARGIN = 8,
};

typedef struct Wording {
    const char *word;
    Ink ink;
} Wording;

static const Wording wordings[] = {
    [STREAM_FAILED] = {"Failed", INK_ALARM},  [STREAM_OPENING] = {"Opening…", INK_DIM},
    [STREAM_LOST] = {"Lost", INK_ACCENT},     [STREAM_STALLED] = {"Stalled", INK_ACCENT},
    [STREAM_WORKING] = {"Working…", INK_DIM}, [STREAM_SLOW] = {"Too slow", INK_ACCENT},
    [STREAM_ENDED] = {"Ended", INK_FAINT},    [STREAM_FINE] = {"", INK_FAINT},
};

static int rows_for(int count, int columns)
{
    return (count + columns - 1) / columns;
}

SDL_Point tiles_natural_size(int count, SDL_Point picture, SDL_Point *extra)
{
    const int columns = (int)ceil(sqrt(count));
    const int rows = rows_for(count, columns);
    if (count > 1) {
        extra->x += GAP + columns * GAP;
        extra->y += GAP + rows * (CAPTION_HEIGHT + GAP);
    }
    return (SDL_Point){columns * picture.x, rows * picture.y};
}

Tiles tiles_arrange(int count, SDL_Point picture, SDL_Rect area)
{
    Tiles tiles = {.columns = 1};
    double largest = 0;
    for (int columns = 1; columns <= count; columns++) {
        const int width = (area.w - GAP) / columns - GAP;
        const int height = (area.h - GAP) / rows_for(count, columns) - GAP - CAPTION_HEIGHT;
        const double scale = fmin((double)width / picture.x, (double)height / picture.y);
        if (scale > largest) {
            largest = scale;
            tiles.columns = columns;
        }
    }
    SDL_Rect *first = &tiles.first;
    first->w = (int)lround(picture.x * largest);
    first->h = (int)lround(picture.y * largest) + CAPTION_HEIGHT;
    first->x = area.x + (area.w + GAP - tiles.columns * (first->w + GAP)) / 2;
    first->y = area.y + (area.h + GAP - rows_for(count, tiles.columns) * (first->h + GAP)) / 2;
    return tiles;
}

SDL_Rect tile_at(Tiles tiles, int index)
{
    SDL_Rect tile = tiles.first;
    tile.x += index % tiles.columns * (tile.w + GAP);
    tile.y += index / tiles.columns * (tile.h + GAP);
    return tile;
}

// A long path loses its first folders, as names tend to differ at the end.
static void draw_name(Canvas *canvas, int x, int y, int room, Ink ink, const char *name)
{
    Style style = {ink, .font = FONT_SMALL};
    const char *tail = name;
    for (const char *slash = NULL; canvas_measure(canvas, style, tail).x > room - 12 && *tail &&
                                   (slash = strchr(tail + 1, '/')) && slash[1];)
        tail = slash;
    style.width = FFMAX(room, 1);
    canvas_text(canvas, x, y, style, "%s%s", tail == name ? "" : "…", tail);
}

static void draw_loudness(Canvas *canvas, int x, int y)
{
    for (int bar = 0; bar < 3; bar++)
        canvas_fill(canvas, (SDL_Rect){x + 3 * bar, y + 1 - 3 * bar, 2, 4 + 3 * bar}, INK_ACCENT);
}

static void draw_caption(Canvas *canvas, SDL_Rect caption, const Stream *stream, Ink ink,
                         bool is_heard)
{
    const Transport *transport = &stream->transport;
    const Wording *wording = &wordings[stream->condition];
    const bool is_live = stream->condition == STREAM_FINE && transport->info->is_live;
    const int y = caption.y + caption.h / 2;
    const int left = caption.x + MARGIN;
    int right = caption.x + caption.w - MARGIN;
    if (is_heard) {
        draw_loudness(canvas, right - 8, y);
        right -= 8 + MARGIN;
    }
    const Style word = {wording->ink, FONT_SMALL, ALIGN_RIGHT,
                        .width = FFMAX((right - left) / 2, 1)};
    if (is_live || *wording->word)
        right -=
            MARGIN + canvas_text(canvas, right, y, word, "%s", is_live ? "Live" : wording->word).x;
    draw_name(canvas, left, y, right - left, ink, transport->info->name);
}

SDL_Rect tile_draw_surround(Canvas *canvas, SDL_Rect tile, const Stream *stream, bool is_selected,
                            bool is_heard)
{
    const SDL_Rect area = {tile.x, tile.y, tile.w, tile.h - CAPTION_HEIGHT};
    const SDL_Rect caption = {tile.x, tile.y + area.h, tile.w, CAPTION_HEIGHT};
    const bool is_hovered = canvas_spot(canvas, SPOT_PICTURE, stream->viewport.index, tile);
    if (is_selected)
        canvas_round(canvas,
                     (SDL_Rect){tile.x - OUTLINE, tile.y - OUTLINE, tile.w + 2 * OUTLINE,
                                tile.h + 2 * OUTLINE},
                     OUTLINE, INK_ACCENT);
    canvas_fill(canvas, area, INK_WELL);
    canvas_fill(canvas, caption, is_selected || is_hovered ? INK_RAISED : INK_SURFACE);
    draw_caption(canvas, caption, stream, is_selected ? INK_TEXT : INK_DIM, is_heard);
    return area;
}
