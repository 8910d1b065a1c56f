// inject opencl|opencl-copying|write|memory INPUT OUTPUT FILE [JOBS]
//
// Converts again and again, with a failure at the first call of that kind, then at the second, and
// so on. Each run must either write FILE as a clean run does, or say why not and leave the old
// FILE. None may leak. Prints the number of calls.
#include "engine/device_handle.h"
#include "faults.h"

#include <dirent.h>
#include <libavutil/file.h>
#include <libavutil/log.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utime.h>

static const char OLD[] = "precious";

typedef struct Trial {
    FaultKind kind;
    bool copies; // as a GPU does
    const char *input, *output, *file;
    int jobs;
    atomic_int errors;
} Trial;

static void count_errors(void *opaque, BurnishLevel level, const char *text)
{
    ((Trial *)opaque)->errors += level == BURNISH_ERROR && *text;
}

static int convert(Trial *trial)
{
    BurnishConvertParams params = {
        .input = {.path = trial->input},
        .engine = {.chain = "median,equalize", .observer = {count_errors, NULL, trial}},
        .output = {.path = trial->output, .overwrite = true},
        .jobs = trial->jobs,
    };
    if (trial->jobs) {
        utime(trial->input, NULL); // so that no part is kept from the last trial
        params.engine.chain = NULL;
        params.output.encoder = "ffv1";
        return burnish_convert(&params);
    }
    Device *device = NULL;
    int status = burnish_device_open(&params.engine.device, "cpu", &params.engine.observer);
    if (status >= 0)
        status = device_from_handle(params.engine.device, &device);
    if (status >= 0) {
        device->shares_memory = !trial->copies;
        status = burnish_convert(&params);
    }
    burnish_device_close(&params.engine.device);
    return status;
}

static int open_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

static bool holds(const char *path, const void *expected, size_t expected_size)
{
    uint8_t *data = NULL;
    size_t size = 0;
    if (av_file_map(path, &data, &size, 0, NULL) < 0)
        return false;
    const bool same = size == expected_size && !memcmp(data, expected, size);
    av_file_unmap(data, size);
    return same;
}

// Returns what went wrong, or NULL.
static const char *try_failure(Trial *trial, int call, const uint8_t *clean, size_t clean_size)
{
    remove(trial->file);
    FILE *old = fopen(trial->file, "w");
    if (!old || fputs(OLD, old) < 0 || fclose(old))
        return "the old file cannot be written";
    const int descriptors = open_descriptors();
    trial->errors = 0;
    failed_call = NULL;
    countdown = call;
    fault_kind = trial->kind;
    const int status = convert(trial);
    fault_kind = FAULT_NONE;
    const bool is_whole = holds(trial->file, clean, clean_size);
    const bool has_one_file = !strcmp(trial->file, trial->output);
    if (live_objects || open_descriptors() != descriptors)
        return "an OpenCL object or a file was left open";
    if (status >= 0 && trial->kind == FAULT_WRITE && failed_call)
        return "a failed write went unnoticed";
    if (status >= 0)
        return is_whole && !trial->errors ? NULL : "it claimed success wrongly";
    if (!trial->errors)
        return "it failed without a message";
    return holds(trial->file, OLD, strlen(OLD)) || (is_whole && !has_one_file)
               ? NULL
               : "the old file was harmed";
}

int main(int argc, char **argv)
{
    if (argc != 5 && argc != 6)
        return 2;
    av_log_set_level(AV_LOG_QUIET);
    Trial trial = {FAULT_OPENCL,
                   !strcmp(argv[1], "opencl-copying"),
                   argv[2],
                   argv[3],
                   argv[4],
                   argc == 6 ? (int)strtol(argv[5], NULL, 10) : 0,
                   0};
    if (!strstr(argv[1], "opencl"))
        trial.kind = strcmp(argv[1], "write") ? FAULT_MEMORY : FAULT_WRITE;
    uint8_t *clean = NULL;
    size_t size = 0;
    if (convert(&trial) < 0 || av_file_map(trial.file, &clean, &size, 0, NULL) < 0)
        return 2;
    int call = 0;
    const char *fault = NULL;
    do
        fault = try_failure(&trial, ++call, clean, size);
    while (!fault && failed_call);
    av_file_unmap(clean, size);
    if (fault)
        fprintf(stderr, "call %d, %s: %s\n", call, failed_call ? failed_call : "none", fault);
    printf("%d\n", call - 1);
    return fault != NULL;
}
