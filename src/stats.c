#include "stats.h"

#include <inttypes.h>
#include <libavutil/avstring.h>
#include <libavutil/common.h>
#include <stdio.h>
#include <string.h>

static const Resource resource_of[BURNISH_WORK_COUNT] = {
    [BURNISH_WORK_READ] = RESOURCE_DECODER,     [BURNISH_WORK_DECODE] = RESOURCE_DECODER,
    [BURNISH_WORK_HOST_FILTER] = RESOURCE_HOST, [BURNISH_WORK_HOST_COPY] = RESOURCE_HOST,
    [BURNISH_WORK_BUILD] = RESOURCE_COMPILER,   [BURNISH_WORK_UPLOAD] = RESOURCE_UPLINK,
    [BURNISH_WORK_KERNEL] = RESOURCE_DEVICE,    [BURNISH_WORK_DOWNLOAD] = RESOURCE_DOWNLINK,
    [BURNISH_WORK_CONVERT] = RESOURCE_ENCODER,  [BURNISH_WORK_ENCODE] = RESOURCE_ENCODER,
    [BURNISH_WORK_WRITE] = RESOURCE_ENCODER,
};

static const char *const resource_names[RESOURCE_COUNT] = {
    [RESOURCE_DECODER] = "reading and decoding", [RESOURCE_HOST] = "copies and filters on the host",
    [RESOURCE_COMPILER] = "building kernels",    [RESOURCE_UPLINK] = "uploading",
    [RESOURCE_DEVICE] = "the kernels",           [RESOURCE_DOWNLINK] = "downloading",
    [RESOURCE_ENCODER] = "encoding and writing",
};

void stats_add(Stats *stats, const BurnishSpan *span)
{
    // Queues overlap, and time that two of them share counts once.
    const Resource resource = resource_of[span->work];
    int64_t *until = &stats->busy_until_ns[resource];
    stats->busy_ns[resource] += FFMAX(0, span->end_ns - FFMAX(span->start_ns, *until));
    *until = FFMAX(*until, span->end_ns);

    int row = 0;
    while (row < stats->row_count &&
           (stats->rows[row].work != span->work || strcmp(stats->rows[row].name, span->name) != 0))
        row++;
    if (row == FF_ARRAY_ELEMS(stats->rows))
        return;
    if (row == stats->row_count) {
        stats->rows[stats->row_count++].work = span->work;
        av_strlcpy(stats->rows[row].name, span->name, sizeof stats->rows[row].name);
    }
    stats->rows[row].count++;
    stats->rows[row].total_ns += span->end_ns - span->start_ns;
}

void stats_print(const Stats *stats, double seconds)
{
    static const char on_host[] = " (libavfilter)";
    int width = 16;
    for (const StatsRow *row = stats->rows; row < stats->rows + stats->row_count; row++)
        if (row->work == BURNISH_WORK_HOST_FILTER)
            width = FFMAX(width, (int)(strlen(row->name) + strlen(on_host)));
    fprintf(stderr, "%-*s%10s%12s%8s\n", width, "stage", "calls", "total ms", "share");
    for (BurnishWork work = 0; work < BURNISH_WORK_COUNT; work++) {
        for (const StatsRow *row = stats->rows; row < stats->rows + stats->row_count; row++) {
            const double total = (double)row->total_ns / 1e9;
            if (row->work == work)
                fprintf(stderr, "%s%-*s%10" PRId64 "%12.1f%7.0f%%\n", row->name,
                        FFMAX(width - (int)strlen(row->name), 0),
                        work == BURNISH_WORK_HOST_FILTER ? on_host : "", row->count, total * 1e3,
                        100 * total / seconds);
        }
    }
    Resource busiest = 0;
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if (stats->busy_ns[resource] > stats->busy_ns[busiest])
            busiest = resource;
    fprintf(stderr, "bottleneck: %s, busy for %.0f%% of %.2f s\n", resource_names[busiest],
            (double)stats->busy_ns[busiest] / 1e7 / seconds, seconds);
}
