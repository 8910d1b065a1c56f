#include "framing.h"

#include "layer.h"

#include <libavutil/avstring.h>
#include <libavutil/eval.h>
#include <libavutil/pixdesc.h>
#include <math.h>
#include <string.h>

static const char *option_text(const Rows *rows, int link, const char *name)
{
    for (const Row *row = rows->items; row < rows->items + rows->count; row++)
        if (row->link == link && !strcmp(row->info.name, name))
            return row->info.text;
    return "";
}

// Leaves the view alone if the crop depends on more than the sizes.
static void crop(AVFrame *view, const Rows *rows, int link, const AVPixFmtDescriptor *format)
{
    static const char *const options[] = {"out_w", "out_h", "x", "y"};
    static const char *const names[] = {"in_w",  "in_h", "iw", "ih", "out_w",
                                        "out_h", "ow",   "oh", NULL};
    double sizes[8] = {view->width, view->height, view->width, view->height, NAN, NAN, NAN, NAN};
    const bool is_exact = !strcmp(option_text(rows, link, "exact"), "1");
    const int grids[] = {is_exact ? 1 : 1 << format->log2_chroma_w,
                         is_exact ? 1 : 1 << format->log2_chroma_h};
    int found[4];
    for (int i = 0; i < 4; i++) {
        const int axis = i % 2;
        double value = NAN;
        if (av_expr_parse_and_eval(&value, option_text(rows, link, options[i]), names, sizes, NULL,
                                   NULL, NULL, NULL, NULL, AV_LOG_TRACE, NULL) < 0 ||
            isnan(value))
            return;
        const double most = sizes[axis] - (i < 2 ? 0 : found[axis]);
        found[i] = (int)lrint(av_clipd(value, 0, most)) & -grids[axis];
        if (i < 2)
            sizes[4 + axis] = sizes[6 + axis] = found[i];
    }
    if (!found[0] || !found[1])
        return;
    view->data[0] += pixel_at(view, found[2], found[3]) - view->data[0];
    view->width = found[0];
    view->height = found[1];
}

AVFrame framed_original(const Shot *shot, const Rows *rows)
{
    AVFrame view = *shot->original;
    for (const Row *row = rows->items; row < rows->items + rows->count; row++) {
        if (row->option >= 0 || !row->about.is_on)
            continue;
        if (av_match_name(row->about.name, "scale,zscale,pad,transpose,rotate,hflip,vflip"))
            break;
        if (!strcmp(row->about.name, "crop"))
            crop(&view, rows, row->link, av_pix_fmt_desc_get(shot_take(shot)->frame->format));
    }
    return view;
}
