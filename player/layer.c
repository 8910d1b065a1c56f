#include "layer.h"

#include <math.h>

enum {
    MOST_SHRINK = 16, // the sums of two channels then fit in one word
    EVEN_BYTES = 0x00ff00ff,
};

static uint32_t block_mean(const AVFrame *frame, int left, int top, int side)
{
    uint32_t blue_red = 0;
    uint32_t green = 0;
    for (int y = 0; y < side; y++) {
        const uint32_t *row = (const uint32_t *)pixel_at(frame, left, top + y);
        for (int x = 0; x < side; x++) {
            blue_red += row[x] & EVEN_BYTES;
            green += row[x] >> 8 & 0xff;
        }
    }
    const uint32_t share = (1U << 22) / (uint32_t)(side * side);
    const uint32_t half = 1U << 21;
    return ((blue_red & 0xffff) * share + half) >> 22 | (green * share + half) >> 22 << 8 |
           ((blue_red >> 16) * share + half) >> 22 << 16;
}

static void upload(const Layer *layer, const AVFrame *frame)
{
    const SDL_Rect part = layer->part;
    const int side = layer->shrink;
    void *pixels = NULL;
    int pitch = 0;
    if (side == 1)
        SDL_UpdateTexture(layer->texture, NULL, pixel_at(frame, part.x, part.y),
                          frame->linesize[0]);
    if (side == 1 || SDL_LockTexture(layer->texture, NULL, &pixels, &pitch) < 0)
        return;
    for (int y = 0; y < part.h / side; y++) {
        uint32_t *row = (uint32_t *)pixels + (ptrdiff_t)y * pitch / 4;
        for (int x = 0; x < part.w / side; x++)
            row[x] = block_mean(frame, part.x + x * side, part.y + y * side, side);
    }
    SDL_UnlockTexture(layer->texture);
}

void texture_resize(SDL_Texture **texture, Canvas *canvas, SDL_TextureAccess access, int width,
                    int height)
{
    SDL_Point size = {0};
    if (*texture)
        SDL_QueryTexture(*texture, NULL, NULL, &size.x, &size.y);
    if (size.x == width && size.y == height)
        return;
    if (*texture)
        SDL_DestroyTexture(*texture);
    *texture =
        SDL_CreateTexture(canvas->renderer, SDL_PIXELFORMAT_RGB888, (int)access, width, height);
}

static int choose_shrink(Canvas *canvas, SDL_Rect part, double wanted)
{
    SDL_RendererInfo info = {0};
    SDL_GetRendererInfo(canvas->renderer, &info);
    const int limit = FFMIN(info.max_texture_width, info.max_texture_height);
    const int needed = limit ? (FFMAX(part.w, part.h) + limit - 1) / limit : 1;
    return FFMIN3((int)av_clipd(wanted, needed, MOST_SHRINK), part.w, part.h);
}

void layer_draw(Layer *layer, Canvas *canvas, const AVFrame *frame, int64_t serial, Place place,
                SDL_Rect view, bool is_careful)
{
    const double across = place.width / frame->width;
    const double down = place.height / frame->height;
    SDL_Rect part = {(int)av_clipd(floor((view.x - place.x) / across), 0, frame->width),
                     (int)av_clipd(floor((view.y - place.y) / down), 0, frame->height), 0, 0};
    part.w = (int)av_clipd(ceil((view.x + view.w - place.x) / across), 0, frame->width) - part.x;
    part.h = (int)av_clipd(ceil((view.y + view.h - place.y) / down), 0, frame->height) - part.y;
    if (SDL_RectEmpty(&part))
        return;
    const double zoom = fmax(across, down) * canvas->density;
    const int shrink = choose_shrink(canvas, part, is_careful ? 1 / zoom : 1);
    part.w -= part.w % shrink;
    part.h -= part.h % shrink;
    if (!layer->texture || serial != layer->serial || shrink != layer->shrink ||
        !SDL_RectEquals(&part, &layer->part)) {
        texture_resize(&layer->texture, canvas, SDL_TEXTUREACCESS_STREAMING, part.w / shrink,
                       part.h / shrink);
        *layer = (Layer){layer->texture, serial, part, shrink};
        upload(layer, frame);
    }
    SDL_SetTextureScaleMode(layer->texture, zoom >= 2 ? SDL_ScaleModeNearest : SDL_ScaleModeLinear);
    SDL_RenderCopyF(canvas->renderer, layer->texture, NULL,
                    &(SDL_FRect){(float)(place.x + part.x * across),
                                 (float)(place.y + part.y * down), (float)(part.w * across),
                                 (float)(part.h * down)});
}
