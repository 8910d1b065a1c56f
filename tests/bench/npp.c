// Times NVIDIA's NPP on one gray picture; run.py builds this with nvcc where there is one.
//
//     npp PIXELS WIDTH HEIGHT median|box|gaussian|dense|count|unsharp|sobel [WEIGHT... | SIDE]
//
// Every call that does the work is timed, and printed as a line of JSON. Calls that take no border
// rule get a picture whose border is already there. Without arguments it prints NPP's version.
#include <cuda_runtime_api.h>
#include <math.h>
#include <npp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MARGIN = 128,
    MAX_NUMBERS = 1024,
    SAMPLES = 5
};

#define EDGES NPP_BORDER_REPLICATE
static const NppiPoint ORIGIN = {0, 0};

typedef struct Job {
    NppStreamContext context;
    NppiSize size;
    int pitch;
    const Npp8u *source;
    Npp8u *target; // with room for 16-bit results
    float numbers[MAX_NUMBERS];
    int count;
} Job;

static void require(bool holds, const char *complaint)
{
    if (!holds) {
        fprintf(stderr, "error: %s\n", complaint);
        exit(EXIT_FAILURE);
    }
}

static void check(cudaError_t code)
{
    require(code == cudaSuccess, cudaGetErrorString(code));
}

static void *device_bytes(size_t size)
{
    void *bytes = NULL;
    check(cudaMalloc(&bytes, size + 1));
    return bytes;
}

static void *upload(const void *values, size_t size)
{
    void *copy = device_bytes(size);
    check(cudaMemcpy(copy, values, size, cudaMemcpyHostToDevice));
    return copy;
}

static NppStreamContext default_stream(void)
{
    struct cudaDeviceProp device;
    check(cudaGetDeviceProperties(&device, 0));
    return (NppStreamContext){.nMultiProcessorCount = device.multiProcessorCount,
                              .nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor,
                              .nMaxThreadsPerBlock = device.maxThreadsPerBlock,
                              .nSharedMemPerBlock = device.sharedMemPerBlock,
                              .nCudaDevAttrComputeCapabilityMajor = device.major,
                              .nCudaDevAttrComputeCapabilityMinor = device.minor};
}

static int nearest(int position, int size)
{
    return position < 0 ? 0 : position < size ? position : size - 1;
}

static Job load(const char *path, int width, int height)
{
    const int pitch = (width + 2 * MARGIN + 511) / 512 * 512;
    const int size = pitch * (height + 2 * MARGIN);
    Npp8u *pixels = malloc(size);
    Npp8u *padded = malloc(size);
    FILE *file = fopen(path, "rb");
    require(pixels && padded && file && fread(pixels, width, height, file) == (size_t)height,
            "cannot read the pixels");
    fclose(file);
    for (int i = 0; i < size; i++)
        padded[i] = pixels[nearest(i / pitch - MARGIN, height) * width +
                           nearest(i % pitch - MARGIN, width)];
    const Npp8u *source = upload(padded, size);
    free(pixels);
    free(padded);
    return (Job){default_stream(),        {width, height}, pitch, source + MARGIN * (pitch + 1L),
                 device_bytes(2L * size), .count = 0};
}

