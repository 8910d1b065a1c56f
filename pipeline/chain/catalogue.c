#include "catalogue.h"

#include "files/no_observer.h"
#include "host_filter.h"

#include <libavutil/avstring.h>
#include <string.h>

enum {
    LONGEST_NAME = 32,
    MOST_SLIPS = 2,
};

static BurnishFilterInfo public_info(Entry entry)
{
    const Filter *filter = entry.filter;
    if (filter)
        return (BurnishFilterInfo){filter->name,  filter->summary, filter->example,
                                   filter->notes, filter->options, NULL};
    if (entry.preset)
        return (BurnishFilterInfo){.name = entry.preset->name,
                                   .summary = entry.preset->summary,
                                   .levels = entry.preset->levels};
    return (BurnishFilterInfo){.name = entry.host->name, .summary = entry.host->description};
}

// Our filters, and then the presets.
static bool own_entry_at(int index, Entry *entry)
{
    int filters = 0;
    while (filter_at(filters))
        filters++;
    *entry = (Entry){filter_at(index), preset_at(index - filters), NULL};
    return entry->filter || entry->preset;
}

// Letters added, left out, replaced or swapped, whatever the case.
static int slips_between(const char *typed, const char *name)
{
    const int length = (int)strnlen(name, LONGEST_NAME);
    const int typed_length = (int)strnlen(typed, LONGEST_NAME);
    int slips[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (int i = 0; i <= typed_length; i++) {
        for (int j = 0; j <= length; j++) {
            int least = i + j;
            if (i && j)
                least = FFMIN3(slips[i - 1][j - 1] + (av_tolower(typed[i - 1]) != name[j - 1]),
                               slips[i - 1][j] + 1, slips[i][j - 1] + 1);
            if (i > 1 && j > 1 && typed[i - 1] == name[j - 2] && typed[i - 2] == name[j - 1])
                least = FFMIN(least, slips[i - 2][j - 2] + 1);
            slips[i][j] = least;
        }
    }
    return slips[typed_length][length];
}

typedef struct Guess {
    const char *name;
    int slips;
} Guess;

static void consider(Guess *best, const char *typed, const char *name)
{
    const int slips = slips_between(typed, name);
    if (slips < best->slips && 2 * (size_t)slips < strlen(name))
        *best = (Guess){name, slips};
}

static int report_unknown(const char *typed, const BurnishObserver *observer)
{
    Guess best = {NULL, MOST_SLIPS + 1};
    Entry entry;
    for (int i = 0; own_entry_at(i, &entry); i++)
        consider(&best, typed, public_info(entry).name);
    for (void *cursor = NULL; (entry.host = av_filter_iterate(&cursor));)
        if (host_filter_admit(entry.host, &(BurnishObserver){0}) >= 0)
            consider(&best, typed, entry.host->name);
    char hint[2 * LONGEST_NAME] = "";
    if (best.name)
        av_strlcatf(hint, sizeof hint, "did you mean %s? ", best.name);
    return report_error(observer, AVERROR(EINVAL),
                        "there is no filter '%s'; %s`burnish filters` lists ours, and `ffmpeg "
                        "-filters` the others",
                        typed, hint);
}

int catalogue_find(const char *name, Entry *entry, const BurnishObserver *observer)
{
    for (int i = 0; own_entry_at(i, entry); i++)
        if (!strcmp(public_info(*entry).name, name))
            return 0;
    entry->host = avfilter_get_by_name(name);
    return entry->host ? host_filter_admit(entry->host, observer) : report_unknown(name, observer);
}

bool burnish_filter_at(int index, BurnishFilterInfo *info)
{
    Entry entry;
    const bool exists = own_entry_at(index, &entry);
    if (exists)
        *info = public_info(entry);
    return exists;
}

int burnish_filter_find(const char *name, BurnishFilterInfo *info, const BurnishObserver *observer)
{
    Entry entry;
    const int status = catalogue_find(name, &entry, observer_or_none(observer));
    if (status >= 0)
        *info = public_info(entry);
    return status;
}
