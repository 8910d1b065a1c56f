#include "commands.h"
#include "messages.h"

#include <stdio.h>
#include <stdlib.h>

int run_devices(Arguments *arguments)
{
    if (arguments->operand_count) {
        print_error("devices takes no argument, not '%s'", arguments->operands[0]);
        return EXIT_USAGE;
    }
    BurnishDeviceInfo devices[64];
    const int count = burnish_device_list(devices, FF_ARRAY_ELEMS(devices),
                                          &(BurnishObserver){.message = print_message});
    for (int i = 0; i < count; i++)
        printf("%d  %s%s\n   %s, %d compute units, %.1f GiB\n   %s\n", i, devices[i].name,
               i == 0 ? " (default)" : "", devices[i].is_gpu ? "GPU" : "CPU",
               devices[i].compute_units, (double)devices[i].memory_bytes / (1 << 30),
               devices[i].driver);
    return count < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
