// The player's own errors and warnings, which go to an observer as the library's do.
#ifndef BURNISH_TELL_H
#define BURNISH_TELL_H

#include <burnish.h>

void tell(const BurnishObserver *observer, BurnishLevel level, const char *format, ...)
    av_printf_format(3, 4);

static inline int tell_no_memory(const BurnishObserver *observer)
{
    tell(observer, BURNISH_ERROR, "out of memory");
    return AVERROR(ENOMEM);
}

#endif
