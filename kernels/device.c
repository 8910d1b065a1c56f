#include "device.h"

#include "program.h"

#include <CL/cl_ext.h>
#include <libavutil/avstring.h>
#include <libavutil/common.h>
#include <libavutil/mem.h>
#include <libavutil/time.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_PLATFORMS = 16,
    POLL_INTERVAL_US = 50
};

#define QUERY(id, what, value) clGetDeviceInfo(id, what, sizeof(value), &(value), NULL)

static DeviceInfo describe(cl_device_id id)
{
    DeviceInfo info = {.id = id};
    char version[256] = "";
    char driver[128] = "";
    cl_device_type type = 0;
    cl_uint major = 0;
    cl_uint minor = 0;
    QUERY(id, CL_DEVICE_NAME, info.name);
    QUERY(id, CL_DEVICE_VERSION, version);
    QUERY(id, CL_DRIVER_VERSION, driver);
    QUERY(id, CL_DEVICE_TYPE, type);
    QUERY(id, CL_DEVICE_MAX_COMPUTE_UNITS, info.compute_units);
    QUERY(id, CL_DEVICE_GLOBAL_MEM_SIZE, info.memory_bytes);
    // Only NVIDIA's own driver, whose version ends in "CUDA", takes inline PTX.
    if (av_stristr(version, " CUDA") && !av_stristr(version, "PoCL")) {
        QUERY(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, major);
        QUERY(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, minor);
    }
    snprintf(info.driver, sizeof info.driver, "%s, driver %s", version, driver);
    info.nvidia_capability = (int)(major * 10 + minor);
    // A simulator claims to be everything; it gets the GPU's paths.
    info.is_gpu = type & CL_DEVICE_TYPE_GPU;
    info.is_cpu = !info.is_gpu && (type & CL_DEVICE_TYPE_CPU);
    return info;
}

// A card of its own beats an integrated GPU, which beats a CPU; then compute units decide.
static int64_t merit(const DeviceInfo *info)
{
    cl_bool integrated = CL_FALSE;
    QUERY(info->id, CL_DEVICE_HOST_UNIFIED_MEMORY, integrated);
    const int64_t kind = info->is_gpu ? 3 - (integrated != CL_FALSE) : info->is_cpu;
    return kind << 32 | info->compute_units;
}

static int ask_drivers(DeviceInfo devices[MAX_DEVICES], const BurnishObserver *observer)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS ||
        !platform_count)
        return report_error(observer, AVERROR(ENODEV),
                            "no OpenCL driver is installed; install your GPU's, or "
                            "pocl-opencl-icd to run on the CPU");
    int count = 0;
    for (cl_uint p = 0; p < FFMIN(platform_count, MAX_PLATFORMS); p++) {
        cl_device_id ids[MAX_DEVICES];
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &found))
            continue;
        for (cl_uint i = 0; i < found && count < MAX_DEVICES; i++) {
            // An insertion keeps equal cards in the driver's order, so their numbers are stable.
            const DeviceInfo info = describe(ids[i]);
            int place = count++;
            for (; place > 0 && merit(&devices[place - 1]) < merit(&info); place--)
                devices[place] = devices[place - 1];
            devices[place] = info;
        }
    }
    if (!count)
        return report_error(observer, AVERROR(ENODEV),
                            "the OpenCL drivers offer no device; check the GPU's driver, or that "
                            "PoCL can write its cache folder (set POCL_CACHE_DIR to move it)");
    return count;
}

int device_list(DeviceInfo devices[MAX_DEVICES], const BurnishObserver *observer)
{
    // While PoCL starts for one thread, it tells the others that it has no device.
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const int count = ask_drivers(devices, observer);
    pthread_mutex_unlock(&lock);
    return count;
}

static bool matches(const DeviceInfo *info, int index, const char *choice)
{
    char *end = NULL;
    const long number = strtol(choice, &end, 10);
    if (end != choice && !*end && number < MAX_DEVICES)
        return number == index;
    if (!av_strcasecmp(choice, "gpu"))
        return info->is_gpu;
    if (!av_strcasecmp(choice, "cpu"))
        return info->is_cpu;
    return av_stristr(info->name, choice) != NULL;
}

static int choose(DeviceInfo *chosen, const char *choice, const BurnishObserver *observer)
{
    DeviceInfo devices[MAX_DEVICES] = {0};
    const int count = device_list(devices, observer);
    if (count < 0)
        return count;
    for (int i = 0; i < count; i++) {
        if (!choice || matches(&devices[i], i, choice)) {
            *chosen = devices[i];
            return 0;
        }
    }
    return report_error(observer, AVERROR(ENODEV),
                        "no OpenCL device matches '%s'; `burnish devices` lists them", choice);
}

int device_open(Device **device, const char *choice, const BurnishObserver *observer)
{
    Device *self = av_mallocz(sizeof *self);
    if (!self)
        return report_no_memory(observer);
    atomic_init(&self->references, 1);
    pthread_mutex_init(&self->launch_lock, NULL);
    pthread_mutex_init(&self->host_lock, NULL);
    pthread_mutex_init(&self->program_lock, NULL);
    pthread_cond_init(&self->program_built, NULL);

    int status = choose(&self->info, choice, observer);
    if (status >= 0) {
        cl_int code = CL_SUCCESS;
        self->context = clCreateContext(NULL, 1, &self->info.id, NULL, NULL, &code);
        if (self->context)
            self->mapping_queue = clCreateCommandQueue(self->context, self->info.id, 0, &code);
        status = report_opencl(observer, code, "open the device");
    }
    self->shares_memory = self->wide = self->info.is_cpu;
    self->ptx = self->info.nvidia_capability;
    if (status < 0)
        device_release(&self);
    *device = self;
    return status;
}

Device *device_retain(Device *device)
{
    atomic_fetch_add(&device->references, 1);
    return device;
}

void device_release(Device **device)
{
    Device *self = *device;
    *device = NULL;
    if (!self || atomic_fetch_sub(&self->references, 1) > 1)
        return;
    program_forget_all(self);
    if (self->mapping_queue) {
        clFinish(self->mapping_queue);
        clReleaseCommandQueue(self->mapping_queue);
    }
    if (self->context)
        clReleaseContext(self->context);
    pthread_mutex_destroy(&self->launch_lock);
    pthread_mutex_destroy(&self->host_lock);
    pthread_mutex_destroy(&self->program_lock);
    pthread_cond_destroy(&self->program_built);
    av_free(self);
}

cl_int device_poll(cl_event event, bool *finished)
{
    cl_int state = CL_QUEUED;
    const cl_int code =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    *finished = code != CL_SUCCESS || state <= CL_COMPLETE;
    return code != CL_SUCCESS ? code : FFMIN(state, CL_SUCCESS);
}

cl_int device_wait(Device *device, cl_event event)
{
    if (!device->info.is_gpu)
        return clWaitForEvents(1, &event);
    // NVIDIA's clWaitForEvents spins a whole core, and its event callbacks come 18 ms late.
    // Each look takes the driver's lock, so many streams together look as often as one.
    device->waiters++;
    bool finished = false;
    cl_int code = device_poll(event, &finished);
    for (; !finished; code = device_poll(event, &finished))
        av_usleep(POLL_INTERVAL_US * (unsigned)device->waiters);
    device->waiters--;
    return code;
}
