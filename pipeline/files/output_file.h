// An output that harms no existing file: it is written as NAME.partial.EXT, and gets its name only
// when it is complete and on the disk. Pipes, devices and URLs are written directly.
#ifndef BURNISH_OUTPUT_FILE_H
#define BURNISH_OUTPUT_FILE_H

#include "file_list.h"

#include <libavformat/avio.h>
#include <stdbool.h>

typedef struct OutputFile {
    const BurnishObserver *observer;
    char *name;    // for messages
    char *url;     // of what `io` writes
    char *target;  // the final name; NULL when writing directly
    char *partial; // once it exists
    int descriptor;
    bool overwrite;
    AVIOContext *io;
} OutputFile;

// Refuses a path that is one of `protected_paths`, which ends with NULL. Whatever it returns, end
// with output_file_commit() or output_file_abandon().
int output_file_open(OutputFile *file, const char *path, bool overwrite,
                     const char *const protected_paths[], const BurnishObserver *observer);

// Makes those checks for many files, before any is written.
int check_outputs(const FileList *outputs, const FileList *inputs, bool overwrite,
                  const BurnishObserver *observer);

// Reports `status` as the reason why the file cannot be written, and returns it.
int output_file_failed(const OutputFile *file, int status);

int output_file_commit(OutputFile *file);

// With `keep`, says where the partial file is; without, removes it.
void output_file_abandon(OutputFile *file, bool keep);

#endif
