// The command line's options, all from one table.
#ifndef BURNISH_ARGUMENTS_H
#define BURNISH_ARGUMENTS_H

#include <burnish.h>

typedef enum Command {
    CONVERT = 1 << 0,
    PLAY = 1 << 1,
    BENCH = 1 << 2,
    FILTERS = 1 << 3,
    DEVICES = 1 << 4,
    DIFF = 1 << 5,
    JOIN = 1 << 6,
} Command;

enum {
    MOST_DEVICES = 16,
    MOST_OPTIONS = 64,
};

typedef struct Arguments {
    const char *command_name;
    const char **operands; // inputs, or a filter's name
    int operand_count;
    const char **input_words; // play's options that convert needs to read the same; ends with NULL
    BurnishInputParams input;
    BurnishEngineParams engine;
    BurnishOutputParams output;
    AVDictionary *demuxer_options, *encoder_options;
    int64_t duration_us;
    char *devices[MOST_DEVICES + 1]; // ends with NULL
    const char *trace;
    int jobs, part, parts;
    double gain, tolerance;
    bool loop, paused, preview, stats, quiet, json, markdown, help;
} Arguments;

typedef struct Option Option;
struct Option {
    const char *spelling;
    const char *value_name; // NULL for a switch
    unsigned commands;
    bool (*set)(Arguments *arguments, const Option *option, const char *value);
    size_t offset;
    const char *help; // NULL for another spelling of the one before
};

// The first is the one that an operand stands for. NULL past the last.
const Option *command_option_at(int index);

// `argv[0]` is the subcommand. On false an error has been printed. Needs arguments_free() anyway.
bool arguments_parse(Arguments *arguments, Command command, int argc, char **argv);
void arguments_free(Arguments *arguments);

void print_options(Command command);

#endif
