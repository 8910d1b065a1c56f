// One filter of a chain, with its options: ours, a user's kernel or libavfilter's.
#ifndef BURNISH_LINK_H
#define BURNISH_LINK_H

#include "filter.h"

#include <burnish.h>
#include <libavfilter/avfilter.h>

#define ENABLE_OPTION "enable"

// What an `enable` expression can use.
enum {
    ENABLE_TIME,
    ENABLE_NUMBER,
    ENABLE_WIDTH,
    ENABLE_HEIGHT
};

typedef struct Link {
    const Filter *filter; // NULL for one of libavfilter's
    AVClass *class;
    void *options;
    struct UserKernel *kernel;
    const AVFilter *host;
    AVDictionary *given; // the options that are not at their defaults, as the user spelled them
    struct TableFile *table;
    const char *preset; // that it came from, if any
    bool is_off;
    bool recurses; // it has carried something from one frame to the next
} Link;

// It needs link_uninit() whatever this returns. A link of libavfilter's needs only its `host`.
int link_init(Link *link, const Filter *filter, const BurnishObserver *observer);
void link_uninit(Link *link);

const char *link_name(const Link *link);

// The option's value as the user spelled it; NULL at its default. An alias does not find it.
const char *link_given(const Link *link, const char *option);

// Reads options such as "2:planes=1".
int link_parse(Link *link, const char *text, const BurnishObserver *observer);

// A value that is refused changes nothing.
int link_set(Link *link, const char *option, const char *value, const BurnishObserver *observer);

// Writes the link as a part of a chain, for us or for libavfilter.
void link_print(const char *name, const AVDictionary *options, AVBPrint *text);

// The file that the filter writes; NULL if none.
const char *link_table_path(const Link *link);

bool link_describe_option(const Link *link, int index, BurnishOptionInfo *info);

// Replaces a user's kernel whose file has changed, if the new one builds. Returns whether it did.
bool link_reload(Link *link, Device *device, const BurnishObserver *observer);

#endif
