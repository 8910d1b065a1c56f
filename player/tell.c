#include "tell.h"

#include <libavutil/bprint.h>
#include <stdarg.h>

void tell(const BurnishObserver *observer, BurnishLevel level, const char *format, ...)
{
    AVBPrint text;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    va_list values;
    va_start(values, format);
    av_vbprintf(&text, format, values);
    va_end(values);
    if (observer->message)
        observer->message(observer->opaque, level, text.str);
    av_bprint_finalize(&text, NULL);
}
