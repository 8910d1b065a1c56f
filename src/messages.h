// Standard error: messages from any thread, and a status line that they do not tear.
#ifndef BURNISH_MESSAGES_H
#define BURNISH_MESSAGES_H

#include <burnish.h>

void print_error(const char *format, ...) av_printf_format(1, 2);

// A BurnishObserver's `message`.
void print_message(void *opaque, BurnishLevel level, const char *text);

// From now on FFmpeg's errors are printed as warnings, up to a limit: those of one class, or with
// NULL all.
void relay_ffmpeg_errors(const AVClass *only);

// On a terminal the next line replaces this one, unless it is `final`.
void print_status(const char *text, bool final);

#endif
