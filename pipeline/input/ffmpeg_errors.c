// Sorts FFmpeg's logged errors into damage, news for the user, and noise.
#include "decoder.h"

#include <libavutil/avstring.h>
#include <string.h>

bool burnish_note_ffmpeg_error(void *context, const char *format)
{
    // Intact files from cameras and cutters draw these, and a seek among several videos the last.
    static const char *const harmless[] = {
        "APP", "SEI", "mmco", "co located POCs", "EXIF", "keyframes not correctly marked"};
    // Our own message gives the cause, and only once.
    if (hardware_is_being_tried() || av_strstart(format, "Connection to", NULL) ||
        av_strstart(format, "ioctl(VIDIOC_QBUF)", NULL) ||
        av_strstart(format, "Stream ends prematurely", NULL))
        return false;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(harmless); i++)
        if (strstr(format, harmless[i]))
            return false;
    const AVClass *class = context ? *(const AVClass **)context : NULL;
    if (class == avcodec_get_class() && !decoder_note_error(context))
        return false;
    // A stream that is joined between key frames draws dozens of these; damage has its own message.
    if (strstr(format, "non-existing PPS") || strstr(format, "decode_slice_header") ||
        strstr(format, "no frame!"))
        return false;
    return class != avformat_get_class() || demuxer_note_error(context);
}
