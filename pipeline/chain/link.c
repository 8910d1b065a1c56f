#include "link.h"

#include "host_filter.h"
#include "opencl/user_kernel.h"
#include "options.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <string.h>

static const char *text_of(const Link *link, const AVOption *option)
{
    return *(char **)((char *)link->options + option->offset);
}

int link_init(Link *link, const Filter *filter, const BurnishObserver *observer)
{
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
        if (option->type == AV_OPT_TYPE_STRING && !text_of(link, option))
            return report_no_memory(observer);
    return 0;
}

void link_uninit(Link *link)
{
    if (link->options) {
        av_expr_free(((OptionsHeader *)link->options)->enable);
        av_opt_free(link->options);
    }
    av_free(link->options);
    av_free(link->class);
    av_dict_free(&link->given);
    user_kernel_free(&link->kernel);
}

const char *link_name(const Link *link)
{
    return link->host ? link->host->name : link->filter->name;
}

const char *link_given(const Link *link, const char *option)
{
    const AVDictionaryEntry *entry = av_dict_get(link->given, option, NULL, AV_DICT_MATCH_CASE);
    return entry ? entry->value : NULL;
}

static const AVOption *table_of(const Link *link)
{
    return link->host ? host_filter_options(link->host) : link->filter->options;
}

static const AVOption *table_option(const Link *link)
{
    return link->host ? host_filter_table_option(link->host)
                      : option_named(table_of(link), TABLE_OPTION);
}

const char *link_table_path(const Link *link)
{
    const AVOption *option = table_option(link);
    if (!option)
        return NULL;
    const char *given = link_given(link, option->name);
    const char *path = given ? given : option->default_val.str;
    return path && *path ? path : NULL;
}

static int set_enable(Link *link, const char *text, const BurnishObserver *observer)
{
    static const char *const names[] = {[ENABLE_TIME] = "t",
                                        [ENABLE_NUMBER] = "n",
                                        [ENABLE_WIDTH] = "w",
                                        [ENABLE_HEIGHT] = "h",
                                        NULL};
    OptionsHeader *options = link->options;
    AVExpr *enable = NULL;
    if (av_expr_parse(&enable, text, names, NULL, NULL, NULL, NULL, 0, NULL) < 0)
        return report_error(observer, AVERROR(EINVAL),
                            "%s: enable takes an expression of t, n, w and h, in quotes if it has "
                            "commas, as in enable='between(t,10,20)'; not '%s'",
                            link_name(link), text);
    av_expr_free(options->enable);
    options->enable = enable;
    return option_note(NULL, ENABLE_OPTION, text, &link->given, observer);
}

// From here on the link has the kernel's own descriptor, with its parameters among the options.
static int load_kernel(Link *link, const char *path, const BurnishObserver *observer)
{
    const int status = user_kernel_read(&link->kernel, path, observer);
    if (status >= 0) {
        link->filter = user_kernel_attach(link->kernel, link->options);
        link->class->option = link->filter->options;
    }
    return status;
}

static bool names_kernel(const Link *link, const char *option)
{
    return link->options && !strcmp(link_name(link), opencl_filter.name) &&
           !strcmp(option, KERNEL_FILE_OPTION);
}

static int take_option(Link *link, const char *name, const char *value,
                       const BurnishObserver *observer)
{
    if (link->host)
        return host_filter_take(link, name, value, observer);
    if (!strcmp(name, ENABLE_OPTION))
        return set_enable(link, value, observer);
    if (link->kernel && names_kernel(link, name))
        return report_error(observer, AVERROR(EINVAL), "%s takes one file, once", link_name(link));
    int status = option_set(link->options, name, value, observer);
    if (status >= 0 && names_kernel(link, name))
        status = load_kernel(link, value, observer);
    return status < 0 ? status : option_note(link->options, name, value, &link->given, observer);
}

static int check_options(const Link *link, const BurnishObserver *observer)
{
    if (link->host)
        return host_filter_check(link, observer);
    return link->filter->prepare ? link->filter->prepare(link->options, observer) : 0;
}

