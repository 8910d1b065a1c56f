// Looking at an engine's chain, and changing it while it runs.
#include "engine.h"
#include "opencl/user_kernel.h"

#include <libavutil/avstring.h>

enum {
    RUN_UP_FRAMES = 16 // enough for the eye; a filter's Settling would make seeking slow
};

static bool has_link(const BurnishEngine *engine, int index)
{
    return index >= 0 && index < engine->chain.count &&
           engine->chain.links[index].filter != &display_filter;
}

bool burnish_engine_link(const BurnishEngine *engine, int index, BurnishLinkInfo *info)
{
    if (!has_link(engine, index))
        return false;
    const Link *link = &engine->chain.links[index];
    *info = (BurnishLinkInfo){.kind = link->host ? BURNISH_LINK_HOST : BURNISH_LINK_OWN,
                              .is_on = !link->is_off};
    if (link->kernel)
        info->kind = BURNISH_LINK_KERNEL;
    av_strlcpy(info->name, link->kernel ? av_basename(link->kernel->path) : link_name(link),
               sizeof info->name);
    av_strlcpy(info->preset, link->preset ? link->preset : "", sizeof info->preset);
    return true;
}

bool burnish_engine_option(const BurnishEngine *engine, int index, int option,
                           BurnishOptionInfo *info)
{
    return has_link(engine, index) &&
           link_describe_option(&engine->chain.links[index], option, info);
}

int burnish_engine_set(BurnishEngine *engine, int index, const char *option, const char *value)
{
    if (!has_link(engine, index))
        return report_error(&engine->observer, AVERROR(EINVAL), "the chain has no filter number %d",
                            index);
    return link_set(&engine->chain.links[index], option, value, &engine->observer);
}

void burnish_engine_switch(BurnishEngine *engine, int index, bool on)
{
    if (has_link(engine, index))
        engine->chain.links[index].is_off = !on;
}

char *burnish_engine_chain(const BurnishEngine *engine)
{
    return chain_text(&engine->chain);
}

void burnish_engine_reach(const BurnishEngine *engine, int *past, int *future)
{
    chain_reach(&engine->chain, past, future);
    bool recurses = false;
    for (int i = 0; i < engine->chain.count; i++)
        recurses |= engine->chain.links[i].recurses && !engine->chain.links[i].is_off;
    *past += recurses ? RUN_UP_FRAMES : 0;
}

int burnish_engine_reload(BurnishEngine *engine)
{
    int replaced = 0;
    for (int i = 0; i < engine->chain.count; i++)
        replaced += link_reload(&engine->chain.links[i], engine->device, &engine->observer);
    // The rings must let go of the old descriptors, whatever the caller does next.
    if (replaced)
        burnish_engine_reset(engine, engine->first_number);
    return replaced;
}
