// AVOption tables, ours and libavfilter's alike: walking, setting and describing them.
#ifndef BURNISH_OPTIONS_H
#define BURNISH_OPTIONS_H

#include <burnish.h>

// In positional order, without other names for the same option. NULL past the last, or if the table
// is.
const AVOption *option_at(const AVOption *table, int index);

// The row that option_at() gives for this name; NULL if there is none.
const AVOption *option_named(const AVOption *table, const char *name);

// One of ours that is text with a range: a number, or an expression that gives one.
bool option_is_expression(const AVOption *option);

// `object` starts with its AVClass. After a failure the option's value is undefined.
int option_set(void *object, const char *name, const char *value, const BurnishObserver *observer);

// Notes in `given` the value that the object has just taken, or forgets it if it is the default.
int option_note(void *object, const char *name, const char *value, AVDictionary **given,
                const BurnishObserver *observer);

void option_describe(void *object, const AVOption *option, BurnishOptionInfo *info);

#endif
