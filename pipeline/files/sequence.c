#include "sequence.h"

#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <string.h>

enum {
    GAPS_NAMED = 5,
    SHORTEST_LIKELY_CLIP = 10
};

bool names_many(const BurnishInputParams *input)
{
    return (input->more_paths && *input->more_paths) || is_folder(input->path);
}

bool burnish_names_pictures(const char *path)
{
    return is_folder(path) || (local_file(path) && has_picture_extension(path));
}

bool is_sequence(const BurnishInputParams *input)
{
    return is_pattern(input->path) || (names_many(input) && input->frame_rate.num);
}

static int add_input(FileList *files, const char *path, const BurnishObserver *observer)
{
    if (is_folder(path))
        return file_list_add_folder(files, path, observer);
    if (!is_pattern(path))
        return file_list_add(files, av_strdup(path), observer);
    const int before = files->count;
    const int status = file_list_add_pattern(files, path, observer);
    if (status >= 0 && files->count == before)
        return report_error(observer, AVERROR(ENOENT),
                            "no file is named like %s; check the number of digits", path);
    return status;
}

int list_inputs(FileList *files, const BurnishInputParams *input, const BurnishObserver *observer)
{
    int status = add_input(files, input->path, observer);
    for (const char *const *more = input->more_paths; more && *more && status >= 0; more++)
        status = add_input(files, *more, observer);
    return status;
}

static void warn_of_gaps(const FileList *files, const char *name, const BurnishObserver *observer)
{
    char gaps[GAPS_NAMED * 48] = "";
    int count = 0;
    for (int i = 1; i < files->count; i++) {
        const int64_t first = number_in_name(files->paths[i - 1]) + 1;
        const int64_t last = number_in_name(files->paths[i]) - 1;
        if (first == 0 || last < first || count++ >= GAPS_NAMED)
            continue;
        av_strlcatf(gaps, sizeof gaps, "%s%" PRId64, *gaps ? ", " : "", first);
        if (last > first)
            av_strlcatf(gaps, sizeof gaps, " to %" PRId64, last);
    }
    if (count > GAPS_NAMED)
        av_strlcatf(gaps, sizeof gaps, " and %d more gaps", count - GAPS_NAMED);
    if (count)
        report_warning(observer, "%s: the numbers lack %s; the clip goes on without them", name,
                       gaps);
}

static enum AVCodecID codec_by_name(const char *path)
{
    return av_guess_codec(av_guess_format("image2", NULL, NULL), NULL, path, NULL,
                          AVMEDIA_TYPE_VIDEO);
}

int sequence_list(FileList *files, const BurnishInputParams *input, const BurnishObserver *observer)
{
    const int status = list_inputs(files, input, observer);
    if (status < 0)
        return status;
    file_list_sort(files);
    for (int i = 0; i < files->count; i++) {
        const char *path = files->paths[i];
        if (!local_file(path) || !has_picture_extension(path))
            return report_error(observer, AVERROR(EINVAL),
                                "%s is not a picture file, and only those make a clip together",
                                path);
        if (codec_by_name(path) != codec_by_name(files->paths[0]))
            return report_error(observer, AVERROR(EINVAL),
                                "%s and %s differ in format, so they make no clip; name the "
                                "frames with a pattern, such as scan_%%04d.tif",
                                files->paths[0], path);
    }
    warn_of_gaps(files, input->path, observer);
    return 0;
}

bool looks_like_sequence(const FileList *files)
{
    for (int i = 1; i < files->count; i++) {
        const int64_t previous = number_in_name(files->paths[i - 1]);
        if (!has_picture_extension(files->paths[i]) || previous < 0 ||
            number_in_name(files->paths[i]) != previous + 1)
            return false;
    }
    return files->count >= SHORTEST_LIKELY_CLIP;
}

int read_picture_file(const char *path, AVPacket *packet)
{
    char *url = av_asprintf("file:%s", path);
    AVIOContext *io = NULL;
    int status = url ? avio_open(&io, url, AVIO_FLAG_READ) : AVERROR(ENOMEM);
    av_free(url);
    if (status < 0)
        return status;
    const int64_t size = avio_size(io);
    status = size > 0 && size < INT_MAX ? av_get_packet(io, packet, (int)size) : AVERROR_EOF;
    avio_closep(&io);
    return status == AVERROR_EOF ? AVERROR_INVALIDDATA : FFMIN(status, 0);
}
