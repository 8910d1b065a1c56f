// Building OpenCL programs, once for each device and set of options.
#ifndef BURNISH_PROGRAM_H
#define BURNISH_PROGRAM_H

#include "device.h"

#include <libavutil/bprint.h>

// The build embeds NAME.cl as `const char NAME_cl[]`.
typedef struct ProgramSource {
    const char *name;
    const char *texts[12]; // compiled in this order, after vector.cl
    // Optional: writes what goes ahead of the texts. What it writes must follow from the build
    // options. Without texts it is a user's program, and gets no vector.cl.
    int (*generate)(AVBPrint *code, const void *argument);
} ProgramSource;

// In a user's program this comes right before `#line 1 "FILE"` and the file's text.
#define USER_FILE_MARK "\n// The user's file"

// Copies a compiler's log of such a program. Some drivers ignore #line there; this obeys it.
void program_print_user_log(const char *code, const char *log, AVBPrint *text);

enum {
    KEPT_PROGRAMS = 128 // on a device; the longest unused goes first
};

// The caller releases the program. Any thread may call this, and waits for no other program's
// build.
int program_get(Device *device, const ProgramSource *source, const char *options,
                const void *argument, cl_program *program, const BurnishObserver *observer);

void program_forget_all(Device *device);

#endif
