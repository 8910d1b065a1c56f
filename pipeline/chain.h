// A list of filters with their options, parsed from FFmpeg's syntax.
#ifndef BURNISH_CHAIN_H
#define BURNISH_CHAIN_H

#include "burnish.h"
#include "filter.h"
#include "output_file.h"

// What an `enable` expression can use.
enum {
    ENABLE_TIME,
    ENABLE_NUMBER,
    ENABLE_WIDTH,
    ENABLE_HEIGHT
};

// Writes to `graph` the libavfilter chain that this frame needs; nothing lets it pass untouched.
typedef void HostGraph(const AVFrame *frame, AVBPrint *graph);

// One of our filters, or else a stage on the host.
typedef struct Link {
    const Filter *filter;
    AVClass *class;
    void *options;
    OutputFile *table;
    HostGraph *host_graph;
} Link;

typedef struct Chain {
    Link links[BURNISH_MAX_FILTERS + 1]; // one more for the display filter
    int count;
} Chain;

// Both append to `chain`, which starts zeroed and needs chain_uninit() whatever they return.
int chain_parse(Chain *chain, const char *text, const BurnishObserver *observer);
int chain_add(Chain *chain, const Filter *filter, const BurnishObserver *observer);
void chain_uninit(Chain *chain);

// The files that filters write. They get their names at the commit; chain_uninit() removes others.
int chain_open_tables(Chain *chain, bool overwrite, const BurnishObserver *observer);
int chain_commit_tables(Chain *chain);

// A value that is refused changes nothing.
int link_set(const Link *link, const char *option, const char *value,
             const BurnishObserver *observer);

#endif
