#include "meter.h"

#include <libavutil/time.h>

enum {
    TALLY_US = 500000,
    SLOW_TALLIES = 2, // with drops, before it says so; one may be a compile
};

static void note_latency(Meter *meter, const Shot *shot, int64_t now_us)
{
    const int64_t arrival_us = shot_take(shot)->arrival_us;
    meter->latency_sum_us += arrival_us && !shot->is_first ? now_us - arrival_us : shot->latency_us;
    meter->latency_count++;
}

static bool tally(Meter *meter, const Transport *transport, int64_t now_us)
{
    const ProjectorState *state = &transport->state;
    const Tally last = meter->tally;
    const Tally now = meter->tally = (Tally){now_us,
                                             transport->shown,
                                             state->read,
                                             state->filtered,
                                             transport->dropped + state->dropped,
                                             state->lost};
    Figures *figures = &meter->figures;
    const double fps = transport->is_paused ? 0
                                            : (double)(now.shown - last.shown) * 1e6 /
                                                  (double)(now_us - last.time_us);
    const bool has_changed = fps != figures->fps || meter->latency_count;
    // Half a second holds few frames, so each count is blended with the last.
    figures->fps = fps > 0 && figures->fps > 0 ? (fps + figures->fps) / 2 : fps;
    figures->dropped = now.dropped;
    if (meter->latency_count) {
        figures->latency_ms = (double)meter->latency_sum_us / 1e3 / (double)meter->latency_count;
        figures->stages = journal_take_times(transport->journal, now.read - last.read,
                                             now.filtered - last.filtered);
    }
    meter->latency_sum_us = meter->latency_count = 0;
    const bool is_slow =
        now.dropped - now.lost > last.dropped - last.lost || transport->slowed_at_us > last.time_us;
    if (now.shown > last.shown || transport->is_paused)
        meter->slow_tallies = is_slow && !transport->is_paused ? meter->slow_tallies + 1 : 0;
    return has_changed;
}

bool meter_update(Meter *meter, const Transport *transport)
{
    const int64_t now_us = av_gettime_relative();
    if (!meter->timed)
        meter->tally.time_us = now_us;
    if (meter->timed != transport->shown)
        note_latency(meter, &transport->shot, now_us);
    meter->timed = transport->shown;
    return now_us >= meter->tally.time_us + TALLY_US && tally(meter, transport, now_us);
}

bool meter_is_slow(const Meter *meter)
{
    return meter->slow_tallies >= SLOW_TALLIES;
}
