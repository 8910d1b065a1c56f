// libavdevice's formats by name. Registering them would change what FFmpeg finds in all of the
// caller's program. Each gives NULL if this FFmpeg lacks it.
#ifndef BURNISH_DEVICE_FORMAT_H
#define BURNISH_DEVICE_FORMAT_H

#include <libavdevice/avdevice.h>

const AVInputFormat *camera_format(void);
const AVOutputFormat *virtual_camera_format(void);
const AVInputFormat *microphone_format(const char *name);

#endif