int link_parse(Link *link, const char *text, const BurnishObserver *observer)
{
    int position = 0; // negative once an option has been named
    int status = 0;
    while (*text && status >= 0) {
        char *key = NULL;
        char *value = NULL;
        if (av_opt_get_key_value(&text, "=", ":", AV_OPT_FLAG_IMPLICIT_KEY, &key, &value) < 0)
            return report_no_memory(observer);
        position = key ? -1 : position;
        const AVOption *positional = position < 0 ? NULL : option_at(table_of(link), position++);
        if (key || positional)
            status = take_option(link, key ? key : positional->name, value, observer);
        else
            status = report_error(observer, AVERROR(EINVAL),
                                  "%s: the value '%s' belongs to no option; write NAME=%s",
                                  link_name(link), value, value);
        av_free(key);
        av_free(value);
        text += *text == ':';
    }
    return status < 0 ? status : check_options(link, observer);
}

// The copy has options of its own, and shares everything else.
static int copy_options(Link *copy, const Link *link, const BurnishObserver *observer)
{
    *copy = *link;
    copy->given = NULL;
    if (link->options) {
        copy->options = av_memdup(link->options, link->filter->options_size);
        if (!copy->options || av_opt_copy(copy->options, link->options) < 0)
            return report_no_memory(observer);
    }
    const int status = av_dict_copy(&copy->given, link->given, AV_DICT_MATCH_CASE);
    return status < 0 ? report_no_memory(observer) : 0;
}

int link_set(Link *link, const char *option, const char *value, const BurnishObserver *observer)
{
    const AVOption *table = table_option(link);
    if (table && table == option_named(table_of(link), option))
        return report_error(observer, AVERROR(EINVAL), "%s: %s cannot change while it runs",
                            link_name(link), option);
    if (link->options && !strcmp(option, ENABLE_OPTION))
        return set_enable(link, value, observer);
    Link trial;
    int status = copy_options(&trial, link, observer);
    if (status >= 0)
        status = take_option(&trial, option, value, observer);
    if (status >= 0)
        status = check_options(&trial, observer);
    if (trial.options)
        av_opt_free(status < 0 ? trial.options : link->options);
    if (status >= 0 && trial.options && link->options)
        memcpy(link->options, trial.options, link->filter->options_size);
    if (status >= 0)
        FFSWAP(AVDictionary *, link->given, trial.given);
    av_free(trial.options);
    av_dict_free(&trial.given);
    return status;
}

// A value is read twice: as a part of the chain, and then as one of its filter's options.
static void print_value(const char *value, AVBPrint *text)
{
    AVBPrint once;
    av_bprint_init(&once, 0, AV_BPRINT_SIZE_UNLIMITED);
    av_bprint_escape(&once, value, ":", AV_ESCAPE_MODE_BACKSLASH, 0);
    if (strpbrk(once.str, "\\',;[] \t\r\n"))
        av_bprint_escape(text, once.str, NULL, AV_ESCAPE_MODE_QUOTE, 0);
    else
        av_bprintf(text, "%s", once.str);
    av_bprint_finalize(&once, NULL);
}

void link_print(const char *name, const AVDictionary *options, AVBPrint *text)
{
    av_bprintf(text, "%s%s", text->len ? "," : "", name);
    const AVDictionaryEntry *entry = NULL;
    for (char separator = '='; (entry = av_dict_get(options, "", entry, AV_DICT_IGNORE_SUFFIX));
         separator = ':') {
        av_bprintf(text, "%c%s=", separator, entry->key);
        print_value(entry->value, text);
    }
}

bool link_describe_option(const Link *link, int index, BurnishOptionInfo *info)
{
    const AVOption *option = option_at(table_of(link), index);
    if (option && link->host)
        return host_filter_describe(link, option, info);
    if (option)
        option_describe(link->options, option, info);
    return option;
}

bool link_reload(Link *link, Device *device, const BurnishObserver *observer)
{
    if (!link->kernel || !user_kernel_has_changed(link->kernel))
        return false;
    Link fresh;
    int status = link_init(&fresh, &opencl_filter, observer);
    if (status >= 0)
        status = take_option(&fresh, KERNEL_FILE_OPTION, link->kernel->path, observer);
    if (status >= 0)
        status = user_kernel_try(fresh.kernel, link->kernel, device, observer);
    // A parameter that has gone, or whose range no longer holds its value, is dropped.
    const AVDictionaryEntry *entry = NULL;
    while (status >= 0 && (entry = av_dict_get(link->given, "", entry, AV_DICT_IGNORE_SUFFIX)))
        link_set(&fresh, entry->key, entry->value, &(BurnishObserver){0});
    fresh.is_off = link->is_off;
    if (status >= 0)
        FFSWAP(Link, *link, fresh);
    link_uninit(&fresh);
    return status >= 0;
}
