#include "completion.h"

#include "commands.h"

#include <libavfilter/avfilter.h>
#include <libavutil/avstring.h>
#include <stdio.h>
#include <string.h>

typedef struct Typed {
    const char *command, *previous; // NULL before there is one
    const char *last;               // the word at the cursor, without its quotes
    const char *replaced;           // an end of it; bash breaks words at : and = too
} Typed;

// In place, as a shell does.
static Typed split(char *line)
{
    Typed typed = {.last = line};
    char *to = line;
    char quote = '\0';
    for (const char *from = line; *from; from++) {
        if (quote ? *from == quote : *from == '\'' || *from == '"') {
            quote = (char)(quote ? '\0' : *from);
        } else if (*from == '\\' && quote != '\'' && from[1]) {
            *to++ = *++from;
        } else if (quote || !av_isspace(*from)) {
            *to++ = *from;
        } else if (to > typed.last) {
            *to++ = '\0';
            typed.command = typed.previous && !typed.command ? typed.last : typed.command;
            typed.previous = typed.last;
            typed.last = to;
        }
    }
    *to = '\0';
    return typed;
}

// `part` is the end of the last word that `name` would complete.
static void offer(const Typed *typed, const char *part, const char *name, const char *ending)
{
    const int kept = (int)(part - typed->replaced);
    if (av_strstart(name, part, NULL))
        printf("%.*s%s%s\n", FFMAX(kept, 0), typed->replaced, name + FFMAX(-kept, 0), ending);
}

// FFmpeg's several hundred show only once a letter narrows them down.
static void offer_filters(const Typed *typed, const char *part)
{
    BurnishFilterInfo info;
    for (int i = 0; burnish_filter_at(i, &info); i++)
        offer(typed, part, info.name, "");
    const AVFilter *filter = NULL;
    for (void *cursor = NULL; *part && (filter = av_filter_iterate(&cursor));)
        if (burnish_filter_find(filter->name, &info, NULL) >= 0 && !info.options && !info.levels)
            offer(typed, part, filter->name, "");
}

static const char *after_last(const char *text, char mark)
{
    const char *found = strrchr(text, mark);
    return found ? found + 1 : text;
}

static void offer_filter_options(const Typed *typed, const char *name, const char *part)
{
    BurnishFilterInfo info;
    if (burnish_filter_find(name, &info, NULL) < 0)
        return;
    for (int i = 0; info.levels && i < BURNISH_PRESET_LEVELS; i++)
        offer(typed, part, info.levels[i].name, "");
    const AVFilter *host = info.options ? NULL : avfilter_get_by_name(name);
    const AVOption *option = host && host->priv_class ? host->priv_class->option : info.options;
    for (; option && option->name; option++)
        if (option->type != AV_OPT_TYPE_CONST)
            offer(typed, part, option->name, "=");
}

static void offer_chain(const Typed *typed)
{
    const char *link = after_last(typed->last, ',');
    link += strspn(link, " ");
    const size_t length = strcspn(link, "=");
    if (!link[length]) {
        offer_filters(typed, link);
        return;
    }
    char name[64];
    av_strlcpy(name, link, FFMIN(length + 1, sizeof name));
    offer_filter_options(typed, name, after_last(link + length + 1, ':'));
}

static void offer_arguments(const Typed *typed, Command command)
{
    const Option *option = NULL;
    for (int i = 0; (option = command_option_at(i)); i++) {
        if (!(option->commands & command) || !option->value_name ||
            strcmp(option->spelling, typed->previous) != 0)
            continue;
        if (!strcmp(option->value_name, "CHAIN"))
            offer_chain(typed);
        return;
    }
    for (int i = 0; *typed->last == '-' && (option = command_option_at(i)); i++)
        if (option->commands & command)
            offer(typed, typed->last, option->spelling, "");
    if (command == FILTERS)
        offer_filters(typed, typed->last);
}

void print_completions(char *line, const char *word)
{
    Typed typed = split(line);
    const size_t length = strlen(typed.last);
    if (!typed.previous || strlen(word) > length)
        return;
    typed.replaced = typed.last + length - strlen(word);
    const Subcommand *subcommand = NULL;
    for (int i = 0; (subcommand = subcommand_at(i)); i++) {
        if (!typed.command)
            offer(&typed, typed.last, subcommand->name, "");
        else if (!strcmp(typed.command, subcommand->name))
            offer_arguments(&typed, subcommand->command);
    }
    if (!typed.command && *typed.last == '-') {
        offer(&typed, typed.last, "--help", "");
        offer(&typed, typed.last, "--version", "");
    }
}
