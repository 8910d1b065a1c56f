#include "job.h"

#include "commands.h"
#include "messages.h"

#include <libavfilter/avfilter.h>
#include <libavutil/time.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ECHO_US = 150000
};

static atomic_bool interrupted;
static bool ignores_hangup; // as under nohup

void job_cancel(void)
{
    atomic_store(&interrupted, true);
}

// `timeout` sends its signal twice, and a terminal that is closed may too.
static void on_interrupt(int number)
{
    static _Atomic int64_t first_us;
    const int64_t now = av_gettime_relative();
    if (!first_us)
        first_us = now;
    job_cancel();
    if (now - first_us > ECHO_US && number != SIGHUP) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static bool is_interrupted(void *opaque)
{
    (void)opaque;
    return atomic_load(&interrupted);
}

void job_catch_interrupts(Job *job)
{
    // PoCL's compiler sets handlers of its own as it starts, and later calls the ones it found.
    const struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (!ignores_hangup)
        sigaction(SIGHUP, &action, NULL);
    // A closed pipe or a size limit then shows as a failed write, with its message.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    job->arguments->input.cancelled = is_interrupted;
}

static void record_span(void *opaque, const BurnishSpan *span)
{
    Job *job = opaque;
    pthread_mutex_lock(&job->stats_lock);
    stats_add(&job->stats, span);
    pthread_mutex_unlock(&job->stats_lock);
    if (job->trace)
        burnish_trace_add(job->trace, span);
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return !strcmp(a, b) || (!stat(a, &first) && !stat(b, &second) &&
                             first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

static bool check_usage(const Arguments *arguments)
{
    const char *name = arguments->command_name;
    const char *output = arguments->output.path;
    if (arguments->operand_count == 0)
        print_error("%s needs an input; see `burnish %s --help`", name, name);
    else if (arguments->operand_count > 1 && !arguments->input.more_paths)
        print_error("%s takes one input, not both %s and %s; see `burnish %s --help`", name,
                    arguments->operands[0], arguments->operands[1], name);
    else if (arguments->trace && output && is_same_file(arguments->trace, output))
        print_error("--trace and -o both name %s; choose two names", output);
    else
        return burnish_chain_check(arguments->engine.chain, &arguments->engine.observer) >= 0;
    return false;
}

bool job_check_output(const Arguments *arguments)
{
    const BurnishOutputParams *output = &arguments->output;
    const bool discards = output->format && !strcmp(output->format, "null");
    if (!output->path)
        print_error("%s needs an output: add -o FILE", arguments->command_name);
    else if (!strcmp(output->path, "-") && !discards && isatty(STDOUT_FILENO))
        print_error("-o - would write video to the terminal; pipe it, or name a file");
    else
        return true;
    return false;
}

static int open_devices(Job *job)
{
    BurnishEngineParams *engine = &job->arguments->engine;
    char *const *choices = job->arguments->devices;
    int status = 0;
    for (int i = 0; status >= 0 && (i == 0 || choices[i]); i++)
        status = burnish_device_open(&job->devices[i], choices[i], &engine->observer);
    engine->device = job->devices[0];
    return status;
}

int job_start(Job *job, Arguments *arguments, bool needs_device)
{
    *job = (Job){.arguments = arguments,
                 .start_us = av_gettime_relative(),
                 .stats_lock = PTHREAD_MUTEX_INITIALIZER};
    BurnishObserver *observer = &arguments->engine.observer;
    *observer = (BurnishObserver){print_message,
                                  arguments->stats || arguments->trace ? record_span : NULL, job};
    relay_ffmpeg_errors(avfilter_get_class());
    if (!check_usage(arguments))
        return EXIT_USAGE;
    relay_ffmpeg_errors(NULL);
    struct sigaction hangup;
    ignores_hangup = sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN;

    int status = 0;
    if (arguments->trace)
        status = burnish_trace_open(&job->trace, arguments->trace, arguments->output.overwrite,
                                    arguments->operands, observer);
    if (status >= 0 && needs_device)
        status = open_devices(job);
    return status < 0 ? job_finish(job, status) : 0;
}

double job_seconds(const Job *job)
{
    return (double)(av_gettime_relative() - job->start_us) / 1e6;
}

int job_finish(Job *job, int status)
{
    if (job->arguments->stats && job->stats.row_count)
        stats_print(&job->stats, job_seconds(job));
    for (int i = 0; i < MOST_DEVICES; i++)
        burnish_device_close(&job->devices[i]);
    const int trace_status = burnish_trace_close(&job->trace);
    if (status == AVERROR_EXIT)
        return EXIT_INTERRUPTED;
    return status < 0 || trace_status < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
