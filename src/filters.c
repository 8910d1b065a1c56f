#include "commands.h"
#include "messages.h"

#include <stdio.h>
#include <stdlib.h>

static void print_option(const AVOption *option, bool markdown)
{
    char range[64];
    char value[64];
    snprintf(range, sizeof range, "%g to %g", option->min, option->max);
    snprintf(value, sizeof value, "%g",
             option->type == AV_OPT_TYPE_INT ? (double)option->default_val.i64
                                             : option->default_val.dbl);
    if (markdown)
        printf("| `%s` | %s | %s | %s |\n", option->name, range, value, option->help);
    else
        printf("  %-12s%-14s%-9s%s\n", option->name, range, value, option->help);
}

static void print_filter(const BurnishFilterInfo *filter, bool markdown)
{
    if (markdown)
        printf("\n## %s\n\n%s.\n\n| option | range | default | meaning |\n|---|---|---|---|\n",
               filter->name, filter->summary);
    else
        printf("%s: %s.\n\n  %-12s%-14s%s\n", filter->name, filter->summary, "option", "range",
               "default");
    for (const AVOption *option = filter->options; option->name; option++)
        print_option(option, markdown);
    printf("\n%s\n\nExample: `-vf %s`\n", filter->notes, filter->example);
}

static void print_all(bool markdown)
{
    if (markdown)
        printf("# Filters\n\nWritten by `burnish filters --markdown`. Options are in the order of "
               "their positional form. [The command](command.md#chains) has the rules that all "
               "filters share.\n");
    BurnishFilterInfo filter;
    for (int i = 0; burnish_filter_at(i, &filter); i++) {
        if (markdown)
            print_filter(&filter, true);
        else
            printf("%-13s%s\n", filter.name, filter.summary);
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
        print_filter(&filter, arguments->markdown);
    }
    return EXIT_SUCCESS;
}
