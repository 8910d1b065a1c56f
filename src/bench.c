#include "commands.h"
#include "job.h"
#include "messages.h"

#include <libavutil/pixdesc.h>
#include <stdio.h>

static void print_json_text(const char *key, const char *text)
{
    printf("\"%s\": \"", key);
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++) {
        if (*letter < ' ' || *letter == '"' || *letter == '\\')
            printf("\\u%04x", *letter);
        else
            putchar(*letter);
    }
    printf("\", ");
}

static void print_json(const char *device, const char *chain, const BurnishBenchResult *result)
{
    printf("{");
    print_json_text("device", device);
    print_json_text("chain", chain);
    print_json_text("format", av_get_pix_fmt_name(result->format));
    printf("\"width\": %d, \"height\": %d, \"input_fps\": %.3f, \"queues\": %d, \"kernel_us\": "
           "%.2f, \"ring_fps\": %.2f, \"latency_ms\": %.3f}\n",
           result->width, result->height, result->input_fps, result->queues, result->kernel_us,
           result->ring_fps, result->latency_ms);
}

static void print_table(const char *device, const BurnishBenchResult *result)
{
    const double speed = result->ring_fps / result->input_fps;
    printf("device   %s\n", device);
    printf("frames   %dx%d %s at %.5g fps\n", result->width, result->height,
           av_get_pix_fmt_name(result->format), result->input_fps);
    printf("kernels  %.1f us a frame\n", result->kernel_us);
    printf("ring     %.1f fps from host memory to host memory, with %d queues\n", result->ring_fps,
           result->queues);
    printf("latency  %.2f ms\n", result->latency_ms);
    printf("The chain %s in real time (%.1fx), decoding and encoding aside.\n",
           speed >= 1 ? "runs" : "does not run", speed);
}

int run_bench(Arguments *arguments)
{
    if (!arguments->engine.chain) {
        print_error("bench needs a chain to measure: add -vf CHAIN");
        return EXIT_USAGE;
    }
    Job job;
    const int failure = job_start(&job, arguments, true);
    if (failure)
        return failure;
    BurnishBenchResult result;
    BurnishDeviceInfo device;
    int status = burnish_bench(&arguments->input, &arguments->engine, &result);
    if (status >= 0)
        status = burnish_device_describe(arguments->engine.device, &device);
    if (status >= 0 && arguments->json)
        print_json(device.name, arguments->engine.chain, &result);
    else if (status >= 0)
        print_table(device.name, &result);
    return job_finish(&job, status);
}
