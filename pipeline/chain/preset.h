// Named chains for the common kinds of material.
#ifndef BURNISH_PRESET_H
#define BURNISH_PRESET_H

#include <burnish.h>

typedef struct Preset {
    const char *name, *summary;
    BurnishPresetLevel levels[BURNISH_PRESET_LEVELS];
} Preset;

// NULL past the last.
const Preset *preset_at(int index);

// An empty `level` is the default. NULL, after a report, if there is no such level.
const char *preset_chain(const Preset *preset, const char *level, const BurnishObserver *observer);

#endif
