#include "observers.h"

#include <stdbool.h>

enum {
    MOST_REMEMBERED = 256
};

static void pass_error(void *opaque, BurnishLevel level, const char *text)
{
    const BurnishObserver *outer = opaque;
    if (level == BURNISH_ERROR)
        outer->message(outer->opaque, level, text);
}

BurnishObserver only_errors_of(const BurnishObserver *outer)
{
    return (BurnishObserver){.message = outer->message ? pass_error : NULL,
                             .opaque = (void *)outer};
}

static void pass_news(void *opaque, BurnishLevel level, const char *text)
{
    Unrepeater *self = opaque;
    pthread_mutex_lock(&self->lock);
    const bool is_new = !av_dict_get(self->said, text, NULL, AV_DICT_MATCH_CASE);
    if (is_new && av_dict_count(self->said) < MOST_REMEMBERED)
        av_dict_set(&self->said, text, "", AV_DICT_MATCH_CASE);
    pthread_mutex_unlock(&self->lock);
    if (is_new)
        self->outer.message(self->outer.opaque, level, text);
}

static void pass_span(void *opaque, const BurnishSpan *span)
{
    const Unrepeater *self = opaque;
    self->outer.span(self->outer.opaque, span);
}

BurnishObserver unrepeater_init(Unrepeater *unrepeater, const BurnishObserver *outer)
{
    *unrepeater = (Unrepeater){.outer = *outer, .lock = PTHREAD_MUTEX_INITIALIZER};
    return (BurnishObserver){outer->message ? pass_news : NULL, outer->span ? pass_span : NULL,
                             unrepeater};
}

void unrepeater_uninit(Unrepeater *unrepeater)
{
    av_dict_free(&unrepeater->said);
}
