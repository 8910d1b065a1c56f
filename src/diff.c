#include "commands.h"
#include "job.h"
#include "messages.h"

#include <inttypes.h>
#include <libavutil/pixdesc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool check_usage(const Arguments *arguments)
{
    const char *output = arguments->output.path;
    if (arguments->operand_count != 2)
        print_error("diff takes two inputs, not %d; see `burnish diff --help`",
                    arguments->operand_count);
    else if (!strcmp(arguments->operands[0], "-") && !strcmp(arguments->operands[1], "-"))
        print_error("only one of the inputs can be standard input; name a file");
    else if (output && !strcmp(output, "-"))
        print_error("diff prints its figures to standard output; name a file with -o");
    else
        return true;
    return false;
}

static void print_json(const BurnishDiffResult *result)
{
    printf("{\"frames\": %" PRId64 ", \"width\": %d, \"height\": %d, \"format\": \"%s\", "
           "\"planes\": [",
           result->frames, result->width, result->height, av_get_pix_fmt_name(result->format));
    for (int i = 0; i < result->plane_count; i++) {
        const BurnishPlaneDiff *plane = &result->planes[i];
        printf("%s{\"name\": \"%c\", \"largest\": %.9g, \"psnr\": ", i ? ", " : "", plane->name,
               plane->largest);
        if (isinf(plane->psnr))
            printf("null}");
        else
            printf("%.4f}", plane->psnr);
    }
    printf("]}\n");
}

static void print_table(const BurnishDiffResult *result)
{
    const int full_scale = (1 << av_pix_fmt_desc_get(result->format)->comp[0].depth) - 1;
    printf("%" PRId64 " frame%s of %dx%d, compared as %s\n", result->frames,
           result->frames == 1 ? "" : "s", result->width, result->height,
           av_get_pix_fmt_name(result->format));
    for (int i = 0; i < result->plane_count; i++) {
        const BurnishPlaneDiff *plane = &result->planes[i];
        printf("%c  largest difference %.4g", plane->name, plane->largest);
        if (full_scale > 255)
            printf(" (%.0f of %d)", plane->largest * full_scale / 255, full_scale);
        printf(", PSNR %.2f dB\n", plane->psnr);
    }
}

static bool is_within(const BurnishDiffResult *result, double tolerance)
{
    for (int i = 0; i < result->plane_count; i++)
        if (result->planes[i].largest > tolerance)
            return false;
    return true;
}

int run_diff(Arguments *arguments)
{
    if (!check_usage(arguments))
        return EXIT_USAGE;
    Job job = {.arguments = arguments};
    job_catch_interrupts(&job);
    relay_ffmpeg_errors(NULL);
    BurnishDiffParams params = {.inputs = {arguments->input, arguments->input},
                                .output = arguments->output,
                                .gain = arguments->gain,
                                .observer = {.message = print_message}};
    params.inputs[1].path = arguments->operands[1];
    BurnishDiffResult result;
    const int failure = job_finish(&job, burnish_diff(&params, &result));
    if (failure)
        return failure;
    (arguments->json ? print_json : print_table)(&result);
    return is_within(&result, arguments->tolerance) ? EXIT_SUCCESS : EXIT_FAILURE;
}
