#include "commands.h"
#include "messages.h"
#include "player.h"
#include "progress.h"

#include <string.h>
#include <unistd.h>

static bool check_output(const BurnishOutputParams *output)
{
    const bool discards = output->format && !strcmp(output->format, "null");
    if (!output->path)
        print_error("convert needs an output: add -o FILE");
    else if (!strcmp(output->path, "-") && !discards && isatty(STDOUT_FILENO))
        print_error("-o - would write video to the terminal; pipe it, or name a file");
    else
        return true;
    return false;
}

int run_convert(Arguments *arguments)
{
    if (!check_output(&arguments->output))
        return EXIT_USAGE;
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
        .progress = progress_update,
        .opaque = &progress,
    };
    const int status = arguments->preview ? preview_convert(&params) : burnish_convert(&params);
    progress_finish(&progress, status);
    return job_finish(&job, status);
}
