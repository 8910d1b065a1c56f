// The cards that lie over the picture.
#ifndef BURNISH_OVERLAYS_H
#define BURNISH_OVERLAYS_H

#include "canvas.h"
#include "journal.h"

typedef struct Figures {
    double fps, latency_ms;
    int64_t dropped;
    StageTimes stages;
} Figures;

// Each takes its own corner or edge of `area`.
void draw_figures(Canvas *canvas, SDL_Rect area, const Figures *figures, const AVFrame *source);
void draw_histogram(Canvas *canvas, SDL_Rect area, const AVFrame *picture);
void draw_notice(Canvas *canvas, SDL_Rect area, Tone tone, const char *text);

// As 1:02:03.45, with hours only if `length_us` has them.
void format_time(char *text, size_t size, int64_t time_us, int64_t length_us);

#endif
