#include "program.h"

#include "binary_cache.h"

#include <libavutil/mem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const char vector_cl[];

typedef struct Program {
    struct Program *next;
    const ProgramSource *source;
    cl_program handle; // NULL in the list while a thread builds it
    char options[];
} Program;

static cl_program load_binary(Device *device, const char *path, const char *options)
{
    size_t size = 0;
    uint8_t *binary = binary_cache_read(path, &size);
    if (!binary)
        return NULL;
    cl_program program = clCreateProgramWithBinary(device->context, 1, &device->info.id, &size,
                                                   &(const uint8_t *){binary}, NULL, NULL);
    av_free(binary);
    if (program && clBuildProgram(program, 1, &device->info.id, options, NULL, NULL)) {
        clReleaseProgram(program);
        return NULL;
    }
    return program;
}

static void save_binary(cl_program program, const char *path)
{
    size_t size = 0;
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    uint8_t *binary = size ? av_malloc(size) : NULL;
    if (binary && !clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL))
        binary_cache_write(path, binary, size);
    av_free(binary);
}

void program_print_user_log(const char *code, const char *log, AVBPrint *text)
{
    const char *path = strchr(strstr(code, USER_FILE_MARK), '"') + 1;
    const int path_length = (int)strcspn(path, "\"");
    long lines_before = 1;
    for (const char *letter = code; letter < path; letter++)
        lines_before += *letter == '\n';
    while (*log) {
        // Such a driver starts a message with NAME:LINE:, under a name of its own.
        const char *colon = log + strcspn(log, ": \n");
        char *rest = NULL;
        const long line = *colon == ':' ? strtol(colon + 1, &rest, 10) : 0;
        if (line > lines_before && *rest == ':' && strncmp(log, path, (size_t)path_length) != 0) {
            av_bprintf(text, "%.*s:%ld", path_length, path, line - lines_before);
            log = rest;
        }
        const size_t length = strcspn(log, "\n");
        av_bprintf(text, "%.*s%s", (int)length, log, log[length] && log[length + 1] ? "\n" : "");
        log += length + (log[length] != '\0');
    }
}

static void report_user_failure(const char *code, const char *log, const BurnishObserver *observer)
{
    AVBPrint text;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    program_print_user_log(code, log, &text);
    report_error(observer, 0, "opencl: your kernel does not build. The compiler said:\n%s",
                 text.str);
    av_bprint_finalize(&text, NULL);
}

static int report_build_failure(Device *device, cl_program program, const ProgramSource *source,
                                const char *text, cl_int code, const BurnishObserver *observer)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, device->info.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = av_mallocz(size + 1);
    if (log)
        clGetProgramBuildInfo(program, device->info.id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    if (source->texts[0])
        report_error(observer, 0,
                     "the %s kernel does not build on %s (OpenCL error %d); update the driver or "
                     "choose another device. The compiler said:\n%s",
                     source->name, device->info.name, code, log ? log : "");
    else
        report_user_failure(text, log ? log : "", observer);
    av_free(log);
    return AVERROR_EXTERNAL;
}

static int compile(Device *device, const Program *program, const char *text, cl_program *handle,
                   const BurnishObserver *observer)
{
    cl_int code = CL_SUCCESS;
    *handle = clCreateProgramWithSource(device->context, 1, &text, NULL, &code);
    if (!*handle)
        return report_opencl(observer, code, "create a program");
    // Drivers print a count of their warnings, as of vectors wider than the CPU's, to the terminal.
    char options[1024];
    snprintf(options, sizeof options, "-w %s", program->options);
    code = clBuildProgram(*handle, 1, &device->info.id, options, NULL, NULL);
    if (code == CL_SUCCESS)
        return 0;
    const int status = report_build_failure(device, *handle, program->source, text, code, observer);
    clReleaseProgram(*handle);
    return status;
}

static int load_or_compile(Device *device, const Program *program, const char *text,
                           cl_program *handle, const BurnishObserver *observer)
{
    char *path = binary_cache_path(
        (const char *[]){text, program->options, device->info.name, device->info.driver, NULL});
    int status = 0;
    *handle = path ? load_binary(device, path, program->options) : NULL;
    if (!*handle) {
        status = compile(device, program, text, handle, observer);
        if (status >= 0 && path)
            save_binary(*handle, path);
    }
    av_free(path);
    return status;
}

static int build(Device *device, const Program *program, const void *argument, cl_program *handle,
                 const BurnishObserver *observer)
{
    const ProgramSource *source = program->source;
    const int64_t start = clock_ns();
    AVBPrint text;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    if (source->texts[0])
        av_bprintf(&text, "#define WIDE %d\n#define PTX %d\n%s", device->wide, device->ptx,
                   vector_cl);
    int status = source->generate ? source->generate(&text, argument) : 0;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(source->texts) && source->texts[i]; i++)
        av_bprintf(&text, "%s", source->texts[i]);
    if (status < 0 || !av_bprint_is_complete(&text))
        status = report_no_memory(observer);
    else
        status = load_or_compile(device, program, text.str, handle, observer);
    av_bprint_finalize(&text, NULL);
    report_span(observer, BURNISH_WORK_BUILD, start);
    return status;
}

// The functions from here on are called with the lock held.

// What points to the program in the list; or to the list's end.
static Program **find(Device *device, const ProgramSource *source, const char *options)
{
    Program **place = &device->programs;
    while (*place && ((*place)->source != source || strcmp((*place)->options, options) != 0))
        place = &(*place)->next;
    return place;
}

static void forget(Program **place)
{
    Program *program = *place;
    if (!program)
        return;
    *place = program->next;
    if (program->handle)
        clReleaseProgram(program->handle);
    av_free(program);
}

static void forget_least_used(Device *device)
{
    int count = 0;
    for (Program **place = &device->programs; *place;) {
        if (++count > KEPT_PROGRAMS && (*place)->handle)
            forget(place);
        else
            place = &(*place)->next;
    }
}

// It lets go of the lock meanwhile.
static int add(Device *device, const ProgramSource *source, const char *options,
               const void *argument, const BurnishObserver *observer)
{
    const size_t length = strlen(options) + 1;
    Program *program = av_mallocz(sizeof *program + length);
    if (!program)
        return report_no_memory(observer);
    program->source = source;
    memcpy(program->options, options, length);
    *find(device, source, options) = program;

    cl_program handle = NULL;
    pthread_mutex_unlock(&device->program_lock);
    const int status = build(device, program, argument, &handle, observer);
    pthread_mutex_lock(&device->program_lock);
    if (status < 0)
        forget(find(device, source, options));
    else
        program->handle = handle;
    pthread_cond_broadcast(&device->program_built);
    return status;
}

static cl_program use(Device *device, Program **place)
{
    Program *program = *place;
    *place = program->next;
    program->next = device->programs;
    device->programs = program;
    forget_least_used(device);
    clRetainProgram(program->handle);
    return program->handle;
}

int program_get(Device *device, const ProgramSource *source, const char *options,
                const void *argument, cl_program *program, const BurnishObserver *observer)
{
    int status = 0;
    *program = NULL;
    pthread_mutex_lock(&device->program_lock);
    while (!*program && status >= 0) {
        Program **place = find(device, source, options);
        if (!*place)
            status = add(device, source, options, argument, observer);
        else if ((*place)->handle)
            *program = use(device, place);
        else
            pthread_cond_wait(&device->program_built, &device->program_lock);
    }
    pthread_mutex_unlock(&device->program_lock);
    return status;
}

void program_forget_all(Device *device)
{
    while (device->programs)
        forget(&device->programs);
}
