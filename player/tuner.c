#include "tuner.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <stdio.h>
#include <string.h>

static void append(Changes *changes, const Change *change)
{
    if (changes->count == MOST_CHANGES)
        memmove(changes->items, changes->items + 1, (size_t)--changes->count * sizeof *change);
    changes->items[changes->count++] = *change;
}

void changes_forget_row(Changes *changes, const Change *change)
{
    int kept = 0;
    for (const Change *item = changes->items; item < changes->items + changes->count; item++)
        if (item->link != change->link || item->option != change->option)
            changes->items[kept++] = *item;
    changes->count = kept;
}

void changes_add(Changes *changes, const Change *change)
{
    changes_forget_row(changes, change);
    append(changes, change);
}

bool rows_read(Rows *rows, const BurnishEngine *engine)
{
    *rows = (Rows){0};
    Row row = {0};
    for (; burnish_engine_link(engine, row.link, &row.about); row.link++) {
        row.option = -1;
        row.info = (BurnishOptionInfo){0};
        do {
            if (!av_dynarray2_add((void **)&rows->items, &rows->count, sizeof row, (uint8_t *)&row))
                return false;
        } while (burnish_engine_option(engine, row.link, ++row.option, &row.info));
    }
    return true;
}

static bool set_option(BurnishEngine *engine, const Change *change, Change *back)
{
    BurnishOptionInfo info;
    if (!burnish_engine_option(engine, change->link, change->option, &info))
        return false;
    av_strlcpy(back->value, info.text, sizeof back->value);
    if (burnish_engine_set(engine, change->link, info.name, change->value) >= 0)
        return true;
    char next[32];
    snprintf(next, sizeof next, "%.0f", strtod(change->value, NULL) + change->retry_step);
    return change->retry_step && burnish_engine_set(engine, change->link, info.name, next) >= 0;
}

bool change_apply(BurnishEngine *engine, const Change *change, Changes *undo)
{
    Change back = {.link = change->link, .option = change->option};
    BurnishLinkInfo about;
    if (!burnish_engine_link(engine, change->link, &about))
        return false;
    if (change->option < 0) {
        back.value[0] = about.is_on ? '1' : '0';
        burnish_engine_switch(engine, change->link, change->value[0] == '1');
    } else if (!set_option(engine, change, &back)) {
        return false;
    }
    if (undo)
        append(undo, &back);
    return true;
}
