#include "commands.h"
#include "messages.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool share_size(const BurnishCameraMode *a, const BurnishCameraMode *b)
{
    return !strcmp(a->format, b->format) && a->width == b->width && a->height == b->height;
}

static void print_camera(void *count, const BurnishCameraInfo *camera)
{
    ++*(int *)count;
    printf("%s  %s%s", camera->path, camera->name, camera->is_virtual ? " (virtual)" : "");
    for (int i = 0; i < camera->mode_count; i++) {
        const BurnishCameraMode *mode = &camera->modes[i];
        if (!i || !share_size(mode - 1, mode))
            printf("\n   %-11s %4dx%-4d %s", mode->format, mode->width, mode->height,
                   mode->rate.num ? " fps:" : "");
        if (mode->rate.num)
            printf(" %.4g", av_q2d(mode->rate));
        if (mode == camera->default_mode)
            printf(" (default)");
    }
    printf("\n");
}

static void print_microphone(void *count, const char *name, const char *description,
                             bool is_default)
{
    ++*(int *)count;
    printf("%s%s\n   %s\n", name, is_default ? " (default)" : "", description);
}

static int print_capture_devices(const BurnishObserver *observer)
{
    int cameras = 0;
    int microphones = 0;
    printf("\nCameras:\n");
    const int status = burnish_camera_list(print_camera, &cameras, observer);
    printf("%s\nMicrophones:\n", cameras ? "" : "none\n");
    burnish_microphone_list(print_microphone, &microphones);
    printf("%s", microphones ? "" : "none\n");
    return status;
}

int run_devices(Arguments *arguments)
{
    if (arguments->operand_count) {
        print_error("devices takes no argument, not '%s'", arguments->operands[0]);
        return EXIT_USAGE;
    }
    BurnishDeviceInfo devices[64];
    const BurnishObserver observer = {.message = print_message};
    const int count = burnish_device_list(devices, FF_ARRAY_ELEMS(devices), &observer);
    for (int i = 0; i < count; i++)
        printf("%d  %s%s\n   %s, %d compute units, %.1f GiB\n   %s\n", i, devices[i].name,
               i == 0 ? " (default)" : "", devices[i].is_gpu ? "GPU" : "CPU",
               devices[i].compute_units, (double)devices[i].memory_bytes / (1 << 30),
               devices[i].driver);
    return print_capture_devices(&observer) < 0 || count < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
