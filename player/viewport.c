#include "viewport.h"

#include <math.h>

enum {
    DIFFERENCE_GAIN = 8
};

static double limit_pan(double pan, double size, int room)
{
    const double most = fmax(size - room, 0) / size / 2;
    return av_clipd(pan, -most, most);
}

static void place_result(Viewport *viewport, const AVFrame *frame, double density)
{
    const SDL_Rect area = viewport->area;
    viewport->fit =
        fmin((double)area.w / shown_width(frame), (double)area.h / frame->height) * density;
    viewport->scale = viewport->zoom > 0 ? viewport->zoom : viewport->fit;
    Place *place = &viewport->place;
    place->width = fmax(round(shown_width(frame) * viewport->scale), 1) / density;
    place->height = fmax(round(frame->height * viewport->scale), 1) / density;
    viewport->pan_x = limit_pan(viewport->pan_x, place->width, area.w);
    viewport->pan_y = limit_pan(viewport->pan_y, place->height, area.h);
    // On whole pixels. It may lie on one, or half way between two, but never at a quarter.
    place->x = floor(area.x + area.w / 2.0 + 0.25 + (viewport->pan_x - 0.5) * place->width);
    place->y = floor(area.y + area.h / 2.0 + 0.25 + (viewport->pan_y - 0.5) * place->height);
    SDL_IntersectRect(
        &area, &(SDL_Rect){(int)place->x, (int)place->y, (int)place->width, (int)place->height},
        &viewport->visible);
}

// It covers the result about the same centre, which lines it up after a scale.
static Place place_original(Place result, const AVFrame *original)
{
    const double scale =
        fmax(result.width / shown_width(original), result.height / original->height);
    const double width = fmax(round(shown_width(original) * scale), result.width);
    const double height = fmax(round(original->height * scale), result.height);
    return (Place){result.x - floor((width - result.width) / 2),
                   result.y - floor((height - result.height) / 2), width, height};
}

static void subtract_row(uint8_t *restrict target, const uint8_t *a, const uint8_t *b, int size)
{
    for (int i = 0; i < size; i++) {
        const uint8_t distance = (uint8_t)(FFMAX(a[i], b[i]) - FFMIN(a[i], b[i]));
        target[i] = (uint8_t)FFMIN(distance * DIFFERENCE_GAIN, UINT8_MAX);
    }
}

// NULL if the two differ in size.
static const AVFrame *difference_of(Viewport *viewport, const Shot *shot)
{
    const AVFrame *result = shot->result;
    AVFrame *frame = viewport->difference;
    if (shot->original->width != result->width || shot->original->height != result->height)
        return NULL;
    if (!frame || frame->width != result->width || frame->height != result->height) {
        av_frame_free(&viewport->difference);
        if (!(frame = viewport->difference = av_frame_alloc()))
            return NULL;
        frame->format = AV_PIX_FMT_BGR0;
        frame->width = result->width;
        frame->height = result->height;
        if (av_frame_get_buffer(frame, 0) < 0)
            av_frame_free(&viewport->difference);
        viewport->difference_serial = 0;
    }
    for (int y = 0;
         viewport->difference && viewport->difference_serial != shot->serial && y < frame->height;
         y++)
        subtract_row(frame->data[0] + (ptrdiff_t)y * frame->linesize[0], pixel_at(result, 0, y),
                     pixel_at(shot->original, 0, y), 4 * frame->width);
    viewport->difference_serial = shot->serial;
    return viewport->difference;
}

static void draw_label(Canvas *canvas, int x, int top, Align align, int room, const char *text)
{
    const Style style = {.ink = INK_TEXT, .font = FONT_SMALL, .align = ALIGN_CENTRE};
    const int width = canvas_measure(canvas, style, text).x + 20;
    const SDL_Rect area = {x - width * (int)align / 2, top + 10, width, 22};
    if (width > room)
        return;
    canvas_round(canvas, area, 11, INK_CARD);
    canvas_text(canvas, area.x + width / 2, area.y + 11, style, "%s", text);
}

// A clipping rectangle would do, but SDL's software renderer shifts what it scales through one.
static bool begin_left_side(Viewport *viewport, Canvas *canvas)
{
    SDL_Point wanted = {0};
    SDL_GetRendererOutputSize(canvas->renderer, &wanted.x, &wanted.y);
    texture_resize(&viewport->left_side, canvas, SDL_TEXTUREACCESS_TARGET, wanted.x, wanted.y);
    if (!viewport->left_side || SDL_SetRenderTarget(canvas->renderer, viewport->left_side) < 0)
        return false;
    canvas_clear(canvas);
    return true;
}

