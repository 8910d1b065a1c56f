// The public device: one that opens in the background while the input does.
#ifndef BURNISH_DEVICE_HANDLE_H
#define BURNISH_DEVICE_HANDLE_H

#include "device.h"

#include <burnish.h>

// Waits until it has opened. The device belongs to the handle.
int device_from_handle(BurnishDevice *handle, Device **device);

// Another context on the same device.
int device_open_twin(BurnishDevice **twin, const BurnishDevice *handle);

#endif
