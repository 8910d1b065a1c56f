#include "panel.h"

#include "slider.h"

#include <math.h>
#include <string.h>

enum {
    MARGIN = 14,
    HEADING_HEIGHT = 38,
    OPTION_HEIGHT = 24,
    FOOTER_HEIGHT = 56,
    NAME_WIDTH = 102,
    VALUE_WIDTH = 50,
};

static int height_of(const Panel *panel, int row)
{
    if (!panel_shows(panel, row))
        return 0;
    return panel->rows.items[row].option < 0 ? HEADING_HEIGHT : OPTION_HEIGHT;
}

static int top_of(const Panel *panel, int row)
{
    int top = 0;
    for (int i = 0; i < row; i++)
        top += height_of(panel, i);
    return top;
}

static void draw_heading(const Panel *panel, Canvas *canvas, int index, SDL_Rect area)
{
    const Row *row = &panel->rows.items[index];
    const bool is_on = row->about.is_on;
    const int y = area.y + area.h / 2;
    const SDL_Rect toggle = {area.x + area.w - MARGIN - 30, y - 8, 30, 16};
    if (index > 0)
        canvas_fill(canvas, (SDL_Rect){area.x, area.y, area.w, 1}, INK_RAISED);
    int x = area.x + MARGIN;
    canvas_fill(canvas, (SDL_Rect){x, y, 7, 1}, INK_DIM);
    if (panel->is_folded[row->link])
        canvas_fill(canvas, (SDL_Rect){x + 3, y - 3, 1, 7}, INK_DIM);
    x += 14;
    const Style name = {is_on ? INK_TEXT : INK_FAINT, FONT_BOLD, .width = toggle.x - x - 24};
    x += canvas_text(canvas, x, y, name, "%s", row->about.name).x + 8;
    const bool is_host = row->about.kind == BURNISH_LINK_HOST;
    canvas_text(canvas, x, y + 1, (Style){INK_FAINT, FONT_SMALL, .width = toggle.x - x - 21},
                "%s%s%s", row->about.preset, *row->about.preset && is_host ? " · " : "",
                is_host ? "FFmpeg" : "");
    if (row->link < 9)
        canvas_text(canvas, toggle.x - 8, y, (Style){INK_FAINT, FONT_SMALL, .align = ALIGN_RIGHT},
                    "%d", row->link + 1);
    canvas_spot(canvas, SPOT_SWITCH, index, (SDL_Rect){toggle.x - 8, area.y, 46, area.h});
    canvas_round(canvas, toggle, 8, is_on ? INK_ACCENT : INK_TRACK);
    canvas_disc(canvas, toggle.x + (is_on ? 22 : 8), y, 6, is_on ? INK_SURFACE : INK_DIM);
}

// The track is lit from the default to the value, so that what was changed stands out.
static void draw_slider(Canvas *canvas, int index, const Row *row, SDL_Rect area)
{
    const BurnishOptionInfo *info = &row->info;
    const int y = area.y + area.h / 2;
    const int left = area.x + GRIP;
    const int length = area.w - 2 * GRIP;
    const int knob = left + (int)lround(slider_share(info, info->number) * length);
    const int usual = left + (int)lround(slider_share(info, info->default_number) * length);
    const bool is_hovered = canvas_spot(canvas, SPOT_SLIDER, index, area);
    const bool is_on = row->about.is_on;
    canvas_round(canvas, (SDL_Rect){left - 2, y - 2, length + 4, 4}, 2, INK_TRACK);
    canvas_round(canvas, (SDL_Rect){FFMIN(knob, usual) - 2, y - 2, abs(knob - usual) + 4, 4}, 2,
                 is_on ? INK_ACCENT : INK_FAINT);
    const Ink ink = is_hovered || knob != usual ? INK_TEXT : INK_DIM;
    canvas_disc(canvas, knob, y, GRIP - !is_hovered, is_on ? ink : INK_FAINT);
}

static void draw_typing(const Panel *panel, Canvas *canvas, SDL_Rect box)
{
    const Style style = {.ink = INK_TEXT};
    const char *tail = panel->typed;
    canvas_round(canvas, box, 4, INK_BACKDROP);
    while (*tail && ((*tail & 0xc0) == 0x80 || strlen(tail) > (size_t)box.w / 3 ||
                     canvas_measure(canvas, style, tail).x > box.w - 14))
        tail++;
    const int width = canvas_measure(canvas, style, tail).x;
    if (panel->replaces)
        canvas_fill(canvas, (SDL_Rect){box.x + 6, box.y + 3, width, box.h - 6}, INK_TRACK);
    canvas_text(canvas, box.x + 6, box.y + box.h / 2, style, "%s", tail);
    canvas_fill(canvas, (SDL_Rect){box.x + 7 + width, box.y + 3, 1, box.h - 6}, INK_ACCENT);
}

