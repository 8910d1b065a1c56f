// Many inputs. Each stream has a thread of its own from the start. Beside them go the stills, and
// then video files, a few at a time.
#include "convert.h"

#include "chain/chain.h"
#include "files/sequence.h"
#include "input/demuxer.h"
#include "output/encoder_choice.h"
#include "output/output_folder.h"
#include "parts/crew.h"
#include "set.h"

#include <libavutil/cpu.h>
#include <libavutil/mem.h>

#define SERVED_FILES "mp4,m4v,mov,avi,mxf"

enum {
    // Unless the user says. A clip's own threads keep about this many cores busy.
    CORES_PER_CLIP = 4,
    MOST_CLIPS_AT_ONCE = 4,
};

static void convert_clips(void *opaque, int member)
{
    Set *set = opaque;
    for (int index = 0; (index = set_take(set, INPUT_CLIP)) >= 0;)
        set_convert_clip(set, index, set->stream_count + member,
                         set->stream_count + set->clips_at_once);
}

static void convert_files(Set *set)
{
    const int jobs = set->params->jobs;
    set_convert_stills(set);
    int clips = 0;
    for (int i = 0; i < set->inputs.count; i++)
        clips += set->kinds[i] == INPUT_CLIP;
    set->next = 0;
    set->clips_at_once =
        FFMIN(jobs ? jobs : av_clip(av_cpu_count() / CORES_PER_CLIP, 2, MOST_CLIPS_AT_ONCE), clips);
    crew_run(set->clips_at_once, convert_clips, set);
}

static void convert_stream_or_files(void *opaque, int member)
{
    Set *set = opaque;
    if (member == 0)
        convert_files(set);
    else
        set_convert_clip(set, set->streams[member - 1], member - 1, set->stream_count);
}

// Each file would write the table over the last one's.
static int check_no_table(const BurnishEngineParams *engine)
{
    Chain chain = {0};
    int status = chain_parse(&chain, engine->chain, &engine->observer);
    for (int i = 0; i < chain.count && status >= 0; i++) {
        const char *path = link_table_path(&chain.links[i]);
        if (path)
            status = report_error(&engine->observer, AVERROR(EINVAL),
                                  "%s is one file, and there are several inputs; convert them one "
                                  "by one, or add -framerate to make pictures one clip",
                                  path);
    }
    chain_uninit(&chain);
    return status;
}

static int name_files(Set *set)
{
    const BurnishOutputParams *output = &set->params->output;
    const BurnishObserver *observer = &set->params->engine.observer;
    int status = list_inputs(&set->inputs, &set->params->input, observer);
    if (status >= 0 && output->encoder)
        status = find_encoder(&(const AVCodec *){0}, output->encoder, AVMEDIA_TYPE_VIDEO, observer);
    if (status >= 0 && set->inputs.count > 1)
        status = check_no_table(&set->params->engine);
    if (status < 0 || (output->format && !strcmp(output->format, "null")))
        return status;
    if (!names_folder(output->path) &&
        (!local_file(output->path) || !*output->path || *extension_of(output->path)))
        return report_error(observer, AVERROR(EINVAL),
                            "%s is one file, and there are several inputs; end a folder's name "
                            "with a slash, or add -framerate to make pictures one clip",
                            output->path);
    return output_folder_prepare(&set->outputs, &set->inputs, output, observer);
}

static int run(Set *set)
{
    const BurnishObserver *observer = &set->params->engine.observer;
    const int count = set->inputs.count;
    set->kinds = av_calloc((size_t)count, sizeof *set->kinds);
    set->streams = av_calloc((size_t)count, sizeof *set->streams);
    if (!set->kinds || !set->streams)
        return report_no_memory(observer);
    for (int i = 0; i < count; i++) {
        const char *path = set->inputs.paths[i];
        // Pictures and files on a server can wait their turn, unlike a camera there.
        if (is_stream(path) && (local_file(path) || !av_match_ext(path, SERVED_FILES)) &&
            !has_picture_extension(path)) {
            set->kinds[i] = INPUT_STREAM;
            set->streams[set->stream_count++] = i;
        }
    }
    if (set->stream_count > BURNISH_MAX_JOBS)
        return report_error(observer, AVERROR(EINVAL),
                            "%d streams are past the limit of %d at once", set->stream_count,
                            BURNISH_MAX_JOBS);
    if (looks_like_sequence(&set->inputs))
        report_warning(observer,
                       "%s and the next %d look like a clip, but are filtered as separate stills; "
                       "add -framerate if they are frames",
                       set->inputs.paths[0], count - 1);
    crew_run(set->stream_count + 1, convert_stream_or_files, set);
    if (set->fatal == AVERROR_EXIT || !set->failed)
        return set->fatal;
    const int status = set->fatal ? set->fatal : AVERROR_INVALIDDATA;
    return count == 1 ? status
                      : report_error(observer, status, "%d of %d %s",
                                     count - set->done + set->failed, count,
                                     set->stream_count ? "inputs failed or were cut short"
                                                       : "files were not converted");
}

int convert_set(const BurnishConvertParams *params)
{
    Set set = {.params = params, .previewed = -1};
    pthread_mutex_init(&set.lock, NULL);
    still_filter_init(&set.filter, &params->engine);
    int status = name_files(&set);
    if (status >= 0)
        status = run(&set);
    still_filter_uninit(&set.filter);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(set.twins); i++)
        burnish_device_close(&set.twins[i]);
    pthread_mutex_destroy(&set.lock);
    file_list_free(&set.inputs);
    file_list_free(&set.outputs);
    av_free(set.kinds);
    av_free(set.streams);
    return status;
}
