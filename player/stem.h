// Names for the files that are made from an input.
#ifndef BURNISH_STEM_H
#define BURNISH_STEM_H

#include <stddef.h>

// The last part of `path`, without the extension.
void stem_of(const char *path, char *stem, size_t size);

#endif
