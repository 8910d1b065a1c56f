#include "arguments.h"

#include "messages.h"

#include <getopt.h>
#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <stdio.h>
#include <string.h>

enum {
    OPERAND = 1
};

static const char *without_dashes(const char *word)
{
    return word + strspn(word, "-");
}

// getopt takes abbreviations, whose meaning would change as options are added.
static const Option *spelled_out(const char *word, Command command)
{
    const char *name = without_dashes(word);
    const size_t length = strcspn(name, "=");
    for (int i = 0; command_option_at(i); i++) {
        const char *known = without_dashes(command_option_at(i)->spelling);
        if ((command_option_at(i)->commands & command) && strlen(known) == length &&
            !strncmp(known, name, length))
            return command_option_at(i);
    }
    return NULL;
}

static void note_input_words(Arguments *arguments, const Option *option, const char *value)
{
    if ((option->commands & (CONVERT | PLAY)) != (CONVERT | PLAY) ||
        av_match_name(without_dashes(option->spelling), "i,vf,y,stats,trace,quiet"))
        return;
    const char **end = arguments->input_words;
    while (*end)
        end++;
    end[0] = option->spelling;
    end[1] = option->value_name ? value : NULL;
}

static bool parse_words(Arguments *arguments, Command command, int argc, char **argv)
{
    struct option table[MOST_OPTIONS + 1] = {0};
    for (int i = 0; command_option_at(i); i++)
        table[i] = (struct option){
            without_dashes(command_option_at(i)->spelling),
            command_option_at(i)->value_name ? required_argument : no_argument, NULL, 0};
    for (;;) {
        const char *word = argv[optind];
        const int found = getopt_long_only(argc, argv, "-:", table, NULL);
        if (found == -1)
            return true;
        const Option *option = found == OPERAND ? command_option_at(0) : spelled_out(word, command);
        if (!option || found == '?') {
            print_error("%s has no option %s; see `burnish %s --help`", argv[0], word, argv[0]);
            return false;
        }
        if (found == ':') {
            print_error("%s needs a value: %s %s", word, option->spelling, option->value_name);
            return false;
        }
        if (!option->set(arguments, option, optarg))
            return false;
        note_input_words(arguments, option, optarg);
    }
}

static bool settle_cut(Arguments *arguments)
{
    BurnishInputParams *input = &arguments->input;
    if (input->end_us && (arguments->duration_us || input->end_us <= input->start_us)) {
        print_error("%s", arguments->duration_us ? "-t and -to both set the end; give one of them"
                                                 : "-to must be later than -ss");
        return false;
    }
    if (arguments->duration_us)
        input->end_us = av_sat_add64(input->start_us, arguments->duration_us);
    return true;
}

bool arguments_parse(Arguments *arguments, Command command, int argc, char **argv)
{
    *arguments = (Arguments){.command_name = argv[0],
                             .operands = av_calloc((size_t)argc + 1, sizeof(char *)),
                             .input_words = av_calloc(2 * (size_t)argc + 1, sizeof(char *))};
    if (!arguments->operands || !arguments->input_words) {
        print_error("out of memory");
        return false;
    }
    if (!parse_words(arguments, command, argc, argv))
        return false;
    while (optind < argc) // after "--"
        arguments->operands[arguments->operand_count++] = argv[optind++];
    arguments->input.path = arguments->operands[0];
    arguments->engine.overwrite = arguments->output.overwrite;
    arguments->input.options = arguments->demuxer_options;
    arguments->output.encoder_options = arguments->encoder_options;
    return settle_cut(arguments);
}

void arguments_free(Arguments *arguments)
{
    av_freep(&arguments->operands);
    av_freep(&arguments->input_words);
    for (int i = 0; i < MOST_DEVICES; i++)
        av_freep(&arguments->devices[i]);
    av_dict_free(&arguments->demuxer_options);
    av_dict_free(&arguments->encoder_options);
}

void print_options(Command command)
{
    for (int i = 0; command_option_at(i); i++) {
        const Option *option = command_option_at(i);
        char usage[64];
        snprintf(usage, sizeof usage, "%s %s", option->spelling,
                 option->value_name ? option->value_name : "");
        if ((option->commands & command) && option->help)
            printf("  %-22s%s\n", usage, option->help);
    }
}
