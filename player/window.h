// The SDL2 window: one picture, scaled to fit with its aspect ratio.
#ifndef BURNISH_WINDOW_H
#define BURNISH_WINDOW_H

#include <SDL.h>
#include <libavutil/frame.h>
#include <stdbool.h>

// Zeroed, with a title, it opens at its first frame.
typedef struct Window {
    const char *title;
    SDL_Window *handle;
    SDL_Renderer *renderer;
    SDL_Texture *texture;
    int width, height; // of the texture
    double aspect;
} Window;

// The frame is AV_PIX_FMT_BGR0. On false, SDL_GetError() says why.
bool window_show(Window *window, const AVFrame *frame);
bool window_redraw(const Window *window);
void window_close(Window *window);

#endif
