#include "commands.h"
#include "job.h"
#include "messages.h"

int run_join(Arguments *arguments)
{
    if (arguments->operand_count < 2) {
        print_error("join needs the input and then its parts; see `burnish join --help`");
        return EXIT_USAGE;
    }
    if (!job_check_output(arguments))
        return EXIT_USAGE;
    // The other operands are no inputs.
    arguments->input.more_paths = arguments->operands + arguments->operand_count;
    Job job;
    const int failure = job_start(&job, arguments, false);
    if (failure)
        return failure;
    job_catch_interrupts(&job);
    const BurnishJoinParams params = {arguments->input, arguments->operands + 1, arguments->output,
                                      arguments->engine.observer};
    return job_finish(&job, burnish_join(&params));
}
