// count_bench FILE: the time that the shared histogram takes to count the file's first plane.
#include "engine/ring.h"
#include "histogram/histogram.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SAMPLES = 9,
    REPEATS = 200
};

static void count(Pass *pass, const void *options, FilterFrames *frames)
{
    (void)options;
    const Plane *plane = &frames->input->planes[0];
    const Tiling tiling = whole_plane(plane);
    const Tally tally = pass_tally(pass, histogram_bins(plane->depth), 1);
    histogram_count(pass, plane, &tiling, NULL, &tally, 0);
}

static void print_message(void *opaque, BurnishLevel level, const char *text)
{
    (void)opaque;
    (void)level;
    fprintf(stderr, "%s\n", text);
}

static int compare(const void *a, const void *b)
{
    return FFDIFFSIGN(*(const double *)a, *(const double *)b);
}

int main(int argc, char **argv)
{
    static const Filter count_filter = {.name = "count", .run = count};
    const BurnishObserver observer = {.message = print_message};
    Link link = {.filter = &count_filter};
    BurnishReader *reader = NULL;
    Device *device = NULL;
    Stage *ring = NULL;
    AVFrame *frame = av_frame_alloc();
    double seconds[SAMPLES];
    if (argc != 2 || !frame) {
        fprintf(stderr, "usage: count_bench FILE\n");
        return 2;
    }
    int status = burnish_reader_open(&reader, &(BurnishInputParams){.path = argv[1]},
                                     &(BurnishEngineParams){.observer = observer});
    if (status >= 0)
        status = burnish_reader_read(reader, frame, true);
    burnish_reader_close(&reader);
    if (status >= 0)
        status = device_open(&device, NULL, &observer);
    if (status >= 0)
        status = ring_open(&ring, device, &link, 1, 1, &observer);
    for (int i = 0; i < SAMPLES && status >= 0; i++)
        status = ring_time_kernels(ring, &(Reel){{frame}, .count = 1}, REPEATS, &seconds[i]);
    if (status >= 0) {
        qsort(seconds, SAMPLES, sizeof *seconds, compare);
        printf("{\"kernel_us\": %.2f}\n", seconds[SAMPLES / 2] * 1e6);
    }
    if (ring)
        ring->close(ring);
    device_release(&device);
    av_frame_free(&frame);
    return status < 0;
}
