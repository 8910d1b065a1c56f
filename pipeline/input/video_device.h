// What libavdevice does not tell of a V4L2 device: its kind, its modes and its colours.
#ifndef BURNISH_VIDEO_DEVICE_H
#define BURNISH_VIDEO_DEVICE_H

#include <burnish.h>
#include <libavcodec/codec_par.h>

typedef struct VideoDevice {
    int descriptor;
    char name[32];
    bool captures, takes_frames;
} VideoDevice;

// Also true of a device that refuses to be opened, and of a missing /dev/video*.
bool is_video_device(const char *path);

// It reports nothing, and needs video_device_close() only after success.
int video_device_open(VideoDevice *device, const char *path);
void video_device_close(VideoDevice *device);

// Reports why the device cannot be opened, and returns `status`.
int video_device_refused(const char *path, int status, const BurnishObserver *observer);

// Gives the modes that FFmpeg can read, those of better formats first, for av_free(). Where the
// device offers a range of sizes or rates, those of `wish` are among them.
int video_device_modes(const VideoDevice *device, const BurnishCameraMode *wish,
                       BurnishCameraMode **modes);

// Adds the matrix, range and field order of the mode that is set.
void video_device_describe(const VideoDevice *device, AVCodecParameters *video);

// For a virtual camera that has had its first frame: tells its readers the rate. False if it has
// not taken that size.
bool video_device_announce(const VideoDevice *device, int width, int height, AVRational rate);

#endif
