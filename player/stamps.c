// A canvas's shapes and text. SDL smooths no edges, so each is made once as a texture, and kept.
#include "canvas.h"

#include <libavutil/crc.h>
#include <libavutil/mem.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

enum {
    TEXT_SIZE = 1200
};

typedef enum Shape {
    SHAPE_DISC,
    SHAPE_ARROW,
} Shape;

static void set_ink(Canvas *canvas, Ink ink)
{
    SDL_SetRenderDrawColor(canvas->renderer, (Uint8)(ink >> 16), (Uint8)(ink >> 8), (Uint8)ink,
                           (Uint8)(ink >> 24));
}

void canvas_clear(Canvas *canvas)
{
    SDL_RenderSetScale(canvas->renderer, canvas->density, canvas->density);
    set_ink(canvas, INK_BACKDROP);
    SDL_RenderClear(canvas->renderer);
}

void canvas_fill(Canvas *canvas, SDL_Rect area, Ink ink)
{
    set_ink(canvas, ink);
    if (!SDL_RectEmpty(&area))
        SDL_RenderFillRect(canvas->renderer, &area);
}

// It has no texture if it is new, or has replaced another.
static Stamp *find_stamp(Canvas *canvas, const char *key)
{
    const uint32_t hash =
        av_crc(av_crc_get_table(AV_CRC_32_IEEE_LE), 0, (const uint8_t *)key, strlen(key));
    Stamp *stamp = &canvas->stamps[hash % FF_ARRAY_ELEMS(canvas->stamps)];
    if (stamp->key && !strcmp(stamp->key, key))
        return stamp;
    av_free(stamp->key);
    if (stamp->texture)
        SDL_DestroyTexture(stamp->texture);
    *stamp = (Stamp){.key = av_strdup(key)};
    return stamp;
}

static void cut_stamp(Canvas *canvas, Stamp *stamp, SDL_Surface *surface)
{
    if (!surface)
        return;
    stamp->texture = SDL_CreateTextureFromSurface(canvas->renderer, surface);
    stamp->width = (float)surface->w / canvas->density;
    stamp->height = (float)surface->h / canvas->density;
    SDL_FreeSurface(surface);
}

// Puts that part of the stamp at (x, y).
static void press(Canvas *canvas, const Stamp *stamp, SDL_FRect part, float x, float y, Ink ink)
{
    if (!stamp->texture)
        return;
    const float density = canvas->density;
    const SDL_Rect pixels = {(int)lroundf(part.x * density), (int)lroundf(part.y * density),
                             (int)lroundf(part.w * density), (int)lroundf(part.h * density)};
    SDL_SetTextureColorMod(stamp->texture, (Uint8)(ink >> 16), (Uint8)(ink >> 8), (Uint8)ink);
    SDL_SetTextureAlphaMod(stamp->texture, (Uint8)(ink >> 24));
    SDL_RenderCopyF(
        canvas->renderer, stamp->texture, &pixels,
        &(SDL_FRect){roundf(x * density) / density, roundf(y * density) / density, part.w, part.h});
}

// How far inside the shape a point lies, from its centre.
static float depth_in(Shape shape, float x, float y, float radius)
{
    if (shape == SHAPE_DISC)
        return radius - hypotf(x, y);
    return fminf(x + radius * 0.7F, (radius - x) / 2 - fabsf(y) * 0.866F);
}

static const Stamp *shape_stamp(Canvas *canvas, Shape shape, int radius)
{
    char key[32];
    snprintf(key, sizeof key, "shape %d %d", shape, radius);
    Stamp *stamp = find_stamp(canvas, key);
    if (stamp->texture)
        return stamp;
    const int side = (int)lroundf(2 * (float)radius * canvas->density);
    const float half = (float)side / 2;
    SDL_Surface *surface =
        SDL_CreateRGBSurfaceWithFormat(0, side, side, 32, SDL_PIXELFORMAT_ARGB8888);
    for (int y = 0; surface && y < side; y++) {
        uint32_t *row = (uint32_t *)surface->pixels + (ptrdiff_t)y * surface->pitch / 4;
        for (int x = 0; x < side; x++) {
            const float depth =
                depth_in(shape, (float)x + 0.5F - half, (float)y + 0.5F - half, half);
            row[x] = (uint32_t)(255 * av_clipf(depth + 0.5F, 0, 1)) << 24 | 0xffffff;
        }
    }
    cut_stamp(canvas, stamp, surface);
    return stamp;
}

