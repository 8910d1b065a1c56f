#include "preset.h"

#include "report.h"

#include <string.h>

// Tones and tints may be meant, so only the strong level corrects them; and a camera's tones.
#define DEINTERLACE "bwdif=deint=interlaced,"
#define STRETCH(gain) "autolevels=0.02:99.98:gain=" #gain
#define CORRECT(gain) "whitebalance=0.7," STRETCH(gain)

static const Preset presets[] = {
    {"film",
     "Clean up a film transfer: flicker, dust and grain",
     {{"light", "deflicker,retouch=strength=0.8,denoise=strength=0.5"},
      {"medium", "deflicker,retouch,denoise"},
      {"strong",
       "deflicker=10,retouch=strength=1.3,denoise=strength=1.3," CORRECT(1.3) ",unsharp=la=0.5"}}},
    {"scan",
     "Clean up a scanned photograph or print: screen, dust and grain",
     {{"light", "descreen,retouch=strength=0.7"},
      {"medium", "descreen,retouch,denoise=strength=0.8"},
      {"strong", "descreen,retouch,denoise=strength=1.2," CORRECT(1.5) ",deblur=0.8"}}},
    {"tape",
     "Clean up a video tape: interlacing, noise and softness",
     {{"light", DEINTERLACE "denoise=strength=0.6"},
      {"medium", DEINTERLACE "denoise,unsharp=5:3:0.3"},
      {"strong",
       DEINTERLACE "descreen,retouch,denoise=strength=1.4," CORRECT(1.3) ",unsharp=7:3:0.6"}}},
    {"webcam",
     "Clean up a camera without delay: noise, levels and softness",
     {{"light", "denoise=strength=0.7"},
      {"medium", "denoise," STRETCH(1.15) ",unsharp=la=0.3"},
      {"strong", "denoise=strength=1.4," CORRECT(1.4) ",unsharp=la=0.6"}}},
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
