#include "man_page.h"

#include "commands.h"
#include "option_text.h"

#include <libavutil/avstring.h>
#include <stdarg.h>
#include <stdio.h>

// Fills in `markup`, which is roff, with a text for each %s. The texts are never taken for roff.
static void print_roff(const char *markup, ...)
{
    va_list texts;
    va_start(texts, markup);
    for (const char *at = markup; *at; at++) {
        if (!av_strstart(at, "%s", NULL)) {
            putchar(*at);
            continue;
        }
        at++;
        printf("\\&");
        for (const char *text = va_arg(texts, const char *); *text; text++) {
            switch (*text) {
            case '\\':
                printf("\\e");
                break;
            case '-':
                printf("\\-");
                break;
            case '\'':
                printf("\\(aq");
                break;
            case ',':
                printf(",\\:"); // a long chain may break here
                break;
            case '`':
                break;
            default:
                putchar(*text == '\n' ? ' ' : *text);
            }
        }
    }
    va_end(texts);
}

static void print_synopsis(void)
{
    const Subcommand *subcommand = NULL;
    print_roff(".SH SYNOPSIS\n");
    for (int i = 0; (subcommand = subcommand_at(i)); i++)
        print_roff(".TP\n\\fBburnish %s\\fR %s\n%s\n", subcommand->name, subcommand->usage,
                   subcommand->summary);
}

static void print_command_option(const Option *option, const Option *next)
{
    print_roff(".TP\n\\fB%s\\fR", option->spelling);
    if (next && !next->help)
        print_roff(", \\fB%s\\fR", next->spelling);
    if (option->value_name)
        print_roff(" \\fI%s\\fR", option->value_name);
    print_roff("\n%s\n", option->help);
    const char *separator = "[";
    for (int i = 0; subcommand_at(i); i++) {
        if (option->commands & subcommand_at(i)->command) {
            print_roff("%s%s", separator, subcommand_at(i)->name);
            separator = ", ";
        }
    }
    print_roff("]\n");
}

static void print_filter(const BurnishFilterInfo *filter)
{
    print_roff(".SS %s\n%s.\n", filter->name, filter->summary);
    if (filter->levels) {
        for (int i = 0; i < BURNISH_PRESET_LEVELS; i++)
            print_roff(".TP\n\\fB%s=%s\\fR\n%s\n", filter->name, filter->levels[i].name,
                       filter->levels[i].chain);
        return;
    }
    for (const AVOption *option = filter->options; option->name; option++) {
        if (!option->help)
            continue;
        const OptionText text = option_text(option, filter->options);
        print_roff(".TP\n\\fB%s\\fR (%s; default %s)\n%s\n", text.name, text.range, text.usual,
                   option->help);
    }
    print_roff(".PP\n%s\n.PP\nExample: \\fB\\-vf %s\\fR\n", filter->notes ? filter->notes : "",
               filter->example);
}

void print_man_page(void)
{
    print_roff(".TH BURNISH 1 \"\" \"Burnish %s\" \"User Commands\"\n.nh\n.ad l\n"
               ".SH NAME\nburnish \\- filter video on any OpenCL device\n",
               burnish_version());
    print_synopsis();
    print_roff(".SH DESCRIPTION\n"
               "Burnish cleans up film, tape, scans and webcams on a GPU, or else on the CPU.\n"
               "A CHAIN has FFmpeg's syntax, and may mix the filters below with FFmpeg's.\n"
               "An output file gets its name only when it is complete.\n"
               ".SH OPTIONS\n"
               "Options may come in any order, and cannot be abbreviated.\n"
               "The commands that take each stand in brackets.\n");
    for (int i = 0; command_option_at(i); i++)
        if (command_option_at(i)->help)
            print_command_option(command_option_at(i), command_option_at(i + 1));
    print_roff(".SH FILTERS\nOptions are in the order of their positional form.\n"
               "A preset stands for a chain, and its default level is medium.\n");
    BurnishFilterInfo filter;
    for (int i = 0; burnish_filter_at(i, &filter); i++)
        print_filter(&filter);
    print_roff(".SH FILES\n.TP\n.I \\(ti/.cache/burnish\nCompiled kernels; safe to delete.\n"
               "XDG_CACHE_HOME moves it.\n"
               ".SH EXIT STATUS\n"
               "0 when done, 1 on failure, 2 for wrong usage and 130 when interrupted.\n"
               ".SH SEE ALSO\n.BR ffmpeg\\-filters (1),\nand the manual in\n"
               ".IR share/doc/burnish .\n");
}
