#include "chain.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <math.h>
#include <string.h>

#define BLANKS " \t\r\n"

static BurnishFilterInfo public_info(const Filter *filter)
{
    return (BurnishFilterInfo){filter->name, filter->summary, filter->example, filter->notes,
                               filter->options};
}

static int find_filter(const char *name, const Filter **filter, const BurnishObserver *observer)
{
    char known[1024] = "";
    for (int i = 0; (*filter = filter_at(i)); i++) {
        if (!strcmp((*filter)->name, name))
            return 0;
        av_strlcatf(known, sizeof known, "%s%s", i ? ", " : "", (*filter)->name);
    }
    report_error(observer, 0, "there is no filter '%s'; the filters are %s", name, known);
    return AVERROR(EINVAL);
}

bool burnish_filter_at(int index, BurnishFilterInfo *info)
{
    const Filter *filter = filter_at(index);
    if (filter)
        *info = public_info(filter);
    return filter;
}

int burnish_filter_find(const char *name, BurnishFilterInfo *info, const BurnishObserver *observer)
{
    const Filter *filter = NULL;
    const int status = find_filter(name, &filter, observer);
    if (status >= 0)
        *info = public_info(filter);
    return status;
}

int chain_add(Chain *chain, const Filter *filter, const BurnishObserver *observer)
{
    Link *link = &chain->links[chain->count++];
    *link = (Link){.filter = filter};
    if (!filter->options)
        return 0;
    link->class = av_malloc(sizeof *link->class);
    link->options = link->class ? av_mallocz(filter->options_size) : NULL;
    if (!link->options)
        return report_no_memory(observer);
    *link->class = (AVClass){.class_name = filter->name,
                             .item_name = av_default_item_name,
                             .option = filter->options,
                             .version = LIBAVUTIL_VERSION_INT};
    *(const AVClass **)link->options = link->class;
    av_opt_set_defaults(link->options);
    return 0;
}

void chain_uninit(Chain *chain)
{
    for (int i = 0; i < chain->count; i++) {
        if (chain->links[i].options)
            av_opt_free(chain->links[i].options);
        av_free(chain->links[i].options);
        av_free(chain->links[i].class);
    }
    chain->count = 0;
}

static int report_unknown_option(const Filter *filter, const char *name,
                                 const BurnishObserver *observer)
{
    char known[1024] = "";
    for (const AVOption *option = filter->options; option && option->name; option++)
        av_strlcatf(known, sizeof known, "%s%s", *known ? ", " : "", option->name);
    return report_error(observer, AVERROR(EINVAL), "%s has no option '%s'; its options are %s",
                        filter->name, name, known);
}

int link_set(const Link *link, const char *option, const char *value,
             const BurnishObserver *observer)
{
    const AVOption *found = av_opt_find(link->options, option, NULL, 0, 0);
    if (!found)
        return report_unknown_option(link->filter, option, observer);
    double before = 0;
    double after = 0;
    av_opt_get_double(link->options, option, 0, &before);
    const int status = av_opt_set(link->options, option, value, 0);
    av_opt_get_double(link->options, option, 0, &after);
    // libavutil's own range check lets NaN through.
    if (status >= 0 && after >= found->min && after <= found->max)
        return 0;
    av_opt_set_double(link->options, option, before, 0);
    return report_error(observer, AVERROR(EINVAL), "%s: %s takes a number from %g to %g, not '%s'",
                        link->filter->name, option, found->min, found->max, value);
}

static int parse_options(const Link *link, const char *text, const BurnishObserver *observer)
{
    const AVOption *positional = link->filter->options;
    int status = 0;
    while (*text && status >= 0) {
        char *key = NULL;
        char *value = NULL;
        if (av_opt_get_key_value(&text, "=", ":", AV_OPT_FLAG_IMPLICIT_KEY, &key, &value) < 0)
            return report_no_memory(observer);
        if (key) {
            positional = NULL;
            status = link_set(link, key, value, observer);
        } else if (positional && positional->name) {
            status = link_set(link, positional++->name, value, observer);
        } else {
            status = report_error(observer, AVERROR(EINVAL),
                                  "%s: the value '%s' belongs to no option; write NAME=%s",
                                  link->filter->name, value, value);
        }
        av_free(key);
        av_free(value);
        text += *text == ':';
    }
    return status;
}

static int parse_filter(Chain *chain, const char **text, const BurnishObserver *observer)
{
    if (chain->count == BURNISH_MAX_FILTERS)
        return report_error(observer, AVERROR(EINVAL), "a chain holds at most %d filters",
                            BURNISH_MAX_FILTERS);
    char *name = av_get_token(text, "=,");
    *text += **text == '=';
    char *options = av_get_token(text, ",");
    const Filter *filter = NULL;
    int status = AVERROR(ENOMEM);
    if (name && options)
        status = find_filter(name, &filter, observer);
    else
        report_no_memory(observer);
    if (status >= 0)
        status = chain_add(chain, filter, observer);
    if (status >= 0)
        status = parse_options(&chain->links[chain->count - 1], options, observer);
    av_free(name);
    av_free(options);
    return status;
}

int chain_parse(Chain *chain, const char *text, const BurnishObserver *observer)
{
    int status = 0;
    while (text && text[strspn(text, BLANKS)] && status >= 0) {
        status = parse_filter(chain, &text, observer);
        text += *text == ',';
    }
    return status;
}

int burnish_chain_check(const char *chain, const BurnishObserver *observer)
{
    Chain parsed = {0};
    const int status = chain_parse(&parsed, chain, observer);
    chain_uninit(&parsed);
    return status;
}
