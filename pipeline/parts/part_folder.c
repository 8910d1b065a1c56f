#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for flock()
#include "part_folder.h"

#include "files/observers.h"
#include "files/output_file.h"
#include "files/sequence.h"
#include "part_set.h"

#include <dirent.h>
#include <fcntl.h>
#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "burnish-part-"
#define SUFFIX ".parts"

static char *name_of(const PartFolder *folder, int number)
{
    return av_asprintf("%s/" PREFIX "%d%s", folder->path, number, folder->extension);
}

// The longest name that a file system takes must leave room for the suffix.
static char *folder_for(const char *output)
{
    const int excess = (int)(strlen(av_basename(output)) + strlen(SUFFIX)) - NAME_MAX;
    return av_asprintf("%.*s" SUFFIX, (int)strlen(output) - FFMAX(excess, 0), output);
}

// Of a part, or of what a killed worker has left.
static bool is_our_name(const PartFolder *folder, const char *name)
{
    static const char digits[] = "0123456789";
    if (!av_strstart(name, PREFIX, &name) || !strspn(name, digits))
        return false;
    name += strspn(name, digits);
    if (strcmp(name, folder->extension) != 0 && av_strstart(name, ".partial", &name))
        name += strspn(name, digits);
    return !strcmp(name, folder->extension);
}

static int claim(PartFolder *folder, char *path)
{
    if (!path)
        return report_no_memory(folder->observer);
    // Parts show what the output will, which may be private.
    const bool exists = mkdir(path, S_IRWXU) == 0 || errno == EEXIST;
    folder->lock = exists ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    int status = 0;
    if (folder->lock < 0)
        status = report_error(folder->observer, AVERROR(errno), "cannot create the folder %s: %s",
                              path, av_err2str(AVERROR(errno)));
    else if (flock(folder->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        status =
            report_error(folder->observer, AVERROR(EBUSY),
                         "another job is at work in %s; wait for it, or choose another name", path);
    if (status >= 0)
        folder->path = path;
    else
        av_free(path);
    if (status < 0 && folder->lock >= 0)
        close(folder->lock);
    return status;
}

static int list_parts(const PartFolder *folder, FileList *files)
{
    DIR *listing = opendir(folder->path);
    int status = 0;
    for (const struct dirent *entry = NULL; status >= 0 && listing && (entry = readdir(listing));)
        if (is_our_name(folder, entry->d_name))
            status = file_list_add(files, av_asprintf("%s/%s", folder->path, entry->d_name),
                                   folder->observer);
    if (listing)
        closedir(listing);
    return status;
}

// A fingerprint has only samples, and would miss a retouched scan. Unlike a file's time of
// modification, this one cannot be set back by a copy.
static int64_t change_time_ns(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 ? about.st_ctim.tv_sec * 1000000000LL + about.st_ctim.tv_nsec
                                   : 0;
}

// None of them may be among the `parts`, which are about to be removed.
static int study_inputs(const Plan *plan, const FileList *parts, int64_t *changed_ns)
{
    const BurnishObserver quiet = only_errors_of(&plan->params.engine.observer);
    FileList inputs = {0};
    int status = list_inputs(&inputs, &plan->params.input, &quiet);
    if (status >= 0)
        status = check_outputs(parts, &inputs, true, &quiet);
    for (int i = 0; i < inputs.count; i++)
        *changed_ns = FFMAX(*changed_ns, change_time_ns(inputs.paths[i]));
    file_list_free(&inputs);
    return status;
}

static int name_parts(PartFolder *folder, int count)
{
    folder->names = av_calloc((size_t)count + 1, sizeof(char *));
    folder->is_done = av_calloc((size_t)count, sizeof(bool));
    if (!folder->names || !folder->is_done)
        return report_no_memory(folder->observer);
    for (; folder->count < count; folder->count++)
        if (!(folder->names[folder->count] = name_of(folder, folder->count + 1)))
            return report_no_memory(folder->observer);
    return 0;
}

// The first part that is of this job says how many there are.
static int adopt(PartFolder *folder, Plan *plan, int workers, const char *path)
{
    PartRecord found;
    const PartRecord model = plan_record(plan, 0);
    bool fits = part_record_read(&found, path, &(BurnishObserver){0}) >= 0 &&
                parts_share_a_job(&found, &model) &&
                !strcmp(found.container, plan->container->name);
    int status = 0;
    if (fits && !folder->count) {
        plan_divide_among(plan, workers, found.count);
        status = name_parts(folder, plan->part_count);
    }
    fits &= status >= 0 && found.count == folder->count;
    if (fits) {
        const PartRecord wanted = plan_record(plan, found.number - 1);
        fits = found.start == wanted.start && found.end == wanted.end &&
               !strcmp(path, folder->names[found.number - 1]);
    }
    if (fits) {
        folder->is_done[found.number - 1] = true;
        folder->done++;
    }
    part_record_free(&found);
    return status < 0 ? status : fits;
}

int part_folder_open(PartFolder *folder, Plan *plan, int workers)
{
    const char *output = plan->params.output.path;
    *folder = (PartFolder){&plan->params.engine.observer, .extension = extension_of(output)};
    plan_divide_among(plan, workers, 0);
    FileList files = {0};
    int64_t changed_ns = 0;
    int status = claim(folder, folder_for(output));
    if (status >= 0)
        status = list_parts(folder, &files);
    if (status >= 0 && files.count)
        status = study_inputs(plan, &files, &changed_ns);
    for (int i = 0; i < files.count && status >= 0; i++) {
        const char *path = files.paths[i];
        status = change_time_ns(path) > changed_ns ? adopt(folder, plan, workers, path) : 0;
        if (status == 0)
            unlink(path);
    }
    file_list_free(&files);
    return status < 0 || folder->count ? FFMIN(status, 0) : name_parts(folder, plan->part_count);
}

void part_folder_close(PartFolder *folder, bool is_joined)
{
    for (int i = 0; i < folder->count; i++) {
        if (is_joined)
            unlink(folder->names[i]);
        av_free(folder->names[i]);
    }
    if (!is_joined && folder->done)
        report_warning(folder->observer,
                       "%d of %d parts are finished, in %s; the same command goes on from there",
                       folder->done, folder->count, folder->path);
    if (folder->path) {
        rmdir(folder->path);
        close(folder->lock);
    }
    av_free(folder->names);
    av_free(folder->is_done);
    av_free(folder->path);
    *folder = (PartFolder){0};
}
