#include "output_file.h"

#include "file_list.h"

#include <fcntl.h>
#include <libavutil/avstring.h>
#include <libavutil/common.h>
#include <libavutil/mem.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PERMISSIONS = S_IRWXU | S_IRWXG | S_IRWXO,
    NEW_FILE_MODE = 0666,
    LONGEST_MARK = sizeof ".partial1000",
};

int output_file_failed(const OutputFile *file, int status)
{
    return report_error(file->observer, status, "cannot write %s: %s", file->name,
                        av_err2str(status));
}

static bool is_same_file(const struct stat *file, const char *path)
{
    struct stat other;
    const bool found = strcmp(path, "-") ? !stat(path, &other) : !fstat(STDIN_FILENO, &other);
    return found && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static int refuse_same(const char *output, const char *input, const BurnishObserver *observer)
{
    return report_error(observer, AVERROR(EEXIST), "%s is the same file as %s; choose another name",
                        output, input);
}

static int refuse_existing(const char *output, const BurnishObserver *observer)
{
    return report_error(observer, AVERROR(EEXIST),
                        "%s exists; choose another name, or add -y to replace it", output);
}

typedef struct Identity {
    dev_t device;
    ino_t inode;
    const char *path;
} Identity;

static bool identify(Identity *identity, const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return false;
    *identity = (Identity){about.st_dev, about.st_ino, path};
    return true;
}

static int compare_identities(const void *first, const void *second)
{
    const Identity *a = first;
    const Identity *b = second;
    return a->device != b->device ? FFDIFFSIGN(a->device, b->device)
                                  : FFDIFFSIGN(a->inode, b->inode);
}

int check_outputs(const FileList *outputs, const FileList *inputs, bool overwrite,
                  const BurnishObserver *observer)
{
    Identity *known = av_calloc((size_t)inputs->count + 1, sizeof *known);
    if (!known)
        return report_no_memory(observer);
    size_t count = 0;
    for (int i = 0; i < inputs->count; i++)
        count += identify(&known[count], inputs->paths[i]);
    qsort(known, count, sizeof *known, compare_identities);
    int status = 0;
    for (int i = 0; i < outputs->count && status >= 0; i++) {
        Identity output;
        if (!identify(&output, outputs->paths[i]))
            continue;
        const Identity *same = bsearch(&output, known, count, sizeof *known, compare_identities);
        if (same)
            status = refuse_same(output.path, same->path, observer);
        else if (!overwrite)
            status = refuse_existing(output.path, observer);
    }
    av_free(known);
    return status;
}

static int check_replaceable(const OutputFile *file, const struct stat *existing,
                             const char *const protected_paths[])
{
    for (; *protected_paths; protected_paths++)
        if (is_same_file(existing, *protected_paths))
            return refuse_same(file->name, *protected_paths, file->observer);
    if (!file->overwrite)
        return refuse_existing(file->name, file->observer);
    // A rename would get past the protection of a read-only file.
    return access(file->name, W_OK) ? output_file_failed(file, AVERROR(errno)) : 0;
}

static int create_partial(OutputFile *file, mode_t mode)
{
    const char *extension = extension_of(file->target);
    // The longest name that a file system takes must leave room for the mark.
    const int excess = (int)strlen(av_basename(file->target)) + LONGEST_MARK - NAME_MAX;
    const int own_stem = (int)(strlen(av_basename(file->target)) - strlen(extension));
    const int stem = (int)(extension - file->target) - av_clip(excess, 0, FFMAX(own_stem, 0));
    int status = AVERROR(EEXIST);
    for (int number = 1; status == AVERROR(EEXIST); number++) {
        char *partial =
            number == 1 ? av_asprintf("%.*s.partial%s", stem, file->target, extension)
                        : av_asprintf("%.*s.partial%d%s", stem, file->target, number, extension);
        if (!partial)
            return AVERROR(ENOMEM);
        file->descriptor = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        status = file->descriptor < 0 ? AVERROR(errno) : 0;
        if (status < 0)
            av_free(partial);
        else
            file->partial = partial;
    }
    return status;
}

// Sets the URL, and the target unless the path is written directly.
static int prepare_local(OutputFile *file, const char *const protected_paths[])
{
    struct stat existing;
    const bool exists = stat(file->name, &existing) == 0;
    if (!exists && errno == ENAMETOOLONG)
        return output_file_failed(file, AVERROR(errno));
    // A link to nothing would be found in the way only at the end.
    if (!exists && !file->overwrite && lstat(file->name, &existing) == 0)
        return refuse_existing(file->name, file->observer);
    const bool holds_data = exists && (S_ISREG(existing.st_mode) || S_ISBLK(existing.st_mode));
    int status = holds_data ? check_replaceable(file, &existing, protected_paths) : 0;
    if (status < 0)
        return status;
    if (exists && !S_ISREG(existing.st_mode)) {
        file->url = av_asprintf("file:%s", file->name);
        return 0;
    }
    // A link stays a link, and a private file stays private.
    char *resolved = exists ? realpath(file->name, NULL) : NULL;
    file->target = av_strdup(resolved ? resolved : file->name);
    free(resolved);
    if (!file->target)
        return report_no_memory(file->observer);
    status = create_partial(file, exists ? existing.st_mode & PERMISSIONS : NEW_FILE_MODE);
    if (status < 0)
        return output_file_failed(file, status);
    file->url = av_asprintf("file:%s", file->partial);
    return 0;
}

int output_file_open(OutputFile *file, const char *path, bool overwrite,
                     const char *const protected_paths[], const BurnishObserver *observer)
{
    const bool is_pipe = !strcmp(path, "-");
    *file = (OutputFile){.observer = observer,
                         .name = av_strdup(is_pipe ? "standard output" : path),
                         .overwrite = overwrite};
    if (!file->name)
        return report_no_memory(observer);
    // libavformat would open these as files, past every check below.
    if (av_strstart(path, "file://", NULL) || av_strstart(path, "tee://", NULL))
        return report_error(observer, AVERROR(EINVAL), "%s: name a local output by its path", path);
    int status = 0;
    if (local_file(path))
        status = prepare_local(file, protected_paths);
    else
        file->url = av_strdup(is_pipe ? "pipe:1" : path);
    if (status < 0)
        return status;
    status = file->url ? avio_open(&file->io, file->url, AVIO_FLAG_WRITE) : AVERROR(ENOMEM);
    return status < 0 ? output_file_failed(file, status) : 0;
}

static int flush_and_close(OutputFile *file)
{
    int status = 0;
    if (file->io) {
        avio_flush(file->io);
        status = file->io->error;
    }
    const int closed = avio_closep(&file->io);
    status = status < 0 ? status : closed;
    if (status >= 0 && file->partial && fsync(file->descriptor) != 0)
        status = AVERROR(errno);
    return status;
}

static int give_final_name(const OutputFile *file)
{
    // Claiming the name first works on every file system; links and RENAME_NOREPLACE do not.
    if (!file->overwrite) {
        const int claim =
            open(file->target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
        if (claim < 0)
            return AVERROR(errno);
        close(claim);
    }
    const int status = rename(file->partial, file->target) ? AVERROR(errno) : 0;
    if (status < 0 && !file->overwrite)
        unlink(file->target);
    return status;
}

static void release(OutputFile *file)
{
    if (file->partial)
        close(file->descriptor);
    av_free(file->name);
    av_free(file->url);
    av_free(file->target);
    av_free(file->partial);
    *file = (OutputFile){0};
}

int output_file_commit(OutputFile *file)
{
    int status = flush_and_close(file);
    if (status >= 0 && file->partial)
        status = give_final_name(file);
    if (status < 0) {
        output_file_failed(file, status);
        output_file_abandon(file, true);
    }
    release(file);
    return status;
}

void output_file_abandon(OutputFile *file, bool keep)
{
    if (keep)
        flush_and_close(file);
    else
        avio_closep(&file->io);
    if (file->partial && keep)
        report_warning(file->observer, "what was done so far is in %s", file->partial);
    else if (file->partial)
        unlink(file->partial);
    release(file);
}
