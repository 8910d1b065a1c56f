#include "frame_files.h"

#include "files/output_file.h"
#include "output_folder.h"

#include <libavutil/mem.h>

static bool has_rising_numbers(const FileList *pictures)
{
    for (int i = 0; i < pictures->count; i++)
        if (number_in_name(pictures->paths[i]) <= (i ? number_in_name(pictures->paths[i - 1]) : -1))
            return false;
    return true;
}

static int name_by_pattern(FrameFiles *files)
{
    const FileList *pictures = &files->input->pictures;
    const bool keeps_numbers = has_rising_numbers(pictures);
    int status = 0;
    for (int i = 0; i < pictures->count && status >= 0; i++) {
        const int64_t number = keeps_numbers ? number_in_name(pictures->paths[i]) : i + 1;
        status = file_list_add(&files->names, pattern_fill(files->params->path, number),
                               files->input->observer);
    }
    return status;
}

int frame_files_protect(const FrameFiles *files, const FileList *inputs)
{
    const BurnishObserver *observer = files->input->observer;
    // How many frames a video has is not known, so any file that fits the pattern is in the way.
    FileList existing = {0};
    int status =
        files->names.count ? 0 : file_list_add_pattern(&existing, files->params->path, observer);
    if (status >= 0)
        status = check_outputs(files->names.count ? &files->names : &existing, inputs,
                               files->params->overwrite, observer);
    file_list_free(&existing);
    return status;
}

int frame_files_open(FrameFiles *files, const BurnishOutputParams *params, const Demuxer *input)
{
    *files = (FrameFiles){.params = params, .input = input, .last_index = -1};
    if (!input->pictures.count)
        return frame_files_protect(files, &(FileList){&(char *){input->name}, 1});
    if (!is_pattern(params->path))
        return output_folder_prepare(&files->names, &input->pictures, params, input->observer);
    const int status = name_by_pattern(files);
    return status < 0 ? status : frame_files_protect(files, &input->pictures);
}

static int write_file(const FrameFiles *files, const char *path, const AVPacket *picture)
{
    OutputFile file;
    int status = output_file_open(&file, path, files->params->overwrite, (const char *[]){NULL},
                                  files->input->observer);
    if (status >= 0) {
        avio_write(file.io, picture->data, picture->size);
        avio_flush(file.io);
        status = file.io->error < 0 ? output_file_failed(&file, file.io->error) : 0;
    }
    if (status >= 0)
        return output_file_commit(&file);
    output_file_abandon(&file, false);
    return status;
}

int frame_files_write(FrameFiles *files, const AVPacket *picture)
{
    const Demuxer *input = files->input;
    files->written++;
    if (!files->names.count) {
        char *path = pattern_fill(files->params->path, files->written);
        const int status =
            path ? write_file(files, path, picture) : report_no_memory(input->observer);
        av_free(path);
        return status;
    }
    const int64_t time = to_microseconds(picture->pts, picture->time_base) + input->skipped_us;
    const int64_t index = av_rescale_q(time, AV_TIME_BASE_Q, av_inv_q(input->frame_rate));
    if (index <= files->last_index || index >= files->names.count)
        return report_error(input->observer, AVERROR(EINVAL),
                            "%s: there are more frames than numbers; write a video file",
                            files->params->path);
    files->last_index = index;
    return write_file(files, files->names.paths[index], picture);
}

void frame_files_close(FrameFiles *files)
{
    file_list_free(&files->names);
}
