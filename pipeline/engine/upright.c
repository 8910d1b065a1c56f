#include "upright.h"

#include "ffmpeg_compat.h"
#include "layout.h"

void upright_graph(const AVFrame *frame, AVBPrint *graph)
{
    const AVFrameSideData *side = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    if (!side || side->size < 9 * sizeof(int32_t))
        return;
    // The point (x, y) is shown at (a x + c y, b x + d y).
    const int32_t *matrix = (const int32_t *)side->data;
    const int32_t a = matrix[0];
    const int32_t b = matrix[1];
    const int32_t c = matrix[3];
    const int32_t d = matrix[4];
    static const char *const transposes[2][2] = {{"transpose=cclock_flip", "transpose=clock"},
                                                 {"transpose=cclock", "transpose=clock_flip"}};
    static const char *const flips[2][2] = {{NULL, "vflip"}, {"hflip", "hflip,vflip"}};
    const char *turn = NULL;
    if (!a && !d && b && c)
        turn = transposes[b < 0][c < 0];
    else if (!b && !c)
        turn = flips[a < 0][d < 0];
    if (!turn)
        return;
    // 4:2:2 cannot lie on its side. The scaler that widens it must leave the range alone.
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const char *range = frame_is_full_range(frame) ? "pc" : "tv";
    if (b && format->log2_chroma_w != format->log2_chroma_h)
        av_bprintf(graph, "scale=in_range=%s:out_range=%s,", range, range);
    av_bprintf(graph, "%s,sidedata=delete:DISPLAYMATRIX", turn);
    const enum AVFieldOrder order = frame_field_order(frame);
    if (order != AV_FIELD_PROGRESSIVE && b)
        av_bprintf(graph, ",setfield=prog"); // its fields are columns now
    else if (order != AV_FIELD_PROGRESSIVE && d < 0 && frame->height % 2 == 0)
        av_bprintf(graph, ",setfield=%s", order == AV_FIELD_TT ? "bff" : "tff");
}
