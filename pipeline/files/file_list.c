#include "file_list.h"

#include <dirent.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define DIGITS "0123456789"

enum {
    MAX_DIGITS = 18 // these fit 64 bits
};

const char *local_file(const char *path)
{
    const size_t scheme = strspn(path, "abcdefghijklmnopqrstuvwxyz+" DIGITS);
    const bool is_url = scheme > 0 && av_strstart(path + scheme, "://", NULL);
    return is_url || !strcmp(path, "-") ? NULL : path;
}

bool is_folder(const char *path)
{
    struct stat about;
    return local_file(path) && stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

bool has_picture_extension(const char *path)
{
    return av_match_ext(path, av_guess_format("image2", NULL, NULL)->extensions) ||
           av_match_ext(path, "webp,gif");
}

const char *extension_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

int64_t number_in_name(const char *path)
{
    const char *name = av_basename(path);
    const char *end = extension_of(name);
    while (end > name && !av_isdigit(end[-1]))
        end--;
    const char *start = end;
    while (start > name && av_isdigit(start[-1]) && end - start < MAX_DIGITS)
        start--;
    return start < end ? strtoll(start, NULL, 10) : -1;
}

// Where the number goes in a pattern. Any other '%' is an ordinary letter.
typedef struct Slot {
    const char *start, *end;
    int digits;
} Slot;

static Slot find_slot(const char *pattern)
{
    for (const char *mark = av_basename(pattern); (mark = strchr(mark, '%')); mark++) {
        const size_t length = strspn(mark + 1, DIGITS);
        if (length <= 3 && mark[1 + length] == 'd')
            return (Slot){mark, mark + length + 2, (int)strtol(mark + 1, NULL, 10)};
    }
    return (Slot){0};
}

bool is_pattern(const char *path)
{
    struct stat about;
    return local_file(path) && has_picture_extension(path) && find_slot(path).start &&
           lstat(path, &about) != 0;
}

char *pattern_fill(const char *pattern, int64_t number)
{
    const Slot slot = find_slot(pattern);
    return av_asprintf("%.*s%0*" PRId64 "%s", (int)(slot.start - pattern), pattern, slot.digits,
                       number, slot.end);
}

static bool fits_pattern(const char *name, const char *pattern)
{
    const Slot slot = find_slot(pattern);
    const size_t prefix = (size_t)(slot.start - pattern);
    if (!slot.start || strncmp(name, pattern, prefix) != 0 ||
        strlen(name) <= prefix + strlen(slot.end))
        return false;
    const char *number = name + prefix;
    const int digits = (int)(strlen(number) - strlen(slot.end));
    const bool is_padded_right =
        digits == FFMAX(slot.digits, 1) || (digits > slot.digits && *number != '0');
    return is_padded_right && (int)strspn(number, DIGITS) >= digits &&
           !strcmp(number + digits, slot.end);
}

static int compare_names(const void *first, const void *second)
{
    const char *a = *(char *const *)first;
    const char *b = *(char *const *)second;
    const int plain = strcmp(a, b);
    while (*a && *b) {
        size_t length = 1;
        if (av_isdigit(*a) && av_isdigit(*b)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            length = strspn(a, DIGITS);
            if (length != strspn(b, DIGITS))
                return FFDIFFSIGN(length, strspn(b, DIGITS));
        }
        const int order = memcmp(a, b, length);
        if (order)
            return order;
        a += length;
        b += length;
    }
    return *a || *b ? strcmp(a, b) : plain;
}

static void sort_from(FileList *list, int first)
{
    if (list->count > first)
        qsort(list->paths + first, (size_t)(list->count - first), sizeof(char *), compare_names);
}

void file_list_sort(FileList *list)
{
    sort_from(list, 0);
}

int file_list_add(FileList *list, char *path, const BurnishObserver *observer)
{
    if (path && av_dynarray_add_nofree(&list->paths, &list->count, path) >= 0)
        return 0;
    av_free(path);
    return report_no_memory(observer);
}

// Adds the names that fit `pattern` or, without one, the pictures; counts the others.
static int add_entries(FileList *list, const char *folder, const char *pattern, int *others,
                       const BurnishObserver *observer)
{
    DIR *entries = opendir(*folder ? folder : ".");
    if (!entries)
        return report_error(observer, AVERROR(errno), "cannot open the folder %s: %s", folder,
                            av_err2str(AVERROR(errno)));
    const int first = list->count;
    int status = 0;
    for (const struct dirent *entry = NULL; status >= 0 && (entry = readdir(entries));) {
        const char *name = entry->d_name;
        if (pattern ? fits_pattern(name, pattern) : *name != '.' && has_picture_extension(name))
            status = file_list_add(list, av_append_path_component(folder, name), observer);
        else
            *others += *name != '.';
    }
    closedir(entries);
    sort_from(list, first);
    return status;
}

int file_list_add_folder(FileList *list, const char *folder, const BurnishObserver *observer)
{
    const int before = list->count;
    int others = 0;
    const int status = add_entries(list, folder, NULL, &others, observer);
    if (status >= 0 && list->count == before)
        return report_error(observer, AVERROR(ENOENT),
                            "%s holds no pictures; name videos, and folders inside it, one by one",
                            folder);
    if (status >= 0 && others)
        report_warning(observer, "%s: %d of its entries are not pictures, and are passed over",
                       folder, others);
    return status;
}

int file_list_add_pattern(FileList *list, const char *pattern, const BurnishObserver *observer)
{
    const char *name = av_basename(pattern);
    char *folder = av_strndup(pattern, (size_t)(name - pattern));
    const int status =
        folder ? add_entries(list, folder, name, &(int){0}, observer) : report_no_memory(observer);
    av_free(folder);
    return status;
}

void file_list_free(FileList *list)
{
    for (int i = 0; i < list->count; i++)
        av_free(list->paths[i]);
    av_freep(&list->paths);
    list->count = 0;
}
