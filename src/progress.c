#include "progress.h"

#include "messages.h"
#include "quit_key.h"

#include <inttypes.h>
#include <libavutil/avstring.h>
#include <stdio.h>
#include <unistd.h>

static const double TERMINAL_INTERVAL = 0.25, LOG_INTERVAL = 10;

static void go_live(Progress *progress)
{
    progress->is_live = true;
    const bool has_key = quit_key_listen(job_cancel);
    if (!progress->job->arguments->quiet)
        print_status(has_key ? "live; q or Ctrl-C ends it" : "live; Ctrl-C ends it", true);
}

void progress_update(void *opaque, const BurnishProgress *now)
{
    Progress *progress = opaque;
    const double seconds = job_seconds(progress->job);
    if (!progress->frames)
        progress->first_frame_at = progress->shown_at = seconds;
    progress->frames = now->frames;
    if (now->is_live && !progress->is_live)
        go_live(progress);
    if (progress->job->arguments->quiet)
        return;
    const double waited = seconds - progress->shown_at;
    if (waited < TERMINAL_INTERVAL || (waited < LOG_INTERVAL && !isatty(STDERR_FILENO)))
        return;
    progress->shown_at = seconds;

    // Start-up would make the speed look lower than it is.
    const double working = seconds - progress->first_frame_at;
    char line[128];
    snprintf(line, sizeof line, "frame %" PRId64 ", %.1f fps", now->frames,
             (double)(now->frames - 1) / working);
    if (now->fraction > 0) {
        const int left = (int)FFMIN(working * (1 - now->fraction) / now->fraction + 0.5, 1e9);
        av_strlcatf(line, sizeof line, ", %d%%, %d:%02d:%02d left", (int)(100 * now->fraction),
                    left / 3600, left / 60 % 60, left % 60);
    }
    if (now->dropped > 0)
        av_strlcatf(line, sizeof line, ", %" PRId64 " lost", now->dropped);
    print_status(line, false);
}

void progress_finish(const Progress *progress, int status)
{
    quit_key_stop();
    if (!progress->frames || status < 0 || progress->job->arguments->quiet)
        return;
    const double seconds = job_seconds(progress->job);
    char line[128];
    snprintf(line, sizeof line, "%" PRId64 " frame%s in %.2f s, %.1f fps", progress->frames,
             progress->frames == 1 ? "" : "s", seconds, (double)progress->frames / seconds);
    print_status(line, true);
}
