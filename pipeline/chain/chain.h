// A list of filters with their options, in FFmpeg's syntax.
#ifndef BURNISH_CHAIN_H
#define BURNISH_CHAIN_H

#include "files/output_file.h"
#include "link.h"

typedef struct TableFile {
    OutputFile file;
    Table table;
} TableFile;

typedef struct Chain {
    Link links[BURNISH_MAX_FILTERS + 1]; // one more for the display filter
    int count;
    bool is_borrowed; // what its links point to is another chain's
} Chain;

// Both append to `chain`, which starts zeroed and needs chain_uninit() whatever they return.
int chain_parse(Chain *chain, const char *text, const BurnishObserver *observer);
int chain_add(Chain *chain, const Filter *filter, const BurnishObserver *observer);
void chain_uninit(Chain *chain);

// As burnish_engine_chain().
char *chain_text(const Chain *chain);

// The frames that its filters see before and after a result's own, without what recursions carry.
void chain_reach(const Chain *chain, int *past, int *future);

// The files that filters write. They get their names at the commit; chain_uninit() removes others.
int chain_open_tables(Chain *chain, bool overwrite, const BurnishObserver *observer);
int chain_commit_tables(Chain *chain);

#endif
