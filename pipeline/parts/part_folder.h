// OUTPUT.parts: where a job's finished parts wait for the others, and outlast a crash.
#ifndef BURNISH_PART_FOLDER_H
#define BURNISH_PART_FOLDER_H

#include "plan.h"

// Zeroed is closed.
typedef struct PartFolder {
    const BurnishObserver *observer;
    char *path;
    const char *extension;
    int lock;     // a descriptor, while it has a path
    char **names; // of each part, and then NULL
    bool *is_done;
    int count, done;
} PartFolder;

// Divides the plan among the workers; but as before, if parts of the same job are there. Removes
// parts that are unfinished or of no use. Needs part_folder_close() whatever it returns.
int part_folder_open(PartFolder *folder, Plan *plan, int workers);

// Once the parts are joined it removes them; else it says that they stay, if there are any.
void part_folder_close(PartFolder *folder, bool is_joined);

#endif
