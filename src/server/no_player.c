// Stands in for player/ in a build without SDL2.
#include "../messages.h"
#include "player.h"

static int refuse(const char *what, const char *instead)
{
    print_error("%s needs a window, and this burnish was built without SDL2; %s, or build it with "
                "-DBURNISH_PLAYER=ON",
                what, instead);
    return AVERROR(ENOSYS);
}

int player_run(const PlayerParams *params, PlayerOutcome *outcome)
{
    (void)params;
    *outcome = (PlayerOutcome){0};
    return refuse("play", "use `burnish convert`");
}

int preview_convert(const BurnishConvertParams *params)
{
    (void)params;
    return refuse("--preview", "leave the option out");
}
