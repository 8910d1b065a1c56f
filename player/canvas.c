// The window itself; its drawing is in stamps.c.
#include "canvas.h"

#include "tell.h"

#include <fontconfig/fontconfig.h>
#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <math.h>

enum {
    LEAST_WIDTH = 640, // of the picture's area, as it opens
    LEAST_HEIGHT = 360,
};

static int tell_no_window(const BurnishObserver *observer)
{
    tell(observer, BURNISH_ERROR, "cannot show a window: %s", SDL_GetError());
    return AVERROR_EXTERNAL;
}

int canvas_start(const BurnishObserver *observer)
{
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    if (SDL_Init(SDL_INIT_VIDEO) < 0 || TTF_Init() < 0)
        return tell_no_window(observer);
    // Without a display SDL falls back to a driver that shows nothing.
    if (!SDL_getenv("SDL_VIDEODRIVER") &&
        av_match_name(SDL_GetCurrentVideoDriver(), "offscreen,dummy")) {
        SDL_SetError("there is no display");
        return tell_no_window(observer);
    }
    return 0;
}

static TTF_Font *open_font(FcConfig *config, const char *name, float size)
{
    FcPattern *wanted = FcNameParse((const FcChar8 *)name);
    if (!wanted)
        return NULL;
    FcConfigSubstitute(config, wanted, FcMatchPattern);
    FcDefaultSubstitute(wanted);
    FcResult result = FcResultNoMatch;
    FcPattern *found = FcFontMatch(config, wanted, &result);
    FcChar8 *path = NULL;
    int index = 0;
    TTF_Font *font = NULL;
    if (found && FcPatternGetString(found, FC_FILE, 0, &path) == FcResultMatch) {
        FcPatternGetInteger(found, FC_INDEX, 0, &index);
        font = TTF_OpenFontIndex((const char *)path, (int)lroundf(size), index);
    }
    if (font)
        TTF_SetFontHinting(font, TTF_HINTING_LIGHT_SUBPIXEL);
    if (found)
        FcPatternDestroy(found);
    FcPatternDestroy(wanted);
    return font;
}

static void forget_stamps(Canvas *canvas)
{
    for (Stamp *stamp = canvas->stamps; stamp < canvas->stamps + FF_ARRAY_ELEMS(canvas->stamps);
         stamp++) {
        av_freep(&stamp->key);
        if (stamp->texture)
            SDL_DestroyTexture(stamp->texture);
        stamp->texture = NULL;
    }
    for (Font font = 0; font < FONT_COUNT; font++) {
        TTF_CloseFont(canvas->fonts[font]);
        canvas->fonts[font] = NULL;
    }
}

static void measure(Canvas *canvas)
{
    int pixels = 0;
    SDL_GetWindowSize(canvas->window, &canvas->width, &canvas->height);
    SDL_GetRendererOutputSize(canvas->renderer, &pixels, NULL);
    // In quarters, as the two sizes may be from either side of a resize.
    const float density = FFMAX(roundf(4 * (float)pixels / (float)canvas->width) / 4, 1);
    if (density == canvas->density)
        return;
    canvas->density = density;
    forget_stamps(canvas);
    FcConfig *config = FcInitLoadConfigAndFonts();
    if (!config)
        return;
    canvas->fonts[FONT_PLAIN] = open_font(config, "sans-serif", 12 * density);
    canvas->fonts[FONT_BOLD] = open_font(config, "sans-serif:bold", 13 * density);
    canvas->fonts[FONT_SMALL] = open_font(config, "sans-serif", 11 * density);
    FcConfigDestroy(config);
}

int canvas_open(Canvas *canvas, SDL_Point picture, SDL_Point extra, const BurnishObserver *observer)
{
    SDL_Rect screen;
    if (SDL_GetDisplayUsableBounds(0, &screen) < 0)
        return tell_no_window(observer);
    const int frame = 40; // what a window manager adds
    const double scale = fmin(fmin((double)(screen.w - extra.x) / picture.x,
                                   (double)(screen.h - frame - extra.y) / picture.y),
                              1);
    const int width = FFMAX((int)lround(picture.x * scale), LEAST_WIDTH) + extra.x;
    const int height = FFMAX((int)lround(picture.y * scale), LEAST_HEIGHT) + extra.y;
    canvas->window = SDL_CreateWindow("Burnish", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                      FFMIN(width, screen.w), FFMIN(height, screen.h),
                                      SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (canvas->window)
        canvas->renderer = SDL_CreateRenderer(canvas->window, -1, SDL_RENDERER_PRESENTVSYNC);
    if (!canvas->renderer)
        return tell_no_window(observer);
    SDL_SetWindowMinimumSize(canvas->window, FFMIN(480, screen.w), FFMIN(240, screen.h));
    SDL_SetRenderDrawBlendMode(canvas->renderer, SDL_BLENDMODE_BLEND);
    canvas->pointer = (SDL_Point){-1, -1};
    measure(canvas);
    if (!canvas->fonts[FONT_PLAIN])
        tell(observer, BURNISH_WARNING,
             "the window has no text, as there is no font; install one, such "
             "as fonts-dejavu-core");
    return 0;
}

void canvas_close(Canvas *canvas)
{
    forget_stamps(canvas);
    if (canvas->renderer)
        SDL_DestroyRenderer(canvas->renderer);
    if (canvas->window)
        SDL_DestroyWindow(canvas->window);
    canvas->renderer = NULL;
    canvas->window = NULL;
    TTF_Quit();
    SDL_Quit();
}

bool canvas_is_full_screen(const Canvas *canvas)
{
    return SDL_GetWindowFlags(canvas->window) & SDL_WINDOW_FULLSCREEN;
}

void canvas_toggle_full_screen(Canvas *canvas)
{
    SDL_SetWindowFullscreen(canvas->window,
                            canvas_is_full_screen(canvas) ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP);
}

void canvas_begin(Canvas *canvas)
{
    measure(canvas);
    canvas->hovered = canvas_spot_at(canvas, canvas->pointer);
    canvas->spot_count = 0;
    canvas_clear(canvas);
}

bool canvas_spot(Canvas *canvas, SpotKind kind, int index, SDL_Rect area)
{
    if (canvas->spot_count < (int)FF_ARRAY_ELEMS(canvas->spots))
        canvas->spots[canvas->spot_count++] = (Spot){kind, index, area};
    return canvas->hovered.kind == kind && canvas->hovered.index == index;
}

Spot canvas_spot_at(const Canvas *canvas, SDL_Point point)
{
    for (int i = canvas->spot_count - 1; i >= 0; i--)
        if (SDL_PointInRect(&point, &canvas->spots[i].area))
            return canvas->spots[i];
    return (Spot){SPOT_NONE, 0, {0}};
}
