// Messages and timings on their way to the caller's observer.
#ifndef BURNISH_REPORT_H
#define BURNISH_REPORT_H

#include <CL/cl.h>
#include <burnish/observer.h>
#include <libavutil/attributes.h>
#include <libavutil/error.h>

// A failure is reported once, where its cause is known. These return `status` for the caller to
// pass up.
int report_error(const BurnishObserver *observer, int status, const char *format, ...)
    av_printf_format(3, 4);

static inline int report_no_memory(const BurnishObserver *observer)
{
    report_error(observer, 0, "out of memory");
    return AVERROR(ENOMEM);
}

// Returns 0 for CL_SUCCESS; otherwise reports "cannot <action>" and returns an AVERROR.
int report_opencl(const BurnishObserver *observer, cl_int code, const char *action);

void report_warning(const BurnishObserver *observer, const char *format, ...)
    av_printf_format(2, 3);

int64_t clock_ns(void);
const char *work_name(BurnishWork work);

// Reports host work that began at `start_ns` and ends now.
void report_span(const BurnishObserver *observer, BurnishWork work, int64_t start_ns);

#endif
