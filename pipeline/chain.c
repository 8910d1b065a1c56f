#include "chain.h"

#include <libavformat/avformat.h>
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

static char **text_of(const Link *link, const AVOption *option)
{
    return (char **)((char *)link->options + option->offset);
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
    ((OptionsHeader *)link->options)->class = link->class;
    av_opt_set_defaults(link->options);
    // That call does not tell when it has no memory for a string.
    for (const AVOption *option = filter->options; option->name; option++)
        if (option->type == AV_OPT_TYPE_STRING && !*text_of(link, option))
            return report_no_memory(observer);
    return 0;
}

static void free_options(OptionsHeader *options)
{
    av_expr_free(options->enable);
    av_opt_free(options);
}

void chain_uninit(Chain *chain)
{
    for (Link *link = chain->links; link < chain->links + chain->count; link++) {
        if (link->table)
            output_file_abandon(link->table, false);
        if (link->options)
            free_options(link->options);
        av_free(link->table);
        av_free(link->options);
        av_free(link->class);
    }
    chain->count = 0;
}

int chain_open_tables(Chain *chain, bool overwrite, const BurnishObserver *observer)
{
    int status = 0;
    for (Link *link = chain->links; link < chain->links + chain->count && status >= 0; link++) {
        const AVOption *option = av_opt_find(link->options, TABLE_OPTION, NULL, 0, 0);
        const char *path = option ? *text_of(link, option) : "";
        if (!*path)
            continue;
        // This also keeps a slip of the hand from replacing the input or the output.
        if (!av_match_ext(path, "csv") || strstr(path, "://"))
            return report_error(observer, AVERROR(EINVAL),
                                "%s: %s takes a file that ends in .csv, not '%s'",
                                link->filter->name, TABLE_OPTION, path);
        link->table = av_malloc(sizeof *link->table);
        if (!link->table)
            return report_no_memory(observer);
        status = output_file_open(link->table, path, overwrite, (const char *[]){NULL}, observer);
        ((OptionsHeader *)link->options)->table = link->table->io;
    }
    return status;
}

int chain_commit_tables(Chain *chain)
{
    int status = 0;
    for (Link *link = chain->links; link < chain->links + chain->count && status >= 0; link++) {
        if (link->table) {
            status = output_file_commit(link->table);
            av_freep(&link->table);
            ((OptionsHeader *)link->options)->table = NULL;
        }
    }
    return status;
}

// Skips other names for the same option, and the names of values. NULL past the last.
static const AVOption *next_option(const AVOption *option)
{
    while (option->name && !option->help)
        option++;
    return option->name ? option : NULL;
}

static int report_unknown_option(const Filter *filter, const char *name,
                                 const BurnishObserver *observer)
{
    char known[1024] = "";
    for (const AVOption *option = filter->options; (option = next_option(option)); option++)
        av_strlcatf(known, sizeof known, "%s, ", option->name);
    return report_error(observer, AVERROR(EINVAL),
                        "%s has no option '%s'; its options are %senable", filter->name, name,
                        known);
}

static int report_bad_value(const Filter *filter, const AVOption *option, const char *value,
                            const BurnishObserver *observer)
{
    char expected[256] = "";
    for (const AVOption *choice = filter->options; option->unit && choice->name; choice++)
        if (choice->type == AV_OPT_TYPE_CONST && !strcmp(choice->unit, option->unit))
            av_strlcatf(expected, sizeof expected, "%s%s", *expected ? " or " : "", choice->name);
    if (!*expected)
        av_strlcatf(expected, sizeof expected, "a number from %g to %g", option->min, option->max);
    return report_error(observer, AVERROR(EINVAL), "%s: %s takes %s, not '%s'", filter->name,
                        option->name, expected, value);
}

static int set_enable(const Filter *filter, OptionsHeader *options, const char *text,
                      const BurnishObserver *observer)
{
    static const char *const names[] = {[ENABLE_TIME] = "t",
                                        [ENABLE_NUMBER] = "n",
                                        [ENABLE_WIDTH] = "w",
                                        [ENABLE_HEIGHT] = "h",
                                        NULL};
    AVExpr *enable = NULL;
    if (av_expr_parse(&enable, text, names, NULL, NULL, NULL, NULL, 0, NULL) < 0)
        return report_error(observer, AVERROR(EINVAL),
                            "%s: enable takes an expression of t, n, w and h, in quotes if it has "
                            "commas, as in enable='between(t,10,20)'; not '%s'",
                            filter->name, text);
    av_expr_free(options->enable);
    options->enable = enable;
    return 0;
}

static int set_option(const Filter *filter, void *options, const char *name, const char *value,
                      const BurnishObserver *observer)
{
    if (!strcmp(name, "enable"))
        return set_enable(filter, options, value, observer);
    const AVOption *option = av_opt_find(options, name, NULL, 0, 0);
    if (!option)
        return report_unknown_option(filter, name, observer);
    const int status = av_opt_set(options, name, value, 0);
    if (option->type == AV_OPT_TYPE_STRING)
        return status < 0 ? report_no_memory(observer) : 0;
    // libavutil's own range check lets NaN through.
    double number = 0;
    av_opt_get_double(options, name, 0, &number);
    const bool is_valid = status >= 0 && number >= option->min && number <= option->max;
    return is_valid ? 0 : report_bad_value(filter, option, value, observer);
}

static int prepare(const Filter *filter, void *options, const BurnishObserver *observer)
{
    return filter->prepare ? filter->prepare(options, observer) : 0;
}

int link_set(const Link *link, const char *option, const char *value,
             const BurnishObserver *observer)
{
    const Filter *filter = link->filter;
    if (!strcmp(option, TABLE_OPTION))
        return report_error(observer, AVERROR(EINVAL), "%s: %s cannot change while it runs",
                            filter->name, option);
    if (!strcmp(option, "enable"))
        return set_enable(filter, link->options, value, observer);
    OptionsHeader *trial = av_memdup(link->options, filter->options_size);
    if (!trial)
        return report_no_memory(observer);
    int status = av_opt_copy(trial, link->options) < 0 ? report_no_memory(observer) : 0;
    if (status >= 0)
        status = set_option(filter, trial, option, value, observer);
    if (status >= 0)
        status = prepare(filter, trial, observer);
    av_opt_free(status < 0 ? trial : link->options);
    if (status >= 0)
        memcpy(link->options, trial, filter->options_size);
    av_free(trial);
    return status;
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
            status = set_option(link->filter, link->options, key, value, observer);
        } else if (positional) {
            status = set_option(link->filter, link->options, positional->name, value, observer);
            positional = next_option(positional + 1);
        } else {
            status = report_error(observer, AVERROR(EINVAL),
                                  "%s: the value '%s' belongs to no option; write NAME=%s",
                                  link->filter->name, value, value);
        }
        av_free(key);
        av_free(value);
        text += *text == ':';
    }
    return status < 0 ? status : prepare(link->filter, link->options, observer);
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
    if (status >= 0 && chain->links[chain->count - 1].options)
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
