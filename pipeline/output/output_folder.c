#include "output_folder.h"

#include "container.h"
#include "files/output_file.h"
#include "input/demuxer.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool names_folder(const char *path)
{
    return (*path && local_file(path) && path[strlen(path) - 1] == '/') || is_folder(path);
}

// Empty if each output keeps its input's.
static int choose_extension(char *extension, size_t size, const BurnishOutputParams *params,
                            const BurnishObserver *observer)
{
    *extension = '\0';
    const AVOutputFormat *container = NULL;
    const int status = params->format ? container_choose(&container, params, observer) : 0;
    if (status < 0 || !container)
        return status;
    const char *known = container->extensions ? container->extensions : params->format;
    snprintf(extension, size, ".%.*s", (int)strcspn(known, ","), known);
    return 0;
}

// A URL's has no password or query. Cameras differ in their host or port, and not in their path.
static char *own_name(const char *input)
{
    if (local_file(input))
        return av_strdup(av_basename(input));
    char *url = burnish_hide_credentials(input);
    if (!url)
        return NULL;
    url[strcspn(url, "?=")] = '\0';
    char *place = strchr(url, '@') ? strchr(url, '@') + 1 : strstr(url, "://") + 3;
    const bool is_file = strchr(place, '/') && av_guess_format(NULL, extension_of(place), NULL) &&
                         av_strstart(url, "http", NULL) && !av_match_ext(place, "m3u8,mpd,mjpg");
    for (char *letter = place; !is_file && *letter; letter++)
        if (strchr("/:.[]", *letter))
            *letter = '-';
    char *name = av_strdup(av_basename(place));
    av_free(url);
    return name;
}

// A recorder's channels may differ only in their queries, which stay out of names. Such inputs are
// numbered from 1; any other gets 0.
static int number_among_twins(const FileList *inputs, int index)
{
    const char *input = inputs->paths[index];
    const size_t place = strcspn(input, "?");
    int twins = 0;
    int number = 0;
    for (int i = 0; !local_file(input) && input[place] && i < inputs->count; i++) {
        twins += !strncmp(inputs->paths[i], input, place + 1);
        number = i == index ? twins : number;
    }
    return twins > 1 ? number : 0;
}

static char *name_in_folder(const char *folder, const FileList *inputs, int index,
                            const char *extension)
{
    const char *input = inputs->paths[index];
    char *name = own_name(input);
    if (!name)
        return NULL;
    if (!*extension && !*extension_of(name) && is_stream(input))
        extension = ".mkv";
    const int stem = (int)(extension_of(name) - name);
    const bool has_slash = folder[strlen(folder) - 1] == '/';
    const int number = number_among_twins(inputs, index);
    char *path = av_asprintf("%s%s%.*s%s%.0d%s", folder, has_slash ? "" : "/", stem, name,
                             number ? "-" : "", number, *extension ? extension : name + stem);
    av_free(name);
    return path;
}

typedef struct Pair {
    const char *input, *output;
} Pair;

// Memory cards and many disks take names that differ only in case as one.
static int compare_outputs(const void *a, const void *b)
{
    return av_strcasecmp(((const Pair *)a)->output, ((const Pair *)b)->output);
}

static int check_collisions(const FileList *outputs, const FileList *inputs,
                            const BurnishObserver *observer)
{
    Pair *pairs = av_calloc((size_t)inputs->count, sizeof *pairs);
    if (!pairs)
        return report_no_memory(observer);
    for (int i = 0; i < inputs->count; i++)
        pairs[i] = (Pair){inputs->paths[i], outputs->paths[i]};
    qsort(pairs, (size_t)inputs->count, sizeof *pairs, compare_outputs);
    int status = 0;
    for (int i = 1; i < inputs->count && status >= 0; i++)
        if (!compare_outputs(&pairs[i - 1], &pairs[i]))
            status = report_error(observer, AVERROR(EEXIST),
                                  "%s and %s would both become %s; convert them into two folders",
                                  pairs[i - 1].input, pairs[i].input, pairs[i].output);
    av_free(pairs);
    return status;
}

int output_folder_prepare(FileList *outputs, const FileList *inputs,
                          const BurnishOutputParams *params, const BurnishObserver *observer)
{
    const char *folder = params->path;
    char extension[32];
    int status = choose_extension(extension, sizeof extension, params, observer);
    for (int i = 0; i < inputs->count && status >= 0; i++) {
        const char *input = inputs->paths[i];
        status =
            strcmp(input, "-") != 0
                ? file_list_add(outputs, name_in_folder(folder, inputs, i, extension), observer)
                : report_error(observer, AVERROR(EINVAL),
                               "standard input has no name to take into %s; name a file", folder);
    }
    if (status >= 0)
        status = check_collisions(outputs, inputs, observer);
    if (status >= 0)
        status = check_outputs(outputs, inputs, params->overwrite, observer);
    if (status >= 0 && !is_folder(folder) && mkdir(folder, S_IRWXU | S_IRWXG | S_IRWXO) != 0)
        status = report_error(observer, AVERROR(errno), "cannot create the folder %s: %s", folder,
                              av_err2str(AVERROR(errno)));
    return status;
}