void canvas_round(Canvas *canvas, SDL_Rect area, int radius, Ink ink)
{
    radius = FFMIN3(radius, area.w / 2, area.h / 2);
    if (radius > 0) {
        const Stamp *disc = shape_stamp(canvas, SHAPE_DISC, radius);
        const float side = (float)radius;
        for (int right = 0; right < 2; right++)
            for (int low = 0; low < 2; low++)
                press(canvas, disc, (SDL_FRect){(float)right * side, (float)low * side, side, side},
                      (float)(area.x + right * (area.w - radius)),
                      (float)(area.y + low * (area.h - radius)), ink);
    }
    const int inner = area.w - 2 * radius;
    canvas_fill(canvas, (SDL_Rect){area.x + radius, area.y, inner, radius}, ink);
    canvas_fill(canvas, (SDL_Rect){area.x, area.y + radius, area.w, area.h - 2 * radius}, ink);
    canvas_fill(canvas, (SDL_Rect){area.x + radius, area.y + area.h - radius, inner, radius}, ink);
}

void canvas_disc(Canvas *canvas, int x, int y, int radius, Ink ink)
{
    canvas_round(canvas, (SDL_Rect){x - radius, y - radius, 2 * radius, 2 * radius}, radius, ink);
}

void canvas_arrow(Canvas *canvas, int x, int y, int radius, Ink ink)
{
    const Stamp *arrow = shape_stamp(canvas, SHAPE_ARROW, radius);
    press(canvas, arrow, (SDL_FRect){0, 0, arrow->width, arrow->height}, (float)(x - radius),
          (float)(y - radius), ink);
}

static const Stamp *text_stamp(Canvas *canvas, Style style, const char *text)
{
    const SDL_Color white = {255, 255, 255, 255};
    const int wrap = style.wraps ? (int)((float)style.width * canvas->density) : 0;
    char key[TEXT_SIZE];
    snprintf(key, sizeof key, "%d %d %s", style.font, wrap, text);
    Stamp *stamp = find_stamp(canvas, key);
    TTF_Font *font = canvas->fonts[style.font];
    if (stamp->texture || !font)
        return stamp;
    int unwrapped = 0;
    TTF_SizeUTF8(font, text, &unwrapped, NULL);
    cut_stamp(canvas, stamp,
              wrap > 0 && (unwrapped > wrap || strchr(text, '\n'))
                  ? TTF_RenderUTF8_Blended_Wrapped(font, text, white, (Uint32)wrap)
                  : TTF_RenderUTF8_Blended(font, text, white));
    return stamp;
}

SDL_Point canvas_measure(Canvas *canvas, Style style, const char *text)
{
    const Stamp *stamp = text_stamp(canvas, style, text);
    const int width = (int)ceilf(stamp->width);
    return (SDL_Point){style.width ? av_clip(style.width, 0, width) : width,
                       (int)ceilf(stamp->height)};
}

SDL_Point canvas_text(Canvas *canvas, int x, int y, Style style, const char *format, ...)
{
    char text[TEXT_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    const SDL_Point size = canvas_measure(canvas, style, text);
    const int left = x - size.x * (int)style.align / 2;
    const TTF_Font *font = canvas->fonts[style.font];
    const float height = font ? (float)TTF_FontHeight(font) / canvas->density : 0;
    const float top = (float)y - (style.wraps ? 0 : ceilf(height / 2));
    float width = text_stamp(canvas, style, text)->width;
    if (width > (float)size.x) {
        const Stamp *dots = text_stamp(canvas, style, "…");
        if ((float)size.x <= dots->width)
            return size;
        width = (float)size.x - dots->width;
        press(canvas, dots, (SDL_FRect){0, 0, dots->width, dots->height}, (float)left + width, top,
              style.ink);
    }
    const Stamp *stamp = text_stamp(canvas, style, text);
    press(canvas, stamp, (SDL_FRect){0, 0, width, stamp->height}, (float)left, top, style.ink);
    return size;
}
