#include "commands.h"
#include "completion.h"
#include "man_page.h"
#include "messages.h"

#include <libavutil/log.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_usage(FILE *stream)
{
    fprintf(stream, "Burnish filters video on any OpenCL device.\n\n");
    for (int i = 0; subcommand_at(i); i++)
        fprintf(stream, "  burnish %-8s%-32s%s\n", subcommand_at(i)->name, subcommand_at(i)->usage,
                subcommand_at(i)->summary);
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

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (!strcmp(argv[1], "--version")) {
        printf("burnish %s, with FFmpeg %s\n", burnish_version(), av_version_info());
        return EXIT_SUCCESS;
    }
    // These two are for the build and for the shell.
    if (!strcmp(argv[1], "--man-page")) {
        print_man_page();
        return EXIT_SUCCESS;
    }
    if (!strcmp(argv[1], "--complete") && argc == 4) {
        print_completions(argv[2], argv[3]);
        return EXIT_SUCCESS;
    }
    for (int i = 0; subcommand_at(i); i++)
        if (!strcmp(argv[1], subcommand_at(i)->name))
            return run(subcommand_at(i), argc - 1, argv + 1);
    print_error("there is no command '%s'; see `burnish --help`", argv[1]);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    av_log_set_level(AV_LOG_QUIET);
    // Else PoCL compiles each kernel again for each size of launch, and gains nothing by it.
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
    // PoCL sets this as it starts, in the background. Were the name new, the environment would move
    // under any thread that is reading it.
    setenv("HWLOC_PLUGINS_PATH", "/dev/null", 0);
    const int status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    print_error("cannot write to standard output");
    return status ? status : EXIT_FAILURE;
}
