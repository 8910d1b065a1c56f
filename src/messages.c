#include "messages.h"

#include <libavfilter/avfilter.h>
#include <libavutil/avstring.h>
#include <libavutil/bprint.h>
#include <libavutil/log.h>
#include <libavutil/mem.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_RELAYED = 10
}; // a damaged file can make thousands

static pthread_mutex_t line_lock = PTHREAD_MUTEX_INITIALIZER;
static bool status_is_showing;
static const AVClass *relayed_class;

static void print_line(const char *prefix, const char *text, bool replaceable)
{
    pthread_mutex_lock(&line_lock);
    fprintf(stderr, "%s%s%s%s", status_is_showing ? "\r\033[K" : "", prefix, text,
            replaceable ? "" : "\n");
    status_is_showing = replaceable;
    pthread_mutex_unlock(&line_lock);
}

void print_status(const char *text, bool final)
{
    print_line("", text, !final && isatty(STDERR_FILENO));
}

void print_message(void *opaque, BurnishLevel level, const char *text)
{
    (void)opaque;
    char *safe = burnish_hide_credentials(text);
    print_line(level == BURNISH_ERROR ? "error: " : "warning: ", safe ? safe : "out of memory",
               false);
    av_free(safe);
}

void print_error(const char *format, ...)
{
    AVBPrint text;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    va_list values;
    va_start(values, format);
    av_vbprintf(&text, format, values);
    va_end(values);
    print_message(NULL, BURNISH_ERROR, text.str);
    av_bprint_finalize(&text, NULL);
}

// The text may quote the file, which must not get to steer the terminal.
static void disarm(char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text < ' ' && *text != '\n')
            *text = '?';
}

// What cropdetect and its like find is all that they are for. Those at work have a numbered name.
static bool is_finding(const AVClass *class, const AVFilterContext *filter, int level)
{
    return (level & 0xff) == AV_LOG_INFO && filter && class == avfilter_get_class() &&
           filter->name && strchr(filter->name, '@') &&
           av_match_name(filter->filter->name,
                         "bbox,blackdetect,blackframe,blockdetect,blurdetect,"
                         "cropdetect,freezedetect,idet,metadata,scdet,showinfo");
}

// A line may come in several pieces.
static void av_printf_format(1, 0) print_finding(const char *format, va_list values)
{
    char text[1024];
    vsnprintf(text, sizeof text, format, values);
    disarm(text);
    pthread_mutex_lock(&line_lock);
    fprintf(stderr, "%s%s", status_is_showing ? "\r\033[K" : "", text);
    status_is_showing = false;
    pthread_mutex_unlock(&line_lock);
}

static void av_printf_format(3, 0)
    relay(void *source, int level, const char *format, va_list values)
{
    static atomic_int relayed;
    const AVClass *class = source ? *(const AVClass **)source : NULL;
    if (is_finding(class, source, level))
        print_finding(format, values);
    if ((level & 0xff) > AV_LOG_ERROR || (relayed_class && class != relayed_class) ||
        !burnish_note_ffmpeg_error(source, format))
        return;
    const int count = atomic_fetch_add(&relayed, 1);
    if (count == MAX_RELAYED)
        print_message(NULL, BURNISH_WARNING, "further messages from FFmpeg are not shown");
    if (count >= MAX_RELAYED)
        return;
    AVBPrint text;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    // A parser's context has no codec, and calls itself NULL.
    const char *name = class && class->item_name ? class->item_name(source) : "NULL";
    av_bprintf(&text, "%s: ", strcmp(name, "NULL") != 0 ? name : "FFmpeg");
    av_vbprintf(&text, format, values);
    text.str[strcspn(text.str, "\n")] = '\0';
    disarm(text.str);
    print_message(NULL, BURNISH_WARNING, text.str);
    av_bprint_finalize(&text, NULL);
}

void relay_ffmpeg_errors(const AVClass *only)
{
    relayed_class = only;
    av_log_set_callback(relay);
}
