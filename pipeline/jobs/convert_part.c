#include "convert.h"
#include "parts/part.h"

int convert_part(const BurnishConvertParams *params)
{
    const BurnishObserver *observer = &params->engine.observer;
    Plan plan;
    int status = plan_begin(&plan, params);
    if (status >= 0)
        status = plan_complete(&plan);
    if (status >= 0 && *plan.obstacle)
        status = report_error(observer, AVERROR(EINVAL),
                              "--part cannot cut this job: %s; convert it whole", plan.obstacle);
    if (status >= 0 && plan.frames < params->parts)
        status = report_error(observer, AVERROR(EINVAL), "%s has %d frames, too few for %d parts",
                              params->input.path, plan.frames, params->parts);
    if (status >= 0) {
        plan_divide_evenly(&plan, params->parts);
        PartMaker maker = {&plan, *params, .reader = NULL};
        status = part_make(&maker, params->part - 1, params->output.path);
        part_maker_close(&maker);
    }
    plan_free(&plan);
    return status;
}
