#include "commands.h"
#include "job.h"
#include "player.h"

int run_play(Arguments *arguments)
{
    Job job;
    const int failure = job_start(&job, arguments, true);
    if (failure)
        return failure;
    job_catch_interrupts(&job);
    return job_finish(&job, player_run(&arguments->input, &arguments->engine));
}
