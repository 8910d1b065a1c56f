#include "journal.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <libavutil/time.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool journal_show(Journal *journal, Tone tone, bool stays, const char *format, ...)
{
    const int64_t lasts_us = (tone == TONE_PLAIN ? 2L : 5L) * AV_TIME_BASE;
    Notice notice = {.tone = tone,
                     .until_us = stays ? INT64_MAX : av_gettime_relative() + lasts_us};
    va_list values;
    va_start(values, format);
    vsnprintf(notice.text, sizeof notice.text, format, values);
    va_end(values);
    pthread_mutex_lock(&journal->lock);
    const bool is_new = strcmp(journal->notice.text, notice.text) != 0;
    journal->notice = notice;
    if (tone == TONE_ERROR)
        journal->last_error = notice;
    pthread_mutex_unlock(&journal->lock);
    return is_new;
}

Notice journal_notice(Journal *journal)
{
    pthread_mutex_lock(&journal->lock);
    const Notice notice = journal->notice;
    pthread_mutex_unlock(&journal->lock);
    return av_gettime_relative() < notice.until_us ? notice : (Notice){0};
}

Notice journal_last_error(Journal *journal)
{
    pthread_mutex_lock(&journal->lock);
    const Notice notice = journal->last_error;
    pthread_mutex_unlock(&journal->lock);
    return notice;
}

static void hear_message(void *opaque, BurnishLevel level, const char *text)
{
    Journal *journal = opaque;
    char *safe = burnish_hide_credentials(text);
    journal_show(journal, level == BURNISH_ERROR ? TONE_ERROR : TONE_WARNING, false, "%s",
                 safe ? safe : "out of memory");
    av_free(safe);
    if (journal->subject && !strstr(text, journal->subject))
        tell(&journal->outer, level, "%s: %s", journal->subject, text);
    else
        tell(&journal->outer, level, "%s", text);
}

// In the order of their first use. NULL if there is no room.
static StageTime *row_for(StageTimes *times, const BurnishSpan *span)
{
    StageTime fresh = {.work = span->work};
    av_strlcpy(fresh.name, span->name, sizeof fresh.name);
    for (StageTime *row = times->items; row < times->items + times->count; row++)
        if (row->work == span->work && !strcmp(row->name, fresh.name))
            return row;
    if (times->count == FF_ARRAY_ELEMS(times->items))
        return NULL;
    times->items[times->count] = fresh;
    return &times->items[times->count++];
}

static void hear_span(void *opaque, const BurnishSpan *span)
{
    Journal *journal = opaque;
    if (journal->outer.span)
        journal->outer.span(journal->outer.opaque, span);
    // Reading a camera is mostly waiting for it.
    if (span->work == BURNISH_WORK_BUILD || span->work == BURNISH_WORK_READ)
        return;
    pthread_mutex_lock(&journal->lock);
    StageTime *row = row_for(&journal->totals, span);
    if (row)
        row->milliseconds += (double)(span->end_ns - span->start_ns) / 1e6;
    pthread_mutex_unlock(&journal->lock);
}

void journal_init(Journal *journal, const BurnishObserver *outer, const char *subject)
{
    *journal = (Journal){.observer = {hear_message, hear_span, journal},
                         .outer = *outer,
                         .subject = subject,
                         .lock = PTHREAD_MUTEX_INITIALIZER};
}

StageTimes journal_take_times(Journal *journal, int64_t read, int64_t filtered)
{
    StageTimes times = {0};
    StageTimes *totals = &journal->totals;
    pthread_mutex_lock(&journal->lock);
    for (StageTime *row = totals->items; row < totals->items + totals->count; row++) {
        row->milliseconds /= (double)FFMAX(row->work == BURNISH_WORK_DECODE ? read : filtered, 1);
        if (row->milliseconds > 0)
            times.items[times.count++] = *row;
        row->milliseconds = 0;
    }
    pthread_mutex_unlock(&journal->lock);
    return times;
}
