// How well a stream plays: its rate, latency and drops, worked out twice a second.
#ifndef BURNISH_METER_H
#define BURNISH_METER_H

#include "transport.h"

typedef struct Figures {
    double fps, latency_ms;
    int64_t dropped;
    StageTimes stages;
} Figures;

// Counts as they stood when the figures were last worked out.
typedef struct Tally {
    int64_t time_us, shown, read, filtered, dropped, lost;
} Tally;

typedef struct Meter {
    Figures figures;
    Tally tally;
    int64_t timed; // shots shown when a latency was last noted
    int64_t latency_sum_us, latency_count;
    int slow_tallies; // in a row
} Meter;

// Call it once a new shot has been drawn. Returns whether the figures have changed.
bool meter_update(Meter *meter, const Transport *transport);

bool meter_is_slow(const Meter *meter);

#endif
