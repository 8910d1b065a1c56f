// Times NVIDIA's NPP on one gray picture; run.py builds this with nvcc where there is one.
//
//     npp PIXELS WIDTH HEIGHT median|box|gaussian|dense|count|unsharp|sobel [WEIGHT... | SIDE]
//
// Every call that does the work is timed, and printed as a line of JSON. Calls that take no border
// rule get a picture whose border is already there. Without arguments it prints NPP's version.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <fstream>
#include <functional>
#include <npp.h>
#include <numeric>
#include <string>
#include <vector>

namespace
{

constexpr int MARGIN = 128;
constexpr NppiBorderType EDGES = NPP_BORDER_REPLICATE;
constexpr NppiPoint ORIGIN = {0, 0};

struct Job {
    NppStreamContext context;
    NppiSize size;
    int pitch;
    const Npp8u *source;
    Npp8u *target; // with room for 16-bit results
    std::vector<float> numbers;
};

void check(cudaError_t code)
{
    if (code != cudaSuccess) {
        fprintf(stderr, "error: %s\n", cudaGetErrorString(code));
        exit(EXIT_FAILURE);
    }
}

Npp8u *device_bytes(size_t size)
{
    Npp8u *bytes = nullptr;
    check(cudaMalloc(&bytes, std::max<size_t>(size, 1)));
    return bytes;
}

template <typename T> T *upload(const std::vector<T> &values)
{
    const size_t size = values.size() * sizeof(T);
    T *copy = reinterpret_cast<T *>(device_bytes(size));
    check(cudaMemcpy(copy, values.data(), size, cudaMemcpyHostToDevice));
    return copy;
}

NppStreamContext default_stream()
{
    cudaDeviceProp device;
    check(cudaGetDeviceProperties(&device, 0));
    NppStreamContext context = {};
    context.nMultiProcessorCount = device.multiProcessorCount;
    context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
    context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
    context.nSharedMemPerBlock = device.sharedMemPerBlock;
    context.nCudaDevAttrComputeCapabilityMajor = device.major;
    context.nCudaDevAttrComputeCapabilityMinor = device.minor;
    return context;
}

Job load(const char *path, int width, int height)
{
    std::vector<char> pixels(size_t(width) * height);
    if (!std::ifstream(path, std::ios::binary).read(pixels.data(), pixels.size())) {
        fprintf(stderr, "error: cannot read %s\n", path);
        exit(EXIT_FAILURE);
    }
    const int pitch = (width + 2 * MARGIN + 511) / 512 * 512;
    std::vector<Npp8u> padded;
    for (int y = -MARGIN; y < height + MARGIN; y++)
        for (int x = -MARGIN; x < pitch - MARGIN; x++)
            padded.push_back(
                pixels[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)]);
    return {default_stream(),
            {width, height},
            pitch,
            upload(padded) + MARGIN * pitch + MARGIN,
            device_bytes(2 * padded.size()),
            {}};
}

using Call = std::function<NppStatus()>;

double seconds_each(const Call &call, int repeats)
{
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < repeats; i++)
        call();
    check(cudaDeviceSynchronize());
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    return taken.count() / repeats;
}

// Not every call takes every size; one that refuses is left out.
void report(const char *name, const Call &call)
{
    const NppStatus status = call();
    check(cudaDeviceSynchronize());
    if (status != NPP_SUCCESS) {
        fprintf(stderr, "warning: %s returned %d\n", name, status);
        return;
    }
    double seconds = seconds_each(call, 1);
    if (seconds < 0.05) {
        std::vector<double> samples(5);
        for (double &sample : samples)
            sample = seconds_each(call, 1 + int(0.02 / seconds));
        std::sort(samples.begin(), samples.end());
        seconds = samples[samples.size() / 2];
    }
    printf("{\"name\": \"%s\", \"us\": %.3f}\n", name, seconds * 1e6);
    fflush(stdout);
}

// The arguments that most calls begin with, without and with a border rule.
#define PLAIN job.source, job.pitch, job.target, job.pitch, job.size
#define BORDERED job.source, job.pitch, job.size, ORIGIN, job.target, job.pitch, job.size
#define TIME(function, ...) report(#function, [&] { return function(__VA_ARGS__, job.context); })

void median(const Job &job, NppiSize mask, NppiPoint anchor)
{
    Npp32u size = 0;
    nppiFilterMedianGetBufferSize_8u_C1R_Ctx(job.size, mask, &size, job.context);
    Npp8u *scratch = device_bytes(size);
    TIME(nppiFilterMedian_8u_C1R_Ctx, PLAIN, mask, anchor, scratch);
    // Above this size a call takes about a second, so only one kind is tried.
    if (mask.width > 15)
        return;
    nppiFilterMedianBorderGetBufferSize_8u_C1R_Ctx(job.size, mask, &size, EDGES, job.context);
    scratch = device_bytes(size);
    TIME(nppiFilterMedianBorder_8u_C1R_Ctx, BORDERED, mask, anchor, scratch, EDGES);
}

