#include "crew.h"

#include "engine/device_handle.h"

#include <libavutil/cpu.h>
#include <libavutil/mem.h>
#include <pthread.h>

typedef struct Member {
    CrewWork *work;
    void *opaque;
    int number;
    pthread_t thread;
    bool has_thread;
} Member;

static void *serve(void *opaque)
{
    const Member *member = opaque;
    member->work(member->opaque, member->number);
    return NULL;
}

void crew_run(int size, CrewWork *work, void *opaque)
{
    Member *members = av_calloc((size_t)size, sizeof *members);
    for (int i = 1; members && i < size; i++) {
        members[i] = (Member){.work = work, .opaque = opaque, .number = i};
        members[i].has_thread = pthread_create(&members[i].thread, NULL, serve, &members[i]) == 0;
    }
    for (int i = 0; i < size; i++) {
        if (members && members[i].has_thread)
            pthread_join(members[i].thread, NULL);
        else
            work(opaque, i);
    }
    av_free(members);
}

int crew_device_count(const BurnishConvertParams *params)
{
    int count = 1;
    while (params->more_devices && params->more_devices[count - 1])
        count++;
    return count;
}

void crew_equip(BurnishConvertParams *params, int member, int sharers)
{
    const int turn = member % crew_device_count(params);
    if (turn)
        params->engine.device = params->more_devices[turn - 1];
    const int cores = params->input.cores > 0 ? params->input.cores : av_cpu_count();
    params->input.cores = (cores + sharers - 1) / FFMAX(sharers, 1);
}

void crew_limit_queues(BurnishConvertParams *params, int size)
{
    if (!params->engine.queues && size > 3)
        params->engine.queues = 1;
}

bool crew_has_nvidia(const BurnishConvertParams *params)
{
    Device *device = NULL;
    return params->engine.device && device_from_handle(params->engine.device, &device) >= 0 &&
           device->info.nvidia_capability;
}
