// The subcommands. Each returns the exit status.
#ifndef BURNISH_COMMANDS_H
#define BURNISH_COMMANDS_H

#include "arguments.h"

enum {
    EXIT_USAGE = 2,
    EXIT_INTERRUPTED = 130
};

typedef struct Subcommand {
    const char *name;
    Command command;
    int (*run)(Arguments *arguments);
    const char *usage, *summary;
} Subcommand;

// NULL past the last.
const Subcommand *subcommand_at(int index);

int run_convert(Arguments *arguments);
int run_join(Arguments *arguments);
int run_play(Arguments *arguments);
int run_bench(Arguments *arguments);
int run_diff(Arguments *arguments);
int run_filters(Arguments *arguments);
int run_devices(Arguments *arguments);

#endif
