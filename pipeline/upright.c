#include "upright.h"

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
    if (turn)
        av_bprintf(graph, "%s,sidedata=delete:DISPLAYMATRIX", turn);
}