static void end_left_side(Viewport *viewport, Canvas *canvas)
{
    const SDL_Rect visible = viewport->visible;
    const int width = (int)lround(visible.w * (viewport->split + 0.5));
    const int x = visible.x + width;
    const int middle = visible.y + visible.h / 2;
    const double density = canvas->density;
    SDL_SetRenderTarget(canvas->renderer, NULL);
    if (width > 0)
        SDL_RenderCopy(canvas->renderer, viewport->left_side,
                       &(SDL_Rect){(int)(visible.x * density), (int)(visible.y * density),
                                   (int)(width * density), (int)(visible.h * density)},
                       &(SDL_Rect){visible.x, visible.y, width, visible.h});
    const bool is_hovered =
        canvas_spot(canvas, SPOT_DIVIDER, 0, (SDL_Rect){x - 12, visible.y, 24, visible.h});
    const Ink ink = is_hovered ? INK_ACCENT : INK_TEXT;
    canvas_fill(canvas, (SDL_Rect){x - 1, visible.y, 2, visible.h}, ink);
    canvas_round(canvas, (SDL_Rect){x - 7, middle - 17, 14, 34}, 7, ink);
    for (int grip = x - 3; grip <= x + 2; grip += 5)
        canvas_fill(canvas, (SDL_Rect){grip, middle - 7, 1, 14}, INK_TRACK);
    draw_label(canvas, x - 10, visible.y, ALIGN_RIGHT, width - 10, "Before");
    draw_label(canvas, x + 10, visible.y, ALIGN_LEFT, visible.w - width - 10, "After");
}

void viewport_draw(Viewport *viewport, Canvas *canvas, SDL_Rect area, const Shot *shot, View view,
                   bool is_standing)
{
    viewport->area = area;
    canvas_spot(canvas, SPOT_PICTURE, 0, area);
    if (!shot->result || SDL_RectEmpty(&area))
        return;
    place_result(viewport, shot->result, canvas->density);
    view = shot->original ? view : VIEW_RESULT;
    const AVFrame *difference = view == VIEW_DIFFERENCE ? difference_of(viewport, shot) : NULL;
    if (view != VIEW_ORIGINAL)
        layer_draw(&viewport->layers[difference ? VIEW_DIFFERENCE : VIEW_RESULT], canvas,
                   difference ? difference : shot->result, shot->serial, viewport->place, area,
                   is_standing);
    const bool is_split = view == VIEW_SPLIT && begin_left_side(viewport, canvas);
    if (is_split || view == VIEW_ORIGINAL)
        layer_draw(&viewport->layers[VIEW_ORIGINAL], canvas, shot->original, shot->serial,
                   place_original(viewport->place, shot->original), area, is_standing);
    if (is_split)
        end_left_side(viewport, canvas);
    const char *label = view == VIEW_ORIGINAL ? "Original" : NULL;
    if (view == VIEW_DIFFERENCE)
        label = difference ? "Difference × 8" : "No difference to show: the chain changes the size";
    if (label)
        draw_label(canvas, area.x + area.w / 2, viewport->visible.y, ALIGN_CENTRE, area.w, label);
}

void viewport_uninit(Viewport *viewport)
{
    av_frame_free(&viewport->difference);
}

void viewport_zoom_to(Viewport *viewport, double zoom, SDL_Point point)
{
    const SDL_Rect area = viewport->area;
    Place *place = &viewport->place;
    viewport->zoom = zoom;
    if (viewport->scale <= 0)
        return;
    const double scale = zoom > 0 ? zoom : viewport->fit;
    const double growth = scale / viewport->scale;
    viewport->scale = scale;
    place->width *= growth;
    place->height *= growth;
    if (SDL_PointInRect(&point, &area)) {
        viewport->pan_x += (1 - growth) * (point.x - area.x - area.w / 2.0) / place->width;
        viewport->pan_y += (1 - growth) * (point.y - area.y - area.h / 2.0) / place->height;
    }
}

void viewport_zoom_by(Viewport *viewport, int steps, SDL_Point point)
{
    static const double zooms[] = {1.0 / 16, 1.0 / 12, 1.0 / 8, 1.0 / 6, 1.0 / 4, 1.0 / 3, 0.5,
                                   2.0 / 3,  1,        1.5,     2,       3,       4,       6,
                                   8,        12,       16,      24,      32,      48,      64};
    const int count = FF_ARRAY_ELEMS(zooms);
    int index = steps > 0 ? -1 : 0;
    for (int i = 0; i < count; i++)
        index += steps > 0 ? zooms[i] <= viewport->scale * 1.01 : zooms[i] < viewport->scale * 0.99;
    const double zoom = zooms[av_clip(index + steps, 0, count - 1)];
    viewport_zoom_to(viewport, zoom > viewport->fit ? zoom : 0, point);
}

void viewport_pan(Viewport *viewport, int right, int down)
{
    if (viewport->scale <= 0)
        return;
    viewport->pan_x += right / viewport->place.width;
    viewport->pan_y += down / viewport->place.height;
}

void viewport_move_divider(Viewport *viewport, int x)
{
    const SDL_Rect visible = viewport->visible;
    viewport->split = av_clipd((double)(x - visible.x) / FFMAX(visible.w, 1), 0, 1) - 0.5;
}

bool viewport_pixel(const Viewport *viewport, const AVFrame *frame, SDL_Point point,
                    SDL_Point *pixel)
{
    const Place place = viewport->place;
    if (!SDL_PointInRect(&point, &viewport->visible))
        return false;
    pixel->x =
        av_clip((int)((point.x - place.x) / place.width * frame->width), 0, frame->width - 1);
    pixel->y =
        av_clip((int)((point.y - place.y) / place.height * frame->height), 0, frame->height - 1);
    return true;
}