// Once the device has finished.
static double now(void)
{
    struct timespec time;
    check(cudaDeviceSynchronize());
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

// A warm-up, one call to learn its length, and then the samples, unless that call was slow.
typedef struct Timer {
    const char *name;
    int round, repeats;
    double start, seconds[2 + SAMPLES];
} Timer;

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Not every call takes every size; one that refuses is left out.
static bool needs_another_round(Timer *timer, NppStatus status)
{
    double *seconds = timer->seconds;
    seconds[timer->round++] = (now() - timer->start) / timer->repeats;
    const bool is_slow = timer->round == 2 && seconds[1] > 0.05;
    if (status != NPP_SUCCESS) {
        fprintf(stderr, "warning: %s returned %d\n", timer->name, status);
        return false;
    }
    if (!is_slow && timer->round < 2 + SAMPLES) {
        timer->repeats = timer->round < 2 ? 1 : 1 + (int)(0.02 / seconds[1]);
        timer->start = now();
        return true;
    }
    qsort(seconds + 2, SAMPLES, sizeof *seconds, compare);
    printf("{\"name\": \"%s\", \"us\": %.3f}\n", timer->name,
           1e6 * seconds[is_slow ? 1 : 2 + SAMPLES / 2]);
    fflush(stdout);
    return false;
}

// The arguments that most calls begin with, without and with a border rule.
#define PLAIN job->source, job->pitch, job->target, job->pitch, job->size
#define BORDERED job->source, job->pitch, job->size, ORIGIN, job->target, job->pitch, job->size
#define TIME(function, ...)                                                                        \
    do {                                                                                           \
        Timer timer = {#function, .repeats = 1, .start = now()};                                   \
        NppStatus status = NPP_SUCCESS;                                                            \
        do {                                                                                       \
            for (int i = 0; i < timer.repeats; i++)                                                \
                status = function(__VA_ARGS__, job->context);                                      \
        } while (needs_another_round(&timer, status));                                             \
    } while (0)

static void median(const Job *job)
{
    const NppiSize mask = {(int)job->numbers[0], (int)job->numbers[0]};
    const NppiPoint anchor = {mask.width / 2, mask.height / 2};
    Npp32u size = 0;
    nppiFilterMedianGetBufferSize_8u_C1R_Ctx(job->size, mask, &size, job->context);
    Npp8u *scratch = device_bytes(size);
    TIME(nppiFilterMedian_8u_C1R_Ctx, PLAIN, mask, anchor, scratch);
    // At 15x15 the other kind faults in NPP 13, and above that a call takes about a second.
    if (mask.width >= 15)
        return;
    nppiFilterMedianBorderGetBufferSize_8u_C1R_Ctx(job->size, mask, &size, EDGES, job->context);
    scratch = device_bytes(size);
    TIME(nppiFilterMedianBorder_8u_C1R_Ctx, BORDERED, mask, anchor, scratch, EDGES);
}

static void box(const Job *job)
{
    const NppiSize mask = {(int)job->numbers[0], (int)job->numbers[0]};
    const NppiPoint anchor = {mask.width / 2, mask.height / 2};
    TIME(nppiFilterBox_8u_C1R_Ctx, PLAIN, mask, anchor);
    TIME(nppiFilterBoxBorder_8u_C1R_Ctx, BORDERED, mask, anchor, EDGES);
    int size = 0;
    nppiFilterBoxBorderAdvancedGetDeviceBufferSize(job->size, 1, &size);
    Npp8u *scratch = device_bytes(size);
    TIME(nppiFilterBoxBorderAdvanced_8u_C1R_Ctx, BORDERED, mask, anchor, EDGES, scratch);
}

static void gaussian(const Job *job)
{
    const float *weights = upload(job->numbers, sizeof job->numbers);
    TIME(nppiFilterGaussAdvancedBorder_8u_C1R_Ctx, BORDERED, job->count, weights, EDGES);
    TIME(nppiFilterGaussAdvanced_8u_C1R_Ctx, PLAIN, job->count, weights);
}

static void dense(const Job *job)
{
    const int side = (int)lround(sqrt(job->count));
    const NppiSize mask = {side, side};
    const NppiPoint anchor = {side / 2, side / 2};
    float sum = 0;
    float shares[MAX_NUMBERS] = {0};
    Npp32s whole[MAX_NUMBERS] = {0};
    bool is_whole = true;
    for (int i = 0; i < job->count; i++)
        sum += job->numbers[i];
    for (int i = 0; i < job->count; i++) {
        shares[i] = job->numbers[i] / sum;
        whole[i] = (Npp32s)job->numbers[i];
        is_whole &= (float)whole[i] == job->numbers[i];
    }
    const float *reals = upload(shares, sizeof shares);
    TIME(nppiFilter32f_8u_C1R_Ctx, PLAIN, reals, mask, anchor);
    TIME(nppiFilterBorder32f_8u_C1R_Ctx, BORDERED, reals, mask, anchor, EDGES);
    if (!is_whole)
        return;
    const Npp32s *integers = upload(whole, sizeof whole);
    TIME(nppiFilter_8u_C1R_Ctx, PLAIN, integers, mask, anchor, (int)sum);
    TIME(nppiFilterBorder_8u_C1R_Ctx, BORDERED, integers, mask, anchor, (int)sum, EDGES);
}

static void count(const Job *job)
{
    const int bins = 256;
    size_t size = 0;
    nppiHistogramEvenGetBufferSize_8u_C1R_Ctx(job->size, bins + 1, &size, job->context);
    Npp8u *scratch = device_bytes(size);
    TIME(nppiHistogramEven_8u_C1R_Ctx, job->source, job->pitch, job->size, (Npp32s *)job->target,
         bins + 1, 0, bins, scratch);
}

static void unsharp(const Job *job)
{
    const float radius = 2, sigma = 1, amount = 1, threshold = 0;
    int size = 0;
    nppiFilterUnsharpGetBufferSize_8u_C1R(radius, sigma, &size);
    Npp8u *scratch = device_bytes(size);
    TIME(nppiFilterUnsharpBorder_8u_C1R_Ctx, job->source, job->pitch, ORIGIN, job->target,
         job->pitch, job->size, radius, sigma, amount, threshold, EDGES, scratch);
}

// It gives the gradient's length in 16 bits only.
static void sobel(const Job *job)
{
    TIME(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx, job->source, job->pitch, job->size, ORIGIN,
         NULL, 0, NULL, 0, (Npp16s *)job->target, 2 * job->pitch, NULL, 0, job->size,
         NPP_MASK_SIZE_3_X_3, nppiNormL2, EDGES);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(const Job *job);
    } works[] = {{"median", median}, {"box", box},         {"gaussian", gaussian}, {"dense", dense},
                 {"count", count},   {"unsharp", unsharp}, {"sobel", sobel}};
    if (argc < 5) {
        const NppLibraryVersion *version = nppGetLibVersion();
        printf("%d.%d.%d\n", version->major, version->minor, version->build);
        return EXIT_SUCCESS;
    }
    Job task = load(argv[1], atoi(argv[2]), atoi(argv[3]));
    require(argc - 5 <= MAX_NUMBERS, "too many weights");
    for (int i = 5; i < argc; i++)
        task.numbers[task.count++] = strtof(argv[i], NULL);
    for (size_t i = 0; i < sizeof works / sizeof *works; i++) {
        if (!strcmp(argv[4], works[i].name)) {
            works[i].run(&task);
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
