// File names: lists of them, the numbers in them, and patterns such as scan_%04d.tif.
#ifndef BURNISH_FILE_LIST_H
#define BURNISH_FILE_LIST_H

#include "report.h"

#include <stdbool.h>

// Zeroed is empty.
typedef struct FileList {
    char **paths;
    int count;
} FileList;

// Takes over `path`; NULL stands for a failed allocation.
int file_list_add(FileList *list, char *path, const BurnishObserver *observer);

// Adds the folder's pictures in order, and says what it passes over.
int file_list_add_folder(FileList *list, const char *folder, const BurnishObserver *observer);

// Adds the existing files that the pattern names, in order.
int file_list_add_pattern(FileList *list, const char *pattern, const BurnishObserver *observer);

// By name, with runs of digits compared as numbers.
void file_list_sort(FileList *list);
void file_list_free(FileList *list);

// The file that `path` names, or NULL for standard streams and URLs.
const char *local_file(const char *path);

bool is_folder(const char *path);
bool has_picture_extension(const char *path);

// From the last dot of the file's own name; empty if there is none.
const char *extension_of(const char *path);

// The last run of digits before the extension; -1 if there is none.
int64_t number_in_name(const char *path);

// Whether a picture's name holds %d or %04d, and no file has that very name.
bool is_pattern(const char *path);
char *pattern_fill(const char *pattern, int64_t number);

#endif
