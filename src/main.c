#include "commands.h"
#include "messages.h"

#include <libavutil/log.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Subcommand {
    const char *name;
    Command command;
    int (*run)(Arguments *arguments);
    const char *usage, *summary;
} Subcommand;

static const Subcommand subcommands[] = {
    {"convert", CONVERT, run_convert, "INPUT... [-vf CHAIN] -o OUTPUT",
     "filter into files, a pipe or a virtual camera"},
    {"play", PLAY, run_play, "INPUT... [-vf CHAIN]", "watch, compare and tune in a window"},
    {"bench", BENCH, run_bench, "INPUT -vf CHAIN", "tell whether a chain runs in real time"},
    {"diff", DIFF, run_diff, "A B [-o PICTURE]", "measure or draw the difference"},
    {"filters", FILTERS, run_filters, "[NAME]", "list the filters, or one's options"},
    {"devices", DEVICES, run_devices, "", "list OpenCL devices, cameras, microphones"},
};

static void print_usage(FILE *stream)
{
    fprintf(stream, "Burnish filters video on any OpenCL device.\n\n");
    for (size_t i = 0; i < FF_ARRAY_ELEMS(subcommands); i++)
        fprintf(stream, "  burnish %-8s%-32s%s\n", subcommands[i].name, subcommands[i].usage,
                subcommands[i].summary);
    fprintf(stream, "\n`burnish COMMAND --help` lists a command's options.\n");
}

static int run(const Subcommand *subcommand, int argc, char **argv)
{
    Arguments arguments;
    int status = arguments_parse(&arguments, subcommand->command, argc, argv) ? 0 : EXIT_USAGE;
    if (!status && arguments.help) {
        printf("burnish %s %s: %s\n\n", subcommand->name, subcommand->usage, subcommand->summary);
        print_options(subcommand->command);
    } else if (!status) {
        status = subcommand->run(&arguments);
    }
    arguments_free(&arguments);
    return status;
}

int main(int argc, char **argv)
{
    av_log_set_level(AV_LOG_QUIET);
    // Else PoCL compiles each kernel again for each size of launch, and gains nothing by it.
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (!strcmp(argv[1], "--version")) {
        printf("burnish %s, with FFmpeg %s\n", BURNISH_VERSION, av_version_info());
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < FF_ARRAY_ELEMS(subcommands); i++)
        if (!strcmp(argv[1], subcommands[i].name))
            return run(&subcommands[i], argc - 1, argv + 1);
    print_error("there is no command '%s'; see `burnish --help`", argv[1]);
    return EXIT_USAGE;
}
