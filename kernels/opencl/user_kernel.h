// A kernel from a user's file: its text, its parameters, and the descriptor that they make.
#ifndef BURNISH_USER_KERNEL_H
#define BURNISH_USER_KERNEL_H

#include "filter.h"

#include <sys/stat.h>

#define KERNEL_FILE_OPTION "file"

enum {
    MAX_PARAMETERS = 16
};

typedef struct Parameter {
    char name[32], help[128];
    double value, min, max;
} Parameter;

typedef struct UserKernel {
    char *path, *text;
    struct stat seen; // the file, when it was last looked at
    Parameter parameters[MAX_PARAMETERS];
    int parameter_count;

    Filter filter;
    AVOption options[MAX_PARAMETERS + 2];
    char digest[65];  // of the text
    char layout[128]; // the build options for the last frame
} UserKernel;

extern const Filter opencl_filter;

// On failure too, `*kernel` is NULL or to be freed.
int user_kernel_read(UserKernel **kernel, const char *path, const BurnishObserver *observer);
void user_kernel_free(UserKernel **kernel);

// True once for each time that the file has been saved.
bool user_kernel_has_changed(UserKernel *kernel);

// Puts the kernel and its parameters' defaults into `untyped`, opencl_filter's options, and returns
// the descriptor that goes with them from now on.
const Filter *user_kernel_attach(UserKernel *kernel, void *untyped);

// Builds the kernel for the frames that `last` has worked on.
int user_kernel_try(UserKernel *kernel, const UserKernel *last, Device *device,
                    const BurnishObserver *observer);

#endif
