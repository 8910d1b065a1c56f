#include "commands.h"

static const Subcommand subcommands[] = {
    {"convert", CONVERT, run_convert, "INPUT... [-vf CHAIN] -o OUTPUT",
     "filter into files, a pipe or a virtual camera"},
    {"join", JOIN, run_join, "INPUT PART... -o OUTPUT", "join parts, and add the input's sound"},
    {"play", PLAY, run_play, "INPUT... [-vf CHAIN]", "watch, compare and tune in a window"},
    {"bench", BENCH, run_bench, "INPUT -vf CHAIN", "tell whether a chain runs in real time"},
    {"diff", DIFF, run_diff, "A B [-o PICTURE]", "measure or draw the difference"},
    {"filters", FILTERS, run_filters, "[NAME]", "list the filters, or one's options"},
    {"devices", DEVICES, run_devices, "", "list OpenCL devices, cameras, microphones"},
};

const Subcommand *subcommand_at(int index)
{
    return (size_t)index < FF_ARRAY_ELEMS(subcommands) ? &subcommands[index] : NULL;
}
