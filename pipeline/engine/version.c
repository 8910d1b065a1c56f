#include <burnish.h>

const char *burnish_version(void)
{
    return BURNISH_VERSION;
}
