#include "option_text.h"

#include <libavutil/avstring.h>
#include <stdio.h>
#include <string.h>

// Returns the name of the default, if its values have names.
static const char *describe_range(char *text, size_t size, const AVOption *option,
                                  const AVOption *all)
{
    const char *default_name = NULL;
    *text = '\0';
    for (const AVOption *choice = all; option->unit && choice->name; choice++) {
        if (choice->type != AV_OPT_TYPE_CONST || strcmp(choice->unit, option->unit) != 0)
            continue;
        av_strlcatf(text, size, "%s%s", *text ? ", " : "", choice->name);
        if (choice->default_val.i64 == option->default_val.i64)
            default_name = choice->name;
    }
    if (option->type == AV_OPT_TYPE_STRING && option->min == option->max)
        av_strlcat(text, "text", size);
    else if (option->type == AV_OPT_TYPE_BOOL)
        av_strlcat(text, "0 or 1", size);
    else if (option->max == INT_MAX)
        av_strlcatf(text, size, option->min < 0 ? "any number" : "%g or more", option->min);
    else if (!*text)
        av_strlcatf(text, size, "%g to %g", option->min, option->max);
    return default_name;
}

OptionText option_text(const AVOption *option, const AVOption *all)
{
    OptionText text;
    const bool has_alias = option[1].name && option[1].offset == option->offset;
    snprintf(text.name, sizeof text.name, "%s%s%s", option->name, has_alias ? ", " : "",
             has_alias ? option[1].name : "");
    const char *word = describe_range(text.range, sizeof text.range, option, all);
    if (option->type == AV_OPT_TYPE_STRING)
        word = *option->default_val.str ? option->default_val.str : "none";
    const bool is_whole = option->type == AV_OPT_TYPE_INT || option->type == AV_OPT_TYPE_BOOL;
    if (word)
        av_strlcpy(text.usual, word, sizeof text.usual);
    else
        snprintf(text.usual, sizeof text.usual, "%g",
                 is_whole ? (double)option->default_val.i64 : option->default_val.dbl);
    return text;
}
