#include "device_handle.h"

#include "files/no_observer.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>

struct BurnishDevice {
    BurnishObserver observer;
    char *choice;
    pthread_t opener;
    pthread_mutex_t lock;
    bool opening;
    int status;
    Device *device;
};

static BurnishDeviceInfo public_info(const DeviceInfo *device)
{
    BurnishDeviceInfo info = {.is_gpu = device->is_gpu,
                              .compute_units = (int)device->compute_units,
                              .memory_bytes = (int64_t)device->memory_bytes};
    av_strlcpy(info.name, device->name, sizeof info.name);
    av_strlcpy(info.driver, device->driver, sizeof info.driver);
    return info;
}

int burnish_device_list(BurnishDeviceInfo *devices, int capacity, const BurnishObserver *observer)
{
    DeviceInfo found[MAX_DEVICES];
    const int count = device_list(found, observer_or_none(observer));
    for (int i = 0; i < FFMIN(count, capacity); i++)
        devices[i] = public_info(&found[i]);
    return FFMIN(count, capacity);
}

static void *open_in_background(void *opaque)
{
    BurnishDevice *handle = opaque;
    handle->status = device_open(&handle->device, handle->choice, &handle->observer);
    return NULL;
}

int burnish_device_open(BurnishDevice **device, const char *choice, const BurnishObserver *observer)
{
    observer = observer_or_none(observer);
    BurnishDevice *handle = *device = av_mallocz(sizeof *handle);
    if (!handle)
        return report_no_memory(observer);
    handle->observer = *observer;
    handle->choice = av_strdup(choice);
    pthread_mutex_init(&handle->lock, NULL);
    handle->opening = (handle->choice || !choice) &&
                      pthread_create(&handle->opener, NULL, open_in_background, handle) == 0;
    if (handle->opening)
        return 0;
    burnish_device_close(device);
    return report_no_memory(observer);
}

int device_open_twin(BurnishDevice **twin, const BurnishDevice *handle)
{
    return burnish_device_open(twin, handle->choice, &handle->observer);
}

int device_from_handle(BurnishDevice *handle, Device **device)
{
    pthread_mutex_lock(&handle->lock);
    if (handle->opening)
        pthread_join(handle->opener, NULL);
    handle->opening = false;
    pthread_mutex_unlock(&handle->lock);
    *device = handle->device;
    return handle->status;
}

int burnish_device_describe(BurnishDevice *device, BurnishDeviceInfo *info)
{
    Device *opened = NULL;
    const int status = device_from_handle(device, &opened);
    if (status >= 0)
        *info = public_info(&opened->info);
    return status;
}

void burnish_device_close(BurnishDevice **device)
{
    if (!*device)
        return;
    Device *opened = NULL;
    device_from_handle(*device, &opened);
    device_release(&opened);
    pthread_mutex_destroy(&(*device)->lock);
    av_free((*device)->choice);
    av_freep(device);
}
