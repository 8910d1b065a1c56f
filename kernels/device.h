// Finding OpenCL devices, and the context that all streams on one of them share.
#ifndef BURNISH_DEVICE_H
#define BURNISH_DEVICE_H

#include "report.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

enum {
    MAX_DEVICES = 64
};

typedef struct DeviceInfo {
    cl_device_id id;
    char name[256];
    char driver[512];
    bool is_gpu, is_cpu;
    cl_uint compute_units;
    cl_ulong memory_bytes;
    int nvidia_capability; // 90 for compute capability 9.0; 0 on other makes
} DeviceInfo;

typedef struct Device {
    DeviceInfo info;
    cl_context context;
    cl_command_queue mapping_queue;

    // Chosen from the kind of device. Tests change them before first use, to run a GPU's paths on
    // a CPU and an older card's on a newer one.
    bool shares_memory; // kernels work in host buffers; nothing is uploaded or downloaded
    bool wide;          // the CPU traversal: 64-byte vectors, no local memory
    int ptx;            // the compute capability that inline PTX may assume; 0 for plain OpenCL

    atomic_int references;
    atomic_int waiters;
    pthread_mutex_t launch_lock; // see pass_launch()
    pthread_mutex_t host_lock;
    struct HostBuffer *host_buffers;
    pthread_mutex_t program_lock;
    pthread_cond_t program_built;
    struct Program *programs; // the last used first
} Device;

// Returns the number of devices, best first, or an error if there is none.
int device_list(DeviceInfo devices[MAX_DEVICES], const BurnishObserver *observer);

// `choice` is an index in that list, "gpu", "cpu" or part of a name; NULL takes the first.
int device_open(Device **device, const char *choice, const BurnishObserver *observer);
Device *device_retain(Device *device);
void device_release(Device **device);

// Both return an OpenCL code: that of the command, if it failed.
cl_int device_poll(cl_event event, bool *finished);
cl_int device_wait(Device *device, cl_event event);

#endif
