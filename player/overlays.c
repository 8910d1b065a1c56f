#include "overlays.h"

#include "layer.h"

#include <inttypes.h>
#include <libavutil/pixdesc.h>
#include <math.h>

enum {
    MARGIN = 12,
    LINE = 18,
    LEAST_NOTICE_WIDTH = 110,
    LEVELS = 256,
    GRAPH_HEIGHT = 80,
    COUNTED_PIXELS = 1 << 18, // of a larger picture, an even sample
};

static void draw_figure(Canvas *canvas, SDL_Rect *line, const char *name, const char *value)
{
    canvas_text(canvas, line->x, line->y, (Style){INK_DIM, FONT_SMALL, .width = line->w - 64}, "%s",
                name);
    canvas_text(canvas, line->x + line->w, line->y,
                (Style){INK_TEXT, FONT_SMALL, .align = ALIGN_RIGHT}, "%s", value);
    line->y += LINE;
}

void draw_figures(Canvas *canvas, SDL_Rect area, const Figures *figures, const AVFrame *source)
{
    const StageTimes *stages = &figures->stages;
    const SDL_Rect card = {area.x + MARGIN, area.y + MARGIN, 200,
                           (4 + stages->count) * LINE + 16 + (stages->count ? 9 : 0)};
    SDL_Rect line = {card.x + MARGIN, card.y + 8 + LINE / 2, card.w - 2 * MARGIN, LINE};
    char text[64];
    canvas_round(canvas, card, 8, INK_CARD);
    snprintf(text, sizeof text, "%d × %d", source->width, source->height);
    draw_figure(canvas, &line, text, av_get_pix_fmt_name(source->format));
    snprintf(text, sizeof text, "%.1f", figures->fps);
    draw_figure(canvas, &line, "frames a second", text);
    snprintf(text, sizeof text, "%.1f ms", figures->latency_ms);
    draw_figure(canvas, &line, "latency", text);
    snprintf(text, sizeof text, "%" PRId64, figures->dropped);
    draw_figure(canvas, &line, "dropped", text);
    if (stages->count)
        canvas_fill(canvas, (SDL_Rect){line.x, line.y - 5, line.w, 1}, INK_TRACK);
    line.y += 9;
    for (const StageTime *stage = stages->items; stage < stages->items + stages->count; stage++) {
        snprintf(text, sizeof text, "%.2f ms", stage->milliseconds);
        draw_figure(canvas, &line, stage->name, text);
    }
}

// Returns the highest count between black and white, whose own may tower over the rest.
static int count_levels(const AVFrame *picture, int counts[3][LEVELS])
{
    const int step = (int)sqrt((double)picture->width * picture->height / COUNTED_PIXELS) | 1;
    for (int y = 0; y < picture->height; y += step)
        for (int x = 0; x < picture->width; x += step)
            for (int channel = 0; channel < 3; channel++)
                counts[channel][pixel_at(picture, x, y)[channel]]++;
    int most = 1;
    for (int channel = 0; channel < 3; channel++)
        for (int level = 1; level < LEVELS - 1; level++)
            most = FFMAX(most, counts[channel][level]);
    return most;
}

void draw_histogram(Canvas *canvas, SDL_Rect area, const AVFrame *picture)
{
    static const SDL_Color inks[] = {{30, 50, 150, 255}, {30, 120, 20, 255}, {140, 30, 30, 255}};
    int counts[3][LEVELS] = {0};
    const int most = count_levels(picture, counts);
    SDL_Rect card = {.w = LEVELS + 2 * MARGIN, .h = GRAPH_HEIGHT + 2 * MARGIN};
    card.x = area.x + area.w - MARGIN - card.w;
    card.y = area.y + area.h - MARGIN - card.h;
    const int left = card.x + MARGIN;
    const int bottom = card.y + card.h - MARGIN;
    canvas_round(canvas, card, 8, INK_CARD);
    for (int level = 0; level <= LEVELS; level += LEVELS / 4)
        canvas_fill(canvas,
                    (SDL_Rect){left + FFMIN(level, LEVELS - 1), card.y + MARGIN, 1, GRAPH_HEIGHT},
                    INK_RAISED);
    SDL_SetRenderDrawBlendMode(canvas->renderer, SDL_BLENDMODE_ADD);
    for (int channel = 0; channel < 3; channel++) {
        SDL_Rect bars[LEVELS];
        int count = 0;
        for (int level = 0; level < LEVELS; level++) {
            // By the square root, so that the few pixels at either end still show.
            const int height =
                (int)ceil(GRAPH_HEIGHT * sqrt(fmin((double)counts[channel][level] / most, 1)));
            bars[count] = (SDL_Rect){left + level, bottom - height, 1, height};
            count += height > 0;
        }
        const SDL_Color ink = inks[channel];
        SDL_SetRenderDrawColor(canvas->renderer, ink.r, ink.g, ink.b, ink.a);
        SDL_RenderFillRects(canvas->renderer, bars, count);
    }
    SDL_SetRenderDrawBlendMode(canvas->renderer, SDL_BLENDMODE_BLEND);
}

int draw_notice(Canvas *canvas, SDL_Rect area, const Notice *notice)
{
    static const Ink inks[] = {
        [TONE_PLAIN] = INK_TEXT, [TONE_WARNING] = INK_ACCENT, [TONE_ERROR] = INK_ALARM};
    const char *text = notice->text;
    if (!*text || area.w < LEAST_NOTICE_WIDTH || area.h <= 0)
        return 0;
    const Style style = {inks[notice->tone], .width = av_clip(area.w - 4 * MARGIN, 1, 720),
                         .wraps = true};
    const SDL_Point size = canvas_measure(canvas, style, text);
    SDL_Rect card = {.w = size.x + 2 * MARGIN, .h = size.y + 14};
    card.x = area.x + MARGIN;
    card.y = FFMAX(area.y + area.h - MARGIN - card.h, area.y);
    SDL_RenderSetClipRect(canvas->renderer, &area);
    canvas_round(canvas, card, 8, INK_CARD);
    canvas_text(canvas, card.x + MARGIN, card.y + 7, style, "%s", text);
    SDL_RenderSetClipRect(canvas->renderer, NULL);
    return card.h + MARGIN;
}
