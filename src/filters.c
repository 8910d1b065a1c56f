#include "commands.h"
#include "messages.h"

#include <libavutil/avstring.h>
#include <stdio.h>
#include <stdlib.h>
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

// A bar in the text would end the cell.
static void print_cell(const char *text)
{
    printf(" ");
    for (; *text; text++)
        printf("%s%c", *text == '|' ? "\\" : "", *text);
    printf(" |");
}

static void print_option(const AVOption *option, const AVOption *all, bool markdown)
{
    char name[64];
    char range[128];
    char number[32];
    const bool has_alias = option[1].name && option[1].offset == option->offset;
    snprintf(name, sizeof name, "%s%s%s", option->name, has_alias ? ", " : "",
             has_alias ? option[1].name : "");
    const char *value = describe_range(range, sizeof range, option, all);
    if (option->type == AV_OPT_TYPE_STRING) {
        value = *option->default_val.str ? option->default_val.str : "none";
    } else if (!value) {
        const bool is_whole = option->type == AV_OPT_TYPE_INT || option->type == AV_OPT_TYPE_BOOL;
        snprintf(number, sizeof number, "%g",
                 is_whole ? (double)option->default_val.i64 : option->default_val.dbl);
        value = number;
    }
    if (!markdown) {
        printf("  %s (%s; default %s)\n      %s\n", name, range, value, option->help);
        return;
    }
    printf("| `%s` |", name);
    print_cell(range);
    print_cell(value);
    print_cell(option->help);
    printf("\n");
}

static void print_filter(const BurnishFilterInfo *filter, bool markdown)
{
    if (markdown)
        printf("\n## %s\n\n%s.\n\n| option | range | default | meaning |\n|---|---|---|---|\n",
               filter->name, filter->summary);
    else
        printf("%s: %s.\n\n", filter->name, filter->summary);
    for (const AVOption *option = filter->options; option->name; option++)
        if (option->help)
            print_option(option, filter->options, markdown);
    printf("\n%s\n\nExample: `-vf %s`\n", filter->notes, filter->example);
}

static void print_preset(const BurnishFilterInfo *preset, bool markdown)
{
    printf(markdown ? "\n## %s\n\n%s.\n\n| preset | chain |\n|---|---|\n" : "%s: %s.\n\n",
           preset->name, preset->summary);
    for (int i = 0; i < BURNISH_PRESET_LEVELS; i++)
        printf(markdown ? "| `%s=%s` | `%s` |\n" : "  %s=%s\n      %s\n", preset->name,
               preset->levels[i].name, preset->levels[i].chain);
    printf("\nThe default is medium: `-vf %s`\n", preset->name);
}

static void print_entry(const BurnishFilterInfo *entry, bool markdown)
{
    if (entry->levels)
        print_preset(entry, markdown);
    else if (entry->options)
        print_filter(entry, markdown);
    else
        printf("%s: %s\n\nThis is FFmpeg's filter, and runs on the host. `ffmpeg -h filter=%s` "
               "lists its options.\n",
               entry->name, entry->summary ? entry->summary : "", entry->name);
}

static void print_all(bool markdown)
{
    if (markdown)
        printf("# Filters\n\nWritten by `burnish filters --markdown`. Options are in the order of "
               "their positional form. [Chains](chains.md) has the rules that all "
               "filters share.\n");
    BurnishFilterInfo filter;
    for (int i = 0; burnish_filter_at(i, &filter); i++) {
        if (markdown)
            print_entry(&filter, true);
        else
            printf("%-14s%s%s\n", filter.name, filter.levels ? "Preset. " : "", filter.summary);
    }
}

int run_filters(Arguments *arguments)
{
    if (!arguments->operand_count)
        print_all(arguments->markdown);
    for (int i = 0; i < arguments->operand_count; i++) {
        BurnishFilterInfo filter;
        if (burnish_filter_find(arguments->operands[i], &filter,
                                &(BurnishObserver){.message = print_message}) < 0)
            return EXIT_USAGE;
        print_entry(&filter, arguments->markdown);
    }
    return EXIT_SUCCESS;
}
