// A shell's completion, from the tables of subcommands, options and filters.
#ifndef BURNISH_COMPLETION_H
#define BURNISH_COMPLETION_H

// `line` is the command up to the cursor, and `word` the end of it that the shell will replace.
// Prints what may stand there, one a line; nothing where a file's name may.
void print_completions(char *line, const char *word);

#endif
