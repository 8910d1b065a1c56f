// A grid's life; what it can be told is in grid_orders.c.
#include "grid.h"

#include <libavutil/mem.h>

int grid_open(Grid *grid, const PlayerParams *params, Journal *journal, Bell *bell)
{
    *grid = (Grid){.streams = av_calloc((size_t)params->input_count, sizeof(Stream)),
                   .wishes = {.is_paused = params->starts_paused, .loops = params->loops}};
    int status = grid->streams ? 0 : tell_no_memory(&journal->observer);
    BurnishDevice *const *device = params->devices;
    for (int i = 0; i < params->input_count && status >= 0; i++) {
        ProjectorParams projector = {.input = params->inputs[i],
                                     .engine = params->engine,
                                     .streams = params->input_count,
                                     .chain_journal = journal,
                                     .bell = bell};
        projector.engine.device = *device;
        device = device[1] ? device + 1 : params->devices;
        grid->streams[i].viewport.index = i;
        status = stream_open(&grid->streams[grid->count++], projector);
    }
    return status;
}

char *grid_close(Grid *grid)
{
    FOR_EACH_STREAM (stream, grid)
        projector_stop(stream->transport.projector);
    char *chain = NULL;
    FOR_EACH_STREAM (stream, grid) {
        char *own = stream_close(stream);
        // One that has failed may have taken back changes that the others kept.
        if (own && (!chain || !stream->failure))
            FFSWAP(char *, chain, own);
        av_free(own);
    }
    av_freep(&grid->streams);
    return chain;
}

int grid_count(const Grid *grid, Condition condition)
{
    int count = 0;
    FOR_EACH_STREAM (stream, grid)
        count += stream->condition == condition;
    return count;
}

static bool can_play(const Stream *stream)
{
    return !stream->failure && transport_can_play(&stream->transport);
}

bool grid_can_play(const Grid *grid)
{
    FOR_EACH_STREAM (stream, grid)
        if (can_play(stream))
            return true;
    return false;
}

static bool has_more_to_play(const Grid *grid)
{
    FOR_EACH_STREAM (stream, grid)
        if (can_play(stream) && !stream->transport.is_at_end)
            return true;
    return false;
}

bool grid_is_played_out(const Grid *grid)
{
    FOR_EACH_STREAM (stream, grid)
        if (stream->transport.is_at_end && stream->transport.shot.serial > 1)
            return !has_more_to_play(grid);
    return false;
}

bool grid_update(Grid *grid, bool is_shown)
{
    bool is_new = false;
    FOR_EACH_STREAM (stream, grid) {
        const bool is_selected = stream == grid_selection(grid);
        const bool is_drawn = is_selected || !grid->is_enlarged;
        Wishes wishes = grid->wishes;
        wishes.is_heard = is_selected;
        wishes.needs_originals &= is_drawn;
        is_new |= stream_update(stream, is_shown ? &wishes : NULL) && is_drawn;
    }
    while (!grid->is_chosen && grid_selection(grid)->failure && grid->selected + 1 < grid->count)
        grid->selected++;
    if (!grid->wishes.is_paused && !has_more_to_play(grid))
        is_new = grid->wishes.is_paused = true;
    return is_new;
}

int64_t grid_idle_us(const Grid *grid)
{
    int64_t least_us = INT64_MAX;
    FOR_EACH_STREAM (stream, grid) {
        const int64_t idle_us = stream->failure ? INT64_MAX : transport_idle_us(&stream->transport);
        least_us = FFMIN(least_us, idle_us);
    }
    return least_us;
}
