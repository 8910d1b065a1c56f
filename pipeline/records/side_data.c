#include "side_data.h"

#include "ffmpeg_compat.h"

static const struct {
    enum AVFrameSideDataType frame;
    enum AVPacketSideDataType stream;
} kinds[] = {
    {AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, AV_PKT_DATA_MASTERING_DISPLAY_METADATA},
    {AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, AV_PKT_DATA_CONTENT_LIGHT_LEVEL},
    {AV_FRAME_DATA_ICC_PROFILE, AV_PKT_DATA_ICC_PROFILE},
    {AV_FRAME_DATA_SPHERICAL, AV_PKT_DATA_SPHERICAL},
    {AV_FRAME_DATA_STEREO3D, AV_PKT_DATA_STEREO3D},
    {AV_FRAME_DATA_DISPLAYMATRIX, AV_PKT_DATA_DISPLAYMATRIX},
};

int side_data_to_frame(AVFrame *frame, const AVStream *stream)
{
    int count = 0;
    const AVPacketSideData *entries = stream_side_data(stream, &count);
    for (int i = 0; i < count; i++) {
        for (size_t k = 0; k < FF_ARRAY_ELEMS(kinds); k++) {
            if (entries[i].type != kinds[k].stream || av_frame_get_side_data(frame, kinds[k].frame))
                continue;
            const AVFrameSideData *copy =
                av_frame_new_side_data(frame, kinds[k].frame, entries[i].size);
            if (!copy)
                return AVERROR(ENOMEM);
            memcpy(copy->data, entries[i].data, entries[i].size);
        }
    }
    return 0;
}

int side_data_to_stream(AVStream *stream, const AVFrame *frame)
{
    int status = 0;
    for (size_t k = 0; k < FF_ARRAY_ELEMS(kinds) && status >= 0; k++) {
        const AVFrameSideData *side = av_frame_get_side_data(frame, kinds[k].frame);
        if (side)
            status = stream_set_side_data(stream, kinds[k].stream, side->data, side->size);
    }
    return status;
}