void box(const Job &job, NppiSize mask, NppiPoint anchor)
{
    TIME(nppiFilterBox_8u_C1R_Ctx, PLAIN, mask, anchor);
    TIME(nppiFilterBoxBorder_8u_C1R_Ctx, BORDERED, mask, anchor, EDGES);
    int size = 0;
    nppiFilterBoxBorderAdvancedGetDeviceBufferSize(job.size, 1, &size);
    Npp8u *scratch = device_bytes(size);
    TIME(nppiFilterBoxBorderAdvanced_8u_C1R_Ctx, BORDERED, mask, anchor, EDGES, scratch);
}

void gaussian(const Job &job)
{
    const int taps = int(job.numbers.size());
    const float *weights = upload(job.numbers);
    TIME(nppiFilterGaussAdvancedBorder_8u_C1R_Ctx, BORDERED, taps, weights, EDGES);
    TIME(nppiFilterGaussAdvanced_8u_C1R_Ctx, PLAIN, taps, weights);
}

void dense(const Job &job)
{
    const int side = int(std::lround(std::sqrt(job.numbers.size())));
    const NppiSize mask = {side, side};
    const NppiPoint anchor = {side / 2, side / 2};
    const float sum = std::accumulate(job.numbers.begin(), job.numbers.end(), 0.0f);
    std::vector<float> shares = job.numbers;
    for (float &share : shares)
        share /= sum;
    const float *reals = upload(shares);
    TIME(nppiFilter32f_8u_C1R_Ctx, PLAIN, reals, mask, anchor);
    TIME(nppiFilterBorder32f_8u_C1R_Ctx, BORDERED, reals, mask, anchor, EDGES);

    const std::vector<Npp32s> whole(job.numbers.begin(), job.numbers.end());
    if (!std::equal(whole.begin(), whole.end(), job.numbers.begin()))
        return;
    const Npp32s *integers = upload(whole);
    TIME(nppiFilter_8u_C1R_Ctx, PLAIN, integers, mask, anchor, int(sum));
    TIME(nppiFilterBorder_8u_C1R_Ctx, BORDERED, integers, mask, anchor, int(sum), EDGES);
}

void count(const Job &job)
{
    const int bins = 256;
    size_t size = 0;
    nppiHistogramEvenGetBufferSize_8u_C1R_Ctx(job.size, bins + 1, &size, job.context);
    Npp8u *scratch = device_bytes(size);
    TIME(nppiHistogramEven_8u_C1R_Ctx, job.source, job.pitch, job.size,
         reinterpret_cast<Npp32s *>(job.target), bins + 1, 0, bins, scratch);
}

void unsharp(const Job &job)
{
    const float radius = 2, sigma = 1, amount = 1, threshold = 0;
    int size = 0;
    nppiFilterUnsharpGetBufferSize_8u_C1R(radius, sigma, &size);
    Npp8u *scratch = device_bytes(size);
    TIME(nppiFilterUnsharpBorder_8u_C1R_Ctx, job.source, job.pitch, ORIGIN, job.target, job.pitch,
         job.size, radius, sigma, amount, threshold, EDGES, scratch);
}

// It gives the gradient's length in 16 bits only.
void sobel(const Job &job)
{
    TIME(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx, job.source, job.pitch, job.size, ORIGIN,
         nullptr, 0, nullptr, 0, reinterpret_cast<Npp16s *>(job.target), 2 * job.pitch, nullptr, 0,
         job.size, NPP_MASK_SIZE_3_X_3, nppiNormL2, EDGES);
}

} // namespace

int main(int argc, char **argv)
{
    if (argc < 5) {
        const NppLibraryVersion *version = nppGetLibVersion();
        printf("%d.%d.%d\n", version->major, version->minor, version->build);
        return EXIT_SUCCESS;
    }
    Job job = load(argv[1], atoi(argv[2]), atoi(argv[3]));
    const std::string work = argv[4];
    for (int i = 5; i < argc; i++)
        job.numbers.push_back(strtof(argv[i], nullptr));
    const int side = job.numbers.empty() ? 1 : int(job.numbers[0]);
    if (work == "median" || work == "box")
        (work == "box" ? box : median)(job, {side, side}, {side / 2, side / 2});
    else if (work == "gaussian")
        gaussian(job);
    else if (work == "dense")
        dense(job);
    else if (work == "count")
        count(job);
    else if (work == "unsharp")
        unsharp(job);
    else if (work == "sobel")
        sobel(job);
    else
        return EXIT_FAILURE;
    return EXIT_SUCCESS;
}
