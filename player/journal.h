// What the library reports while it plays: messages for the window, and each stage's time.
#ifndef BURNISH_JOURNAL_H
#define BURNISH_JOURNAL_H

#include "tell.h"

#include <pthread.h>

typedef enum Tone {
    TONE_PLAIN,
    TONE_WARNING,
    TONE_ERROR,
} Tone;

typedef struct Notice {
    char text[1024]; // empty for none
    Tone tone;
    int64_t until_us;
} Notice;

typedef struct StageTime {
    char name[64];
    BurnishWork work;
    double milliseconds;
} StageTime;

typedef struct StageTimes {
    StageTime items[BURNISH_MAX_FILTERS + BURNISH_WORK_COUNT];
    int count;
} StageTimes;

// For any thread.
typedef struct Journal {
    BurnishObserver observer; // give this to the library
    BurnishObserver outer;    // which hears everything too
    const char *subject;      // if any, `outer` hears it named in each message
    pthread_mutex_t lock;
    Notice notice, last_error;
    StageTimes totals;
} Journal;

void journal_init(Journal *journal, const BurnishObserver *outer, const char *subject);

// For the window alone. It fades after a time that suits its tone, unless it `stays`. Returns false
// if that text was there already.
bool journal_show(Journal *journal, Tone tone, bool stays, const char *format, ...)
    av_printf_format(4, 5);
Notice journal_notice(Journal *journal);
Notice journal_last_error(Journal *journal);

// The times since the last call, for each of that many frames read and filtered.
StageTimes journal_take_times(Journal *journal, int64_t read, int64_t filtered);

#endif
