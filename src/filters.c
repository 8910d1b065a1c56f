#include "commands.h"
#include "messages.h"
#include "option_text.h"

#include <stdio.h>
#include <stdlib.h>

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
    const OptionText text = option_text(option, all);
    if (!markdown) {
        printf("  %s (%s; default %s)\n      %s\n", text.name, text.range, text.usual,
               option->help);
        return;
    }
    printf("| `%s` |", text.name);
    print_cell(text.range);
    print_cell(text.usual);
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
    printf("\n%s\n\nExample: `-vf %s`\n", filter->notes ? filter->notes : "", filter->example);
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
