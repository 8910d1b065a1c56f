// What convert, join, play and bench share: the input's checks, the device, Ctrl-C, --stats and
// --trace.
#ifndef BURNISH_JOB_H
#define BURNISH_JOB_H

#include "arguments.h"
#include "stats.h"

#include <pthread.h>

typedef struct Job {
    Arguments *arguments;
    int64_t start_us;
    BurnishDevice *devices[MOST_DEVICES + 1]; // ends with NULL; the first is the engine's too
    BurnishTrace *trace;
    pthread_mutex_t stats_lock;
    Stats stats;
} Job;

// For a command that needs -o. On false an error has been printed.
bool job_check_output(const Arguments *arguments);

// Completes the input and engine params in `arguments`. Returns 0, or else the exit status.
int job_start(Job *job, Arguments *arguments, bool needs_device);

// From now on the first Ctrl-C cancels the input, and the second ends the program.
void job_catch_interrupts(Job *job);

// As the first Ctrl-C; any thread may call this.
void job_cancel(void);

double job_seconds(const Job *job);

// Returns the exit status for the library's `status`.
int job_finish(Job *job, int status);

#endif
