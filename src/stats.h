// Where the time went: totals of a job's spans.
#ifndef BURNISH_STATS_H
#define BURNISH_STATS_H

#include <burnish.h>

typedef struct StatsRow {
    BurnishWork work;
    char name[128];
    int64_t count, total_ns;
} StatsRow;

// What works alongside the others; the busiest is the bottleneck.
typedef enum Resource {
    RESOURCE_DECODER,
    RESOURCE_HOST,
    RESOURCE_COMPILER,
    RESOURCE_UPLINK,
    RESOURCE_DEVICE,
    RESOURCE_DOWNLINK,
    RESOURCE_ENCODER,
    RESOURCE_COUNT,
} Resource;

// Zeroed is ready for use.
typedef struct Stats {
    StatsRow rows[BURNISH_WORK_COUNT + 2 * BURNISH_MAX_FILTERS];
    int row_count;
    int64_t busy_ns[RESOURCE_COUNT], busy_until_ns[RESOURCE_COUNT];
} Stats;

void stats_add(Stats *stats, const BurnishSpan *span);
void stats_print(const Stats *stats, double seconds);

#endif
