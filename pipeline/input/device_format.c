#include "device_format.h"

#include <libavutil/avstring.h>

static const AVInputFormat *find(const AVInputFormat *(*next)(const AVInputFormat *),
                                 const char *name)
{
    const AVInputFormat *format = next(NULL);
    while (format && !av_match_name(name, format->name))
        format = next(format);
    return format;
}

const AVInputFormat *camera_format(void)
{
    return find(av_input_video_device_next, "v4l2");
}

const AVOutputFormat *virtual_camera_format(void)
{
    const AVOutputFormat *format = av_output_video_device_next(NULL);
    while (format && !av_match_name("v4l2", format->name))
        format = av_output_video_device_next(format);
    return format;
}

const AVInputFormat *microphone_format(const char *name)
{
    return find(av_input_audio_device_next, name);
}
