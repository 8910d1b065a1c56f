#include "options.h"

#include "report.h"

#include <libavutil/avstring.h>
#include <libavutil/eval.h>
#include <libavutil/mem.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const AVClass *class_of(const void *object)
{
    return *(const AVClass *const *)object;
}

static const AVOption *first_at_offset(const AVOption *table, int offset)
{
    while (table->type == AV_OPT_TYPE_CONST || table->offset != offset)
        table++;
    return table;
}

const AVOption *option_at(const AVOption *table, int index)
{
    for (const AVOption *row = table; row && row->name; row++)
        if (row->type != AV_OPT_TYPE_CONST && first_at_offset(table, row->offset) == row &&
            index-- == 0)
            return row;
    return NULL;
}

const AVOption *option_named(const AVOption *table, const char *name)
{
    for (const AVOption *row = table; row && row->name; row++)
        if (row->type != AV_OPT_TYPE_CONST && !strcmp(row->name, name))
            return first_at_offset(table, row->offset);
    return NULL;
}

bool option_is_expression(const AVOption *option)
{
    return option->type == AV_OPT_TYPE_STRING && option->min < option->max && !option->flags;
}

static BurnishOptionType type_of(const AVOption *option)
{
    switch (option->type) {
    case AV_OPT_TYPE_INT:
    case AV_OPT_TYPE_INT64:
    case AV_OPT_TYPE_BOOL:
        return BURNISH_OPTION_INTEGER;
    case AV_OPT_TYPE_FLOAT:
    case AV_OPT_TYPE_DOUBLE:
        return BURNISH_OPTION_REAL;
    default:
        return BURNISH_OPTION_TEXT;
    }
}

static void list_choices(const AVOption *table, const AVOption *option, BurnishOptionInfo *info)
{
    for (const AVOption *row = table; option->unit && row->name; row++) {
        if (row->type != AV_OPT_TYPE_CONST || !row->unit || strcmp(row->unit, option->unit) != 0 ||
            info->choice_count == FF_ARRAY_ELEMS(info->choices))
            continue;
        BurnishChoice *choice = &info->choices[info->choice_count++];
        av_strlcpy(choice->name, row->name, sizeof choice->name);
        choice->number = (double)row->default_val.i64;
    }
}

// While it holds a plain number, it can have a slider.
static void describe_expression(const AVOption *option, BurnishOptionInfo *info)
{
    char *end = NULL;
    const double number = av_strtod(info->text, &end);
    if (*end || end == info->text)
        return;
    info->type = BURNISH_OPTION_REAL;
    info->min = option->min;
    info->max = option->max;
    info->number = number;
    info->default_number = av_strtod(option->default_val.str, NULL);
}

void option_describe(void *object, const AVOption *option, BurnishOptionInfo *info)
{
    *info = (BurnishOptionInfo){.type = type_of(option)};
    av_strlcpy(info->name, option->name, sizeof info->name);
    av_strlcpy(info->help, option->help ? option->help : "", sizeof info->help);
    list_choices(class_of(object)->option, option, info);
    if (info->type == BURNISH_OPTION_TEXT) {
        uint8_t *text = NULL;
        if (av_opt_get(object, option->name, 0, &text) >= 0 && text)
            av_strlcpy(info->text, (const char *)text, sizeof info->text);
        av_free(text);
        if (option_is_expression(option))
            describe_expression(option, info);
        return;
    }
    const bool is_real = info->type == BURNISH_OPTION_REAL;
    info->min = option->min;
    info->max = option->max;
    info->default_number = is_real ? option->default_val.dbl : (double)option->default_val.i64;
    av_opt_get_double(object, option->name, 0, &info->number);
    snprintf(info->text, sizeof info->text, is_real ? "%g" : "%.0f", info->number);
    if (!is_real && info->choice_count > 1)
        info->type = BURNISH_OPTION_CHOICE;
    for (int i = info->choice_count - 1; i >= 0; i--)
        if (info->choices[i].number == info->number)
            av_strlcpy(info->text, info->choices[i].name, sizeof info->text);
}

static int report_unknown(const AVClass *class, const char *name, const BurnishObserver *observer)
{
    char known[1024] = "";
    const AVOption *option = NULL;
    for (int i = 0; (option = option_at(class->option, i)); i++)
        av_strlcatf(known, sizeof known, "%s%s", i ? ", " : "", option->name);
    return report_error(observer, AVERROR(EINVAL), "%s has no option '%s'; its options are %s",
                        class->class_name, name, known);
}

static int report_bad_value(const char *filter, const BurnishOptionInfo *option, const char *value,
                            const BurnishObserver *observer)
{
    char expected[512] = "";
    for (int i = 0; i < option->choice_count; i++)
        av_strlcatf(expected, sizeof expected, "%s%s", i ? " or " : "", option->choices[i].name);
    if (option->type == BURNISH_OPTION_INTEGER || option->type == BURNISH_OPTION_REAL)
        av_strlcatf(expected, sizeof expected, "%sa number from %g to %g", *expected ? " or " : "",
                    option->min, option->max);
    if (!*expected)
        return report_error(observer, AVERROR(EINVAL), "%s: %s (%s) cannot be '%s'", filter,
                            option->name, option->help, value);
    return report_error(observer, AVERROR(EINVAL), "%s: %s takes %s, not '%s'", filter,
                        option->name, expected, value);
}

int option_set(void *object, const char *name, const char *value, const BurnishObserver *observer)
{
    const AVOption *option = av_opt_find(object, name, NULL, 0, 0);
    if (!option)
        return report_unknown(class_of(object), name, observer);
    const int status = av_opt_set(object, name, value, 0);
    if (status == AVERROR(ENOMEM))
        return report_no_memory(observer);
    BurnishOptionInfo info;
    option_describe(object, option, &info);
    // libavutil's own range check lets NaN through.
    return status >= 0 && !isnan(info.number)
               ? 0
               : report_bad_value(class_of(object)->class_name, &info, value, observer);
}

int option_note(void *object, const char *name, const char *value, AVDictionary **given,
                const BurnishObserver *observer)
{
    const AVOption *option = object ? option_named(class_of(object)->option, name) : NULL;
    const bool is_default = option && av_opt_is_set_to_default(object, option) > 0;
    const int status = av_dict_set(given, option ? option->name : name, is_default ? NULL : value,
                                   AV_DICT_MATCH_CASE);
    return status < 0 ? report_no_memory(observer) : 0;
}
