#include "viewport.h"

#include <math.h>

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

static void draw_divider(const Viewport *viewport, Canvas *canvas, int width)
{
    const SDL_Rect visible = viewport->visible;
    const int x = visible.x + width;
    const int middle = visible.y + visible.h / 2;
    const bool is_hovered = canvas_spot(canvas, SPOT_DIVIDER, viewport->index,
                                        (SDL_Rect){x - 12, visible.y, 24, visible.h});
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
    canvas_spot(canvas, SPOT_PICTURE, viewport->index, area);
    if (!shot->result || SDL_RectEmpty(&area))
        return;
    place_result(viewport, shot->result, canvas->density);
    view = shot->original ? view : VIEW_RESULT;
    Picture picture = {shot->result, NULL, shot->serial, is_standing};
    const bool subtracts = view == VIEW_DIFFERENCE &&
                           shot->original->width == shot->result->width &&
                           shot->original->height == shot->result->height;
    picture.subtracted = subtracts ? shot->original : NULL;
    SDL_Rect clip = viewport->visible;
    if (view != VIEW_ORIGINAL)
        layer_draw(&viewport->layers[subtracts ? VIEW_DIFFERENCE : VIEW_RESULT], canvas, picture,
                   viewport->place, area, clip);
    if (view == VIEW_SPLIT)
        clip.w = (int)lround(clip.w * (viewport->split + 0.5));
    picture.frame = shot->original;
    if (view == VIEW_SPLIT || view == VIEW_ORIGINAL)
        layer_draw(&viewport->layers[VIEW_ORIGINAL], canvas, picture,
                   place_original(viewport->place, shot->original), area, clip);
    if (view == VIEW_SPLIT)
        draw_divider(viewport, canvas, clip.w);
    const char *label = view == VIEW_ORIGINAL ? "Original" : NULL;
    if (view == VIEW_DIFFERENCE)
        label = subtracts ? "Difference × 8" : "No difference to show: the chain changes the size";
    if (label)
        draw_label(canvas, area.x + area.w / 2, viewport->visible.y, ALIGN_CENTRE, area.w, label);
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