static void draw_option(const Panel *panel, Canvas *canvas, int index, SDL_Rect area)
{
    const Row *row = &panel->rows.items[index];
    const bool is_on = row->about.is_on;
    const bool is_text = row->info.type == BURNISH_OPTION_TEXT;
    const int y = area.y + area.h / 2;
    const int left = area.x + MARGIN + NAME_WIDTH;
    const int right = area.x + area.w - MARGIN;
    canvas_text(canvas, area.x + MARGIN, y,
                (Style){is_on ? INK_DIM : INK_FAINT, .width = NAME_WIDTH}, "%s", row->info.name);
    if (panel->is_typing && index == panel->selected) {
        draw_typing(panel, canvas, (SDL_Rect){left, area.y + 2, right - left, area.h - 4});
        return;
    }
    const int choice_room = row->info.type == BURNISH_OPTION_CHOICE ? 36 : 0;
    const int room = is_text ? right - left - 4 : VALUE_WIDTH + choice_room;
    if (!is_text)
        draw_slider(canvas, index, row, (SDL_Rect){left, area.y, right - left - room, area.h});
    canvas_text(canvas, right, y,
                (Style){is_on ? INK_TEXT : INK_FAINT, .align = ALIGN_RIGHT, .width = room}, "%s",
                row->info.text);
}

static void draw_footer(const Panel *panel, Canvas *canvas, SDL_Rect area)
{
    const Spot hovered = canvas->hovered;
    const Row *row = hovered.kind >= SPOT_ROW && hovered.index < panel->rows.count
                         ? &panel->rows.items[hovered.index]
                         : panel_selection(panel);
    const Style style = {INK_DIM, FONT_SMALL, .width = area.w - 2 * MARGIN, .wraps = true};
    BurnishFilterInfo filter = {.summary = "A kernel of yours, which reloads when it is saved"};
    canvas_fill(canvas, area, INK_SURFACE);
    canvas_fill(canvas, (SDL_Rect){area.x, area.y, area.w, 1}, INK_RAISED);
    canvas_spot(canvas, SPOT_PANEL, 0, area);
    if (row && row->option < 0 && row->about.kind != BURNISH_LINK_KERNEL)
        burnish_filter_find(row->about.name, &filter, &(BurnishObserver){0});
    if (!row)
        canvas_text(canvas, area.x + MARGIN, area.y + 8, style,
                    "Drag a slider, or choose one with the arrow keys. Quitting prints the command "
                    "that converts with these settings.");
    else if (row->option < 0)
        canvas_text(canvas, area.x + MARGIN, area.y + 8, style, "%s",
                    filter.summary ? filter.summary : "");
    else
        canvas_text(canvas, area.x + MARGIN, area.y + 8, style, "%s: %s", row->info.name,
                    row->info.help);
}

static void settle_scroll(Panel *panel, int room, int length)
{
    if (panel->follows_selection && panel->selected >= 0) {
        const int top = top_of(panel, panel->selected);
        panel->scroll =
            FFMIN(FFMAX(panel->scroll, top + height_of(panel, panel->selected) - room), top);
    }
    panel->follows_selection = false;
    panel->scroll = av_clip(panel->scroll, 0, FFMAX(length - room, 0));
}

void panel_draw(Panel *panel, Canvas *canvas, SDL_Rect area)
{
    const int room = FFMAX(area.h - FOOTER_HEIGHT, 1);
    const int length = top_of(panel, panel->rows.count);
    settle_scroll(panel, room, length);
    canvas_fill(canvas, area, INK_SURFACE);
    canvas_spot(canvas, SPOT_PANEL, 0, area);
    SDL_Rect line = {area.x, area.y - panel->scroll, area.w, 0};
    for (int i = 0; i < panel->rows.count && line.y < area.y + room; i++, line.y += line.h) {
        line.h = height_of(panel, i);
        if (!line.h || line.y + line.h <= area.y)
            continue;
        canvas_spot(canvas, SPOT_ROW, i, line);
        if (i == panel->selected) {
            canvas_fill(canvas, line, INK_RAISED);
            canvas_fill(canvas, (SDL_Rect){line.x, line.y, 2, line.h}, INK_ACCENT);
        }
        if (panel->rows.items[i].option < 0)
            draw_heading(panel, canvas, i, line);
        else
            draw_option(panel, canvas, i, line);
    }
    if (length > room)
        canvas_round(canvas,
                     (SDL_Rect){area.x + area.w - 6, area.y + 2 + panel->scroll * room / length, 4,
                                room * room / length - 4},
                     2, INK_TRACK);
    draw_footer(panel, canvas, (SDL_Rect){area.x, area.y + room, area.w, FOOTER_HEIGHT});
}
