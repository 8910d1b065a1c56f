#include "roi.h"

#include <libavutil/avstring.h>
#include <string.h>

int roi_parse(Roi *roi, const char *filter, const BurnishObserver *observer)
{
    roi->finds_borders = !strcmp(roi->text, "auto");
    roi->is_rectangle = !roi->finds_borders && strcmp(roi->text, "full") != 0;
    if (!roi->is_rectangle)
        return 0;
    int end = 0;
    av_sscanf(roi->text, "%5dx%5d+%5d+%5d%n", &roi->size.s[0], &roi->size.s[1], &roi->corner.s[0],
              &roi->corner.s[1], &end);
    if (end && !roi->text[end] && FFMIN(roi->size.s[0], roi->size.s[1]) > 0 &&
        FFMIN(roi->corner.s[0], roi->corner.s[1]) >= 0)
        return 0;
    return report_error(observer, AVERROR(EINVAL),
                        "%s: roi takes auto, full or WIDTHxHEIGHT+X+Y, not '%s'", filter,
                        roi->text);
}

cl_int4 roi_in_frame(Pass *pass, const Roi *roi, const Plane *plane, bool is_first)
{
    const int width = plane->shape.width;
    const int height = plane->shape.height;
    const int left = roi->corner.s[0];
    const int top = roi->corner.s[1];
    if (roi->is_rectangle && left < width && top < height)
        return (cl_int4){
            {left, top, FFMIN(width - left, roi->size.s[0]), FFMIN(height - top, roi->size.s[1])}};
    if (roi->is_rectangle && is_first && pass->status >= 0)
        pass->status = report_error(pass->context->observer, AVERROR(EINVAL),
                                    "%s: the roi %s lies outside the frame of %dx%d",
                                    pass->filter_name, roi->text, width, height);
    return (cl_int4){{0, 0, width, height}};
}
