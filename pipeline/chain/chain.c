#include "chain.h"

#include "catalogue.h"
#include "files/no_observer.h"
#include "host_commands.h"
#include "host_filter.h"

#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define GRAPH_MARKS "[];"

int chain_add(Chain *chain, const Filter *filter, const BurnishObserver *observer)
{
    return link_init(&chain->links[chain->count++], filter, observer);
}

void chain_uninit(Chain *chain)
{
    if (chain->is_borrowed)
        chain->count = 0;
    for (Link *link = chain->links; link < chain->links + chain->count; link++) {
        if (link->table)
            output_file_abandon(&link->table->file, false);
        av_free(link->table);
        link_uninit(link);
    }
    chain->count = 0;
}

static int check_table_path(const Chain *chain, const Link *link, const char *path,
                            const BurnishObserver *observer)
{
    // This also keeps a slip of the hand from replacing the input or the output.
    const char *endings = link->host ? "txt,log,csv,xml,trf,sig,plt" : "csv";
    if (!av_match_ext(path, endings) || strstr(path, "://"))
        return report_error(observer, AVERROR(EINVAL),
                            "%s writes only a file that ends in .%s, not '%s'", link_name(link),
                            link->host ? "txt, .log, .csv, .xml, .trf, .sig or .plt" : endings,
                            path);
    for (const Link *other = chain->links; other < link; other++)
        if (other->table && !strcmp(other->table->file.name, path))
            return report_error(observer, AVERROR(EINVAL),
                                "two filters would write %s; give each a file of its own", path);
    return 0;
}

int chain_open_tables(Chain *chain, bool overwrite, const BurnishObserver *observer)
{
    int status = 0;
    for (Link *link = chain->links; link < chain->links + chain->count && status >= 0; link++) {
        const char *path = link_table_path(link);
        if (!path)
            continue;
        status = check_table_path(chain, link, path, observer);
        if (status < 0)
            return status;
        link->table = av_mallocz(sizeof *link->table);
        if (!link->table)
            return report_no_memory(observer);
        status =
            output_file_open(&link->table->file, path, overwrite, (const char *[]){NULL}, observer);
        link->table->table.io = link->table->file.io;
        if (link->options)
            ((OptionsHeader *)link->options)->table = &link->table->table;
    }
    return status;
}

int chain_commit_tables(Chain *chain)
{
    int status = 0;
    for (Link *link = chain->links; link < chain->links + chain->count && status >= 0; link++) {
        if (!link->table)
            continue;
        status = output_file_commit(&link->table->file);
        av_freep(&link->table);
        if (link->options)
            ((OptionsHeader *)link->options)->table = NULL;
    }
    return status;
}

static int parse_filters(Chain *chain, const char *text, const BurnishObserver *observer);

static int add_preset(Chain *chain, const Preset *preset, const char *level,
                      const BurnishObserver *observer)
{
    const int first = chain->count;
    const char *text = preset_chain(preset, level, observer);
    const int status = text ? parse_filters(chain, text, observer) : AVERROR(EINVAL);
    for (int i = first; i < chain->count; i++)
        chain->links[i].preset = preset->name;
    return status;
}

static int add_named(Chain *chain, const char *name, const char *options,
                     const BurnishObserver *observer)
{
    Entry entry;
    int status = catalogue_find(name, &entry, observer);
    if (status < 0)
        return status;
    if (entry.preset)
        return add_preset(chain, entry.preset, options, observer);
    if (chain->count == BURNISH_MAX_FILTERS)
        return report_error(observer, AVERROR(EINVAL), "a chain holds at most %d filters",
                            BURNISH_MAX_FILTERS);
    if (entry.filter)
        status = chain_add(chain, entry.filter, observer);
    else
        chain->links[chain->count++] = (Link){.host = entry.host};
    return status < 0 ? status : link_parse(&chain->links[chain->count - 1], options, observer);
}

static int parse_filter(Chain *chain, const char **text, const BurnishObserver *observer)
{
    char *name = av_get_token(text, "=," GRAPH_MARKS);
    *text += **text == '=';
    char *options = av_get_token(text, "," GRAPH_MARKS);
    int status = 0;
    if (!name || !options)
        status = report_no_memory(observer);
    else if (strspn(*text, GRAPH_MARKS))
        status =
            report_error(observer, AVERROR(EINVAL),
                         "'%c' belongs to a graph with several inputs or branches, and a chain "
                         "is one row of filters; run such a graph in ffmpeg and pipe it in, "
                         "or quote the value that holds the '%c'",
                         **text, **text);
    else
        status = add_named(chain, name, options, observer);
    av_free(name);
    av_free(options);
    return status;
}

static int parse_filters(Chain *chain, const char *text, const BurnishObserver *observer)
{
    int status = 0;
    while (text && text[strspn(text, BLANKS)] && status >= 0) {
        status = parse_filter(chain, &text, observer);
        text += *text == ',';
    }
    return status;
}

int chain_parse(Chain *chain, const char *text, const BurnishObserver *observer)
{
    const int status = parse_filters(chain, text, observer);
    return status < 0 ? status : commands_check(chain, observer);
}

char *chain_text(const Chain *chain)
{
    AVBPrint text;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    for (const Link *link = chain->links; link < chain->links + chain->count; link++)
        if (!link->is_off && link->filter != &display_filter)
            link_print(link_name(link), link->given, &text);
    char *result = NULL;
    av_bprint_finalize(&text, av_bprint_is_complete(&text) ? &result : NULL);
    return result;
}

void chain_reach(const Chain *chain, int *past, int *future)
{
    *past = *future = 0;
    for (const Link *link = chain->links; link < chain->links + chain->count; link++) {
        if (link->is_off)
            continue;
        *past += link->host ? host_filter_reach(link->host) : link->filter->past;
        *future += link->host ? host_filter_reach(link->host) : link->filter->future;
    }
}

int burnish_chain_check(const char *chain, const BurnishObserver *observer)
{
    Chain parsed = {0};
    const int status = chain_parse(&parsed, chain, observer_or_none(observer));
    chain_uninit(&parsed);
    return status;
}
