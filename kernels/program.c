#include "program.h"

#include "binary_cache.h"

#include <libavutil/mem.h>
#include <string.h>

extern const char vector_cl[];

typedef struct Program {
    struct Program *next;
    const ProgramSource *source;
    cl_program handle;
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

static int report_build_failure(Device *device, cl_program program, const char *name, cl_int code,
                                const BurnishObserver *observer)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, device->info.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = av_mallocz(size + 1);
    if (log)
        clGetProgramBuildInfo(program, device->info.id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    report_error(observer, 0,
                 "the %s kernel does not build on %s (OpenCL error %d); update the driver or "
                 "choose another device. The compiler said:\n%s",
                 name, device->info.name, code, log ? log : "");
    av_free(log);
    return AVERROR_EXTERNAL;
}

static int compile(Device *device, Program *program, const char *text,
                   const BurnishObserver *observer)
{
    cl_int code = CL_SUCCESS;
    program->handle = clCreateProgramWithSource(device->context, 1, &text, NULL, &code);
    if (!program->handle)
        return report_opencl(observer, code, "create a program");
    code = clBuildProgram(program->handle, 1, &device->info.id, program->options, NULL, NULL);
    if (code == CL_SUCCESS)
        return 0;
    const int status =
        report_build_failure(device, program->handle, program->source->name, code, observer);
    clReleaseProgram(program->handle);
    return status;
}

static int load_or_compile(Device *device, Program *program, const char *text,
                           const BurnishObserver *observer)
{
    char *path = binary_cache_path(
        (const char *[]){text, program->options, device->info.name, device->info.driver, NULL});
    int status = 0;
    program->handle = path ? load_binary(device, path, program->options) : NULL;
    if (!program->handle) {
        status = compile(device, program, text, observer);
        if (status >= 0 && path)
            save_binary(program->handle, path);
    }
    av_free(path);
    return status;
}

static int build(Device *device, Program *program, const void *argument,
                 const BurnishObserver *observer)
{
    const ProgramSource *source = program->source;
    const int64_t start = clock_ns();
    AVBPrint text;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    av_bprintf(&text, "#define WIDE %d\n#define PTX %d\n%s", device->wide, device->ptx, vector_cl);
    int status = source->generate ? source->generate(&text, argument) : 0;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(source->texts) && source->texts[i]; i++)
        av_bprintf(&text, "%s", source->texts[i]);
    if (status < 0 || !av_bprint_is_complete(&text))
        status = report_no_memory(observer);
    else
        status = load_or_compile(device, program, text.str, observer);
    av_bprint_finalize(&text, NULL);
    report_span(observer, BURNISH_WORK_BUILD, start);
    return status;
}

static int find_or_build(Device *device, const ProgramSource *source, const char *options,
                         const void *argument, cl_program *handle, const BurnishObserver *observer)
{
    Program *program = device->programs;
    while (program && (program->source != source || strcmp(program->options, options) != 0))
        program = program->next;
    if (!program) {
        const size_t length = strlen(options) + 1;
        program = av_mallocz(sizeof *program + length);
        if (!program)
            return report_no_memory(observer);
        program->source = source;
        memcpy(program->options, options, length);
        const int status = build(device, program, argument, observer);
        if (status < 0) {
            av_free(program);
            return status;
        }
        program->next = device->programs;
        device->programs = program;
    }
    *handle = program->handle;
    return 0;
}

int program_get(Device *device, const ProgramSource *source, const char *options,
                const void *argument, cl_program *program, const BurnishObserver *observer)
{
    pthread_mutex_lock(&device->program_lock);
    const int status = find_or_build(device, source, options, argument, program, observer);
    pthread_mutex_unlock(&device->program_lock);
    return status;
}

void program_forget_all(Device *device)
{
    while (device->programs) {
        Program *program = device->programs;
        device->programs = program->next;
        clReleaseProgram(program->handle);
        av_free(program);
    }
}
