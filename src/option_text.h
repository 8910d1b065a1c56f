// One of a filter's options in words, for the help, the reference and the man page.
#ifndef BURNISH_OPTION_TEXT_H
#define BURNISH_OPTION_TEXT_H

#include <burnish.h>

typedef struct OptionText {
    char name[64]; // with its alias
    char range[128];
    char usual[128]; // its default
} OptionText;

// `all` is the table that holds it.
OptionText option_text(const AVOption *option, const AVOption *all);

#endif
