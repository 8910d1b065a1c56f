#include "report.h"

#include <libavutil/bprint.h>
#include <libavutil/time.h>
#include <stdarg.h>

static void av_printf_format(3, 0)
    say(const BurnishObserver *observer, BurnishLevel level, const char *format, va_list arguments)
{
    if (!observer->message)
        return;
    AVBPrint text;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    av_vbprintf(&text, format, arguments);
    observer->message(observer->opaque, level, text.str);
    av_bprint_finalize(&text, NULL);
}

int report_error(const BurnishObserver *observer, int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(observer, BURNISH_ERROR, format, arguments);
    va_end(arguments);
    return status;
}

void report_warning(const BurnishObserver *observer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(observer, BURNISH_WARNING, format, arguments);
    va_end(arguments);
}

static const char *opencl_error_name(cl_int code)
{
#define NAMED(error) [-(error)] = #error
    static const char *const names[] = {
        NAMED(CL_DEVICE_NOT_FOUND),
        NAMED(CL_DEVICE_NOT_AVAILABLE),
        NAMED(CL_COMPILER_NOT_AVAILABLE),
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAMED(CL_OUT_OF_RESOURCES),
        NAMED(CL_OUT_OF_HOST_MEMORY),
        NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
        NAMED(CL_BUILD_PROGRAM_FAILURE),
        NAMED(CL_MAP_FAILURE),
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAMED(CL_INVALID_VALUE),
        NAMED(CL_INVALID_DEVICE),
        NAMED(CL_INVALID_CONTEXT),
        NAMED(CL_INVALID_COMMAND_QUEUE),
        NAMED(CL_INVALID_MEM_OBJECT),
        NAMED(CL_INVALID_BUILD_OPTIONS),
        NAMED(CL_INVALID_KERNEL_NAME),
        NAMED(CL_INVALID_ARG_INDEX),
        NAMED(CL_INVALID_ARG_SIZE),
        NAMED(CL_INVALID_KERNEL_ARGS),
        NAMED(CL_INVALID_WORK_GROUP_SIZE),
        NAMED(CL_INVALID_WORK_ITEM_SIZE),
        NAMED(CL_INVALID_EVENT),
        NAMED(CL_INVALID_OPERATION),
        NAMED(CL_INVALID_BUFFER_SIZE),
    };
#undef NAMED
    const int count = (int)(sizeof names / sizeof *names);
    return code < 0 && code > -count && names[-code] ? names[-code] : "driver error";
}

int report_opencl(const BurnishObserver *observer, cl_int code, const char *action)
{
    if (code == CL_SUCCESS)
        return 0;
    return report_error(observer, AVERROR_EXTERNAL,
                        "OpenCL cannot %s: %s (%d); try fewer queues or another device", action,
                        opencl_error_name(code), code);
}

int64_t clock_ns(void)
{
    return av_gettime_relative() * 1000;
}

const char *work_name(BurnishWork work)
{
    static const char *const names[BURNISH_WORK_COUNT] = {
        [BURNISH_WORK_READ] = "read",
        [BURNISH_WORK_DECODE] = "decode",
        [BURNISH_WORK_HOST_FILTER] = "host filter",
        [BURNISH_WORK_HOST_COPY] = "host copy",
        [BURNISH_WORK_BUILD] = "kernel build",
        [BURNISH_WORK_UPLOAD] = "upload",
        [BURNISH_WORK_KERNEL] = "kernels",
        [BURNISH_WORK_DOWNLOAD] = "download",
        [BURNISH_WORK_CONVERT] = "convert",
        [BURNISH_WORK_ENCODE] = "encode",
        [BURNISH_WORK_WRITE] = "write",
    };
    return names[work];
}

void report_span(const BurnishObserver *observer, BurnishWork work, int64_t start_ns)
{
    if (observer->span)
        observer->span(observer->opaque,
                       &(BurnishSpan){work, work_name(work), -1, start_ns, clock_ns()});
}
