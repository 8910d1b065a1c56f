#include "grid.h"

void grid_select(Grid *grid, int index)
{
    grid->selected = (index + grid->count) % grid->count;
    grid->is_chosen = true;
}

void grid_toggle_enlarged(Grid *grid)
{
    if (grid->count == 1)
        return;
    grid->is_enlarged = !grid->is_enlarged;
    grid->is_chosen = true;
    FOR_EACH_STREAM (stream, grid)
        stream->viewport.zoom = 0;
}

// The selected stream is asked in any case, as it then tells why it stays.
static bool takes_seek(const Grid *grid, const Stream *stream)
{
    return stream_is_running(stream) &&
           (stream->transport.info->is_seekable || stream == grid_selection(grid));
}

void grid_seek(Grid *grid, int64_t position_us, bool is_scrubbing)
{
    FOR_EACH_STREAM (stream, grid)
        if (takes_seek(grid, stream))
            transport_seek(&stream->transport, position_us, is_scrubbing);
}

void grid_seek_by(Grid *grid, int seconds, int pictures)
{
    FOR_EACH_STREAM (stream, grid) {
        Transport *transport = &stream->transport;
        const int64_t amount = transport->info->is_album ? pictures : seconds;
        if (takes_seek(grid, stream))
            transport_seek(transport, transport_position_us(transport) + amount * AV_TIME_BASE,
                           false);
    }
}

void grid_step(Grid *grid, int direction)
{
    grid->wishes.is_paused = true;
    FOR_EACH_STREAM (stream, grid)
        if (stream_is_running(stream))
            transport_step(&stream->transport, direction);
}

static bool is_on_last_frame(const Stream *stream)
{
    return stream->transport.state.has_ended && !stream->transport.awaited;
}

static void rewind_ended(Grid *grid)
{
    FOR_EACH_STREAM (stream, grid)
        if (stream_is_seekable_video(stream) && is_on_last_frame(stream))
            transport_seek(&stream->transport, 0, false);
}

void grid_toggle_pause(Grid *grid)
{
    if (!grid_can_play(grid)) {
        grid_step(grid, 1);
        return;
    }
    grid->wishes.is_paused = !grid->wishes.is_paused;
    // A short video waits at its end for the longer ones.
    bool waits = false;
    FOR_EACH_STREAM (stream, grid)
        waits |= stream_is_seekable_video(stream) && !is_on_last_frame(stream);
    if (!grid->wishes.is_paused && (grid->wishes.loops || !waits))
        rewind_ended(grid);
}

void grid_toggle_loop(Grid *grid)
{
    grid->wishes.loops = !grid->wishes.loops;
    if (grid->wishes.loops && !grid->wishes.is_paused)
        rewind_ended(grid);
}

static void change_others(Grid *grid, const Stream *spared, const Change *change)
{
    FOR_EACH_STREAM (stream, grid)
        if (stream != spared && !stream->failure)
            projector_change(stream->transport.projector, change);
}

void grid_change(Grid *grid, const Change *change)
{
    change_others(grid, NULL, change);
}

bool grid_take_rows(Grid *grid, Rows *rows)
{
    FOR_EACH_STREAM (stream, grid)
        for (Change change; projector_take_reversal(stream->transport.projector, &change);)
            change_others(grid, stream, &change);
    bool is_new = false;
    FOR_EACH_STREAM (stream, grid)
        is_new |= projector_take_rows(stream->transport.projector, rows);
    return is_new;
}
