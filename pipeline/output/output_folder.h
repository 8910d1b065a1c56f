// A folder that gets one output for each of many inputs.
#ifndef BURNISH_OUTPUT_FOLDER_H
#define BURNISH_OUTPUT_FOLDER_H

#include "files/file_list.h"

#include <burnish.h>

// Whether it ends with a slash, or is a folder already.
bool names_folder(const char *path);

// Names each input's output: as the input, with the extension of the format if one is given.
// Refuses names that collide or are taken, and only then creates the folder.
int output_folder_prepare(FileList *outputs, const FileList *inputs,
                          const BurnishOutputParams *params, const BurnishObserver *observer);

#endif
