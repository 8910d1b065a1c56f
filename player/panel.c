// What the panel does; its looks are in panel_draw.c.
#include "panel.h"

#include "slider.h"

#include <libavutil/avstring.h>
#include <math.h>
#include <string.h>

enum {
    OPEN_ROWS = 24 // a longer list starts with its filters folded
};

bool panel_update(Panel *panel)
{
    const bool is_first = !panel->rows.count;
    if (!grid_take_rows(panel->grid, &panel->rows))
        return false;
    for (int i = 0; i < BURNISH_MAX_FILTERS && is_first; i++)
        panel->is_folded[i] =
            panel->rows.count > OPEN_ROWS && panel->rows.items[panel->rows.count - 1].link > 0;
    if (panel->selected >= panel->rows.count)
        panel_select(panel, -1);
    return true;
}

bool panel_shows(const Panel *panel, int row)
{
    const Row *item = &panel->rows.items[row];
    return item->option < 0 || !panel->is_folded[item->link];
}

const Row *panel_selection(const Panel *panel)
{
    return panel->selected < 0 ? NULL : &panel->rows.items[panel->selected];
}

void panel_select(Panel *panel, int row)
{
    panel->selected = row;
    panel->is_typing = false;
}

void panel_move_selection(Panel *panel, int direction)
{
    const int count = panel->rows.count;
    if (!count)
        return;
    int row = panel->selected < 0 && direction < 0 ? 0 : panel->selected;
    do
        row = (row + direction + count) % count;
    while (!panel_shows(panel, row));
    panel_select(panel, row);
    panel->follows_selection = true;
}

static void set_text(Panel *panel, Row *row, const char *text, int retry_step)
{
    Change change = {row->link, row->option, .retry_step = retry_step};
    av_strlcpy(change.value, text, sizeof change.value);
    av_strlcpy(row->info.text, text, sizeof row->info.text);
    grid_change(panel->grid, &change);
}

static void set_number(Panel *panel, Row *row, double number)
{
    BurnishOptionInfo *info = &row->info;
    if (fabs(number - info->number) <= 1e-7 * fabs(number))
        return;
    char text[64];
    snprintf(text, sizeof text, info->type == BURNISH_OPTION_REAL ? "%.7g" : "%.0f", number);
    for (int i = info->choice_count - 1; i >= 0; i--)
        if (info->choices[i].number == number)
            av_strlcpy(text, info->choices[i].name, sizeof text);
    const int direction = number > info->number ? 1 : -1;
    set_text(panel, row, text, info->type == BURNISH_OPTION_INTEGER ? direction : 0);
    info->number = number;
}

static Row *selected_number(Panel *panel)
{
    const Row *row = panel_selection(panel);
    return row && row->option >= 0 && row->info.type != BURNISH_OPTION_TEXT
               ? &panel->rows.items[panel->selected]
               : NULL;
}

void panel_slide(Panel *panel, double share)
{
    Row *row = selected_number(panel);
    if (row)
        set_number(panel, row, slider_value(&row->info, share));
}

// libavfilter's sizes and offsets are expressions, and so text; but most hold a plain number.
static void adjust_text(Panel *panel, Row *row, int direction, bool is_fine)
{
    char *end = NULL;
    const double number = strtod(row->info.text, &end);
    const double whole_step = is_fine ? 1 : 2; // subsampled chroma needs even ones
    const double part_step = is_fine ? 0.01 : 0.1;
    if (end == row->info.text || *end || strpbrk(row->info.text, "xXnN")) // hex, inf or nan
        return;
    char text[64];
    const bool is_whole = !strchr(row->info.text, '.');
    snprintf(text, sizeof text, is_whole ? "%.0f" : "%.2f",
             number + direction * (is_whole ? whole_step : part_step));
    set_text(panel, row, text, 0);
}

void panel_adjust(Panel *panel, int direction, bool is_fine)
{
    Row *row = &panel->rows.items[panel->selected];
    if (row->option < 0)
        panel->is_folded[row->link] = direction < 0;
    else if (row->info.type == BURNISH_OPTION_TEXT)
        adjust_text(panel, row, direction, is_fine);
    else
        set_number(panel, row, slider_step(&row->info, direction, is_fine));
}

void panel_reset(Panel *panel)
{
    Row *row = selected_number(panel);
    if (row)
        set_number(panel, row, row->info.default_number);
}

void panel_switch(Panel *panel, int link)
{
    for (Row *row = panel->rows.items; row < panel->rows.items + panel->rows.count; row++) {
        row->about.is_on ^= row->link == link;
        if (row->link == link && row->option < 0)
            set_text(panel, row, row->about.is_on ? "1" : "0", 0);
    }
}

void panel_enter(Panel *panel)
{
    if (panel->selected < 0)
        return;
    Row *row = &panel->rows.items[panel->selected];
    if (row->option < 0) {
        panel_switch(panel, row->link);
        return;
    }
    // The text of a long value is cut short, so one that has not been edited must not be set.
    if (panel->is_typing && strcmp(panel->typed, row->info.text) != 0)
        set_text(panel, row, panel->typed, 0);
    av_strlcpy(panel->typed, row->info.text, sizeof panel->typed);
    panel->is_typing = !panel->is_typing;
    panel->replaces = true;
}

void panel_type(Panel *panel, const char *text)
{
    if (panel->replaces)
        *panel->typed = '\0';
    panel->replaces = false;
    if (strlen(panel->typed) + strlen(text) < sizeof panel->typed)
        av_strlcat(panel->typed, text, sizeof panel->typed);
}

void panel_erase(Panel *panel)
{
    size_t length = strlen(panel->typed);
    while (length > 0 && (panel->typed[--length] & 0xc0) == 0x80) // UTF-8's further bytes
        continue;
    panel->typed[length] = '\0';
    panel->replaces = false;
}
