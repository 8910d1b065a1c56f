#include "window.h"

#include <libavutil/common.h>
#include <math.h>

static SDL_Rect fit(double aspect, int width, int height)
{
    SDL_Rect area = {.w = FFMIN(width, (int)lround(height * aspect)),
                     .h = FFMIN(height, (int)lround(width / aspect))};
    area.x = (width - area.w) / 2;
    area.y = (height - area.h) / 2;
    return area;
}

static bool open_window(Window *window)
{
    SDL_Rect screen;
    if (SDL_GetDisplayUsableBounds(0, &screen) < 0)
        return false;
    const int width = (int)FFMIN(window->height * window->aspect + 0.5, screen.w);
    const SDL_Rect size = fit(window->aspect, width, FFMIN(window->height, screen.h));
    window->handle = SDL_CreateWindow(window->title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                      FFMAX(size.w, 1), FFMAX(size.h, 1),
                                      SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    window->renderer = window->handle ? SDL_CreateRenderer(window->handle, -1, 0) : NULL;
    return window->renderer;
}

bool window_show(Window *window, const AVFrame *frame)
{
    const AVRational pixel = frame->sample_aspect_ratio;
    window->aspect = (pixel.num > 0 ? av_q2d(pixel) : 1) * frame->width / frame->height;
    if (frame->width != window->width || frame->height != window->height) {
        window->width = frame->width;
        window->height = frame->height;
        if (!window->renderer && !open_window(window))
            return false;
        if (window->texture)
            SDL_DestroyTexture(window->texture);
        window->texture =
            SDL_CreateTexture(window->renderer, SDL_PIXELFORMAT_RGB888, SDL_TEXTUREACCESS_STREAMING,
                              frame->width, frame->height);
        if (!window->texture)
            return false;
        SDL_SetTextureScaleMode(window->texture, SDL_ScaleModeLinear);
    }
    return SDL_UpdateTexture(window->texture, NULL, frame->data[0], frame->linesize[0]) == 0 &&
           window_redraw(window);
}

bool window_redraw(const Window *window)
{
    int width = 0;
    int height = 0;
    if (!window->texture)
        return true;
    if (SDL_GetRendererOutputSize(window->renderer, &width, &height) < 0)
        return false;
    const SDL_Rect area = fit(window->aspect, width, height);
    if (SDL_RenderClear(window->renderer) < 0 ||
        SDL_RenderCopy(window->renderer, window->texture, NULL, &area) < 0)
        return false;
    SDL_RenderPresent(window->renderer);
    return true;
}

void window_close(Window *window)
{
    if (window->renderer)
        SDL_DestroyRenderer(window->renderer);
    if (window->handle)
        SDL_DestroyWindow(window->handle);
    *window = (Window){0};
}
