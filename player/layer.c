#include "layer.h"

#include <libavutil/mem.h>
#include <math.h>

enum {
    MOST_SHRINK = 16, // the sums of two channels then fit in one word
    EVEN_BYTES = 0x00ff00ff,
    // A moving picture is sampled as the renderer would, once that costs less than the upload.
    MOVING_TAPS = 2,
    LEAST_MOVING_SHRINK = 4,
};

static void subtract_row(uint8_t *restrict target, const uint8_t *a, const uint8_t *b, int size)
{
    for (int i = 0; i < size; i++) {
        const uint8_t distance = (uint8_t)(FFMAX(a[i], b[i]) - FFMIN(a[i], b[i]));
        target[i] = (uint8_t)FFMIN(distance * DIFFERENCE_GAIN, UINT8_MAX);
    }
}

// A difference is worked out in `spare`.
static const uint32_t *row_of(Picture picture, SDL_Rect part, int y, uint32_t *spare)
{
    const uint8_t *row = pixel_at(picture.frame, part.x, part.y + y);
    if (!picture.subtracted)
        return (const uint32_t *)row;
    subtract_row((uint8_t *)spare, row, pixel_at(picture.subtracted, part.x, part.y + y),
                 4 * part.w);
    return spare;
}

static inline uint32_t block_mean(const uint32_t *const rows[], int left, int side)
{
    uint32_t blue_red = 0;
    uint32_t green = 0;
    for (int y = 0; y < side; y++) {
        for (int x = left; x < left + side; x++) {
            blue_red += rows[y][x] & EVEN_BYTES;
            green += rows[y][x] >> 8 & 0xff;
        }
    }
    const uint32_t share = (1U << 22) / (uint32_t)(side * side);
    const uint32_t half = 1U << 21;
    return ((blue_red & 0xffff) * share + half) >> 22 | (green * share + half) >> 22 << 8 |
           ((blue_red >> 16) * share + half) >> 22 << 16;
}

static void shrink_row(uint32_t *target, const Layer *layer, Picture picture, int y,
                       uint32_t *spare)
{
    const int shrink = layer->shrink;
    const int taps = layer->taps;
    const int inset = (shrink - taps) / 2;
    const int width = layer->part.w / shrink;
    const uint32_t *rows[MOST_SHRINK] = {0};
    for (int i = 0; i < taps; i++)
        rows[i] = row_of(picture, layer->part, y * shrink + inset + i,
                         spare + (ptrdiff_t)i * layer->part.w);
    // With a constant side the compiler unrolls the sums.
    for (int x = 0; x < width; x++)
        target[x] = taps == MOVING_TAPS ? block_mean(rows, x * shrink + inset, MOVING_TAPS)
                                        : block_mean(rows, x * shrink + inset, taps);
}

static void upload(const Layer *layer, Picture picture)
{
    const SDL_Rect part = layer->part;
    if (layer->shrink == 1 && !picture.subtracted) {
        SDL_UpdateTexture(layer->texture, NULL, pixel_at(picture.frame, part.x, part.y),
                          picture.frame->linesize[0]);
        return;
    }
    void *pixels = NULL;
    int pitch = 0;
    uint32_t *spare = av_malloc_array((size_t)layer->taps * (size_t)part.w, sizeof *spare);
    if (spare && SDL_LockTexture(layer->texture, NULL, &pixels, &pitch) == 0) {
        for (int y = 0; y < part.h / layer->shrink; y++) {
            uint32_t *target = (uint32_t *)pixels + (ptrdiff_t)y * pitch / 4;
            if (layer->shrink == 1)
                row_of(picture, part, y, target);
            else
                shrink_row(target, layer, picture, y, spare);
        }
        SDL_UnlockTexture(layer->texture);
    }
    av_free(spare);
}

// Makes or replaces the texture, unless it has that size.
static void texture_resize(SDL_Texture **texture, Canvas *canvas, SDL_TextureAccess access,
                           int width, int height)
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

// A clipping rectangle would do, but SDL's software renderer shifts what it scales through one.
static void copy_clipped(Canvas *canvas, SDL_Texture *texture, const SDL_FRect *target,
                         SDL_Rect clip)
{
    SDL_Renderer *renderer = canvas->renderer;
    const float density = canvas->density;
    SDL_Point size = {0};
    SDL_GetRendererOutputSize(renderer, &size.x, &size.y);
    texture_resize(&canvas->draft, canvas, SDL_TEXTUREACCESS_TARGET, size.x, size.y);
    if (!canvas->draft || SDL_SetRenderTarget(renderer, canvas->draft) < 0)
        return;
    SDL_RenderSetScale(renderer, density, density);
    canvas_fill(canvas, clip, INK_BACKDROP);
    SDL_RenderCopyF(renderer, texture, NULL, target);
    SDL_SetRenderTarget(renderer, NULL);
    SDL_RenderCopy(renderer, canvas->draft,
                   &(SDL_Rect){(int)((float)clip.x * density), (int)((float)clip.y * density),
                               (int)((float)clip.w * density), (int)((float)clip.h * density)},
                   &clip);
}

static bool juts_out(Place place, SDL_Rect clip)
{
    return place.x < clip.x || place.y < clip.y || place.x + place.width >= clip.x + clip.w + 1 ||
           place.y + place.height >= clip.y + clip.h + 1;
}

void layer_draw(Layer *layer, Canvas *canvas, Picture picture, Place place, SDL_Rect view,
                SDL_Rect clip)
{
    const AVFrame *frame = picture.frame;
    const double across = place.width / frame->width;
    const double down = place.height / frame->height;
    SDL_Rect part = {(int)av_clipd(floor((view.x - place.x) / across), 0, frame->width),
                     (int)av_clipd(floor((view.y - place.y) / down), 0, frame->height), 0, 0};
    part.w = (int)av_clipd(ceil((view.x + view.w - place.x) / across), 0, frame->width) - part.x;
    part.h = (int)av_clipd(ceil((view.y + view.h - place.y) / down), 0, frame->height) - part.y;
    if (SDL_RectEmpty(&part) || SDL_RectEmpty(&clip))
        return;
    const double zoom = fmax(across, down) * canvas->density;
    const bool shrinks = picture.is_standing || 1 / zoom >= LEAST_MOVING_SHRINK;
    const int shrink = choose_shrink(canvas, part, shrinks ? 1 / zoom : 1);
    const int taps = picture.is_standing ? shrink : FFMIN(shrink, MOVING_TAPS);
    part.w -= part.w % shrink;
    part.h -= part.h % shrink;
    if (!layer->texture || picture.serial != layer->serial || shrink != layer->shrink ||
        taps != layer->taps || !SDL_RectEquals(&part, &layer->part)) {
        texture_resize(&layer->texture, canvas, SDL_TEXTUREACCESS_STREAMING, part.w / shrink,
                       part.h / shrink);
        *layer = (Layer){layer->texture, picture.serial, part, shrink, taps};
        upload(layer, picture);
    }
    SDL_SetTextureScaleMode(layer->texture, zoom >= 2 ? SDL_ScaleModeNearest : SDL_ScaleModeLinear);
    const SDL_FRect target = {(float)(place.x + part.x * across), (float)(place.y + part.y * down),
                              (float)(part.w * across), (float)(part.h * down)};
    if (juts_out(place, clip))
        copy_clipped(canvas, layer->texture, &target, clip);
    else
        SDL_RenderCopyF(canvas->renderer, layer->texture, NULL, &target);
}
