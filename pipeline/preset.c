#include "preset.h"

#include "report.h"

#include <string.h>

#define LEVELS(light, medium, strong)                                                              \
    {                                                                                              \
        {"light", light}, {"medium", medium},                                                      \
        {                                                                                          \
            "strong", strong                                                                       \
        }                                                                                          \
    }

static const Preset presets[] = {
    {"tape", "Clean up a video tape",
     LEVELS("bwdif=deint=interlaced", "bwdif=deint=interlaced,unsharp=la=0.3",
            "bwdif=deint=interlaced,unsharp=la=0.6")},
};

const Preset *preset_at(int index)
{
    return index >= 0 && (size_t)index < FF_ARRAY_ELEMS(presets) ? &presets[index] : NULL;
}

const char *preset_chain(const Preset *preset, const char *level, const BurnishObserver *observer)
{
    for (int i = 0; i < BURNISH_PRESET_LEVELS; i++)
        if (!strcmp(preset->levels[i].name, *level ? level : "medium"))
            return preset->levels[i].chain;
    report_error(observer, 0,
                 "%s takes light, medium or strong, not '%s'; `burnish filters %s` shows its "
                 "chains, to copy and change",
                 preset->name, level, preset->name);
    return NULL;
}
