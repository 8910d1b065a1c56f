#include "commands.h"
#include "messages.h"
#include "player.h"
#include "progress.h"

int run_convert(Arguments *arguments)
{
    if (!job_check_output(arguments))
        return EXIT_USAGE;
    if (arguments->parts && arguments->jobs > 1) {
        print_error("--jobs makes and joins all parts, and --part makes one; give one of them");
        return EXIT_USAGE;
    }
    arguments->input.more_paths = arguments->operands + 1;
    Job job;
    const int failure =
        job_start(&job, arguments, burnish_chain_needs_device(arguments->engine.chain));
    if (failure)
        return failure;
    job_catch_interrupts(&job);
    Progress progress = {.job = &job};
    const BurnishConvertParams params = {
        .input = arguments->input,
        .engine = arguments->engine,
        .output = arguments->output,
        .more_devices = job.devices + 1,
        .jobs = arguments->jobs,
        .part = arguments->part,
        .parts = arguments->parts,
        .progress = progress_update,
        .opaque = &progress,
    };
    const int status = arguments->preview ? preview_convert(&params) : burnish_convert(&params);
    progress_finish(&progress, status);
    return job_finish(&job, status);
}
