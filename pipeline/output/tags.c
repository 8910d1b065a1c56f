#include "tags.h"

#include "container.h"
#include "ffmpeg_compat.h"
#include "records/dpx.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <libavutil/timecode.h>

#define FOR_EACH_TAG(tag, tags)                                                                    \
    for (const AVDictionaryEntry *(tag) = NULL;                                                    \
         ((tag) = av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX));)

// These describe the input's own encoding. Matroska may add a language, as in BPS-eng.
static bool is_stale(const char *key)
{
    char bare[32];
    av_strlcpy(bare, key, FFMIN(sizeof bare, strcspn(key, "-") + 1));
    return av_strstart(key, "_STATISTICS_", NULL) ||
           av_match_name(bare, "encoder,software,duration,major_brand,minor_version,alpha_mode,"
                               "compatible_brands,BPS,NUMBER_OF_BYTES,NUMBER_OF_FRAMES");
}

static int copy_tags(AVDictionary **target, const AVDictionary *source)
{
    FOR_EACH_TAG (tag, source)
        if (!is_stale(tag->key) && av_dict_set(target, tag->key, tag->value, 0) < 0)
            return AVERROR(ENOMEM);
    // A QuickTime file may give its date twice, and FFmpeg joins the two.
    const AVDictionaryEntry *created = av_dict_get(*target, "creation_time", NULL, 0);
    if (created)
        created->value[strcspn(created->value, ";")] = '\0';
    return 0;
}

AVStream *add_stream_like(AVFormatContext *output, const AVStream *model)
{
    AVStream *stream = avformat_new_stream(output, NULL);
    if (!stream || copy_tags(&stream->metadata, model->metadata) < 0)
        return NULL;
    stream->disposition = model->disposition;
    return stream;
}

int describe_copy(AVStream *stream, const AVStream *model)
{
    int status = avcodec_parameters_copy(stream->codecpar, model->codecpar);
    if (model->codecpar->codec_type != AVMEDIA_TYPE_DATA)
        stream->codecpar->codec_tag = 0; // each container has its own
    stream->time_base = model->time_base;
    stream->avg_frame_rate = model->avg_frame_rate;
    stream->sample_aspect_ratio = model->sample_aspect_ratio;
    int count = 0;
    const AVPacketSideData *entries = stream_side_data(model, &count);
    for (int i = 0; i < count && status >= 0; i++)
        status = stream_set_side_data(stream, entries[i].type, entries[i].data, entries[i].size);
    return status;
}

static int copy_chapter(AVFormatContext *output, const AVChapter *model, const Demuxer *input)
{
    const AVRational base = model->time_base;
    const int64_t cut_end =
        input->is_cut && input->length_us ? input->origin_us + input->length_us : INT64_MAX;
    const int64_t start = FFMAX(to_microseconds(model->start, base) + input->shift_us, 0);
    const int64_t end = FFMIN(to_microseconds(model->end, base) + input->shift_us, cut_end);
    if (end < start || (end == start && model->end > model->start))
        return 0;
    AVChapter *chapter = av_malloc(sizeof *chapter);
    if (!chapter ||
        av_dynarray_add_nofree(&output->chapters, (int *)&output->nb_chapters, chapter) < 0) {
        av_free(chapter);
        return AVERROR(ENOMEM);
    }
    *chapter = (AVChapter){model->id, base, av_rescale_q(start, AV_TIME_BASE_Q, base),
                           av_rescale_q(end, AV_TIME_BASE_Q, base), NULL};
    return av_dict_copy(&chapter->metadata, model->metadata, 0);
}

// A timecode names the first frame, which a cut changes.
static int advance_timecode(AVDictionary **tags, const Demuxer *input)
{
    const AVDictionaryEntry *tag = av_dict_get(*tags, "timecode", NULL, 0);
    const int64_t frames =
        av_rescale_q(input->skipped_us, AV_TIME_BASE_Q, av_inv_q(input->frame_rate));
    AVTimecode timecode;
    if (!tag || !frames || frames > INT_MAX / 2 ||
        av_timecode_init_from_string(&timecode, input->frame_rate, tag->value, NULL) < 0)
        return 0;
    char text[AV_TIMECODE_STR_SIZE];
    return av_dict_set(tags, "timecode", av_timecode_make_string(&timecode, text, (int)frames), 0);
}

int copy_file_tags(AVFormatContext *output, AVStream *video, const Demuxer *input)
{
    int status = copy_tags(&output->metadata, input->format->metadata);
    // More containers take a timecode for the file than for its video.
    const AVDictionaryEntry *timecode = av_dict_get(video->metadata, "timecode", NULL, 0);
    if (status >= 0 && timecode)
        status = av_dict_set(&output->metadata, "timecode", timecode->value, 0);
    av_dict_set(&video->metadata, "timecode", NULL, 0);
    if (status >= 0)
        status = advance_timecode(&output->metadata, input);
    for (unsigned i = 0; i < input->format->nb_chapters && status >= 0; i++)
        status = copy_chapter(output, input->format->chapters[i], input);
    return status;
}

// NULL if it holds any.
static const char *tags_held_by(const AVOutputFormat *container)
{
    static const struct {
        const char *containers, *keys;
    } held[] = {
        {"matroska,webm,nut,ogv,ogg,flv,asf,null", NULL},
        {"mov", "title,artist,album,date,comment,genre,copyright,make,model,location,keywords,"
                "creation_time,timecode"},
        {"mp4,ipod", "title,artist,album_artist,composer,album,date,comment,genre,copyright,"
                     "grouping,lyrics,description,synopsis,show,episode_id,network,keywords,track,"
                     "disc,location,creation_time,timecode"},
        {"avi", "title,artist,album,date,comment,genre,copyright,language,track,timecode"},
        {"mxf,dv", "creation_time,timecode"},
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(held); i++)
        if (av_match_name(container->name, held[i].containers))
            return held[i].keys;
    return "";
}

static bool has_cover(const AVFormatContext *output)
{
    for (unsigned i = 0; i < output->nb_streams; i++)
        if (output->streams[i]->disposition & AV_DISPOSITION_ATTACHED_PIC)
            return true;
    return false;
}

static int add_frame_tags(AVFormatContext *output, const AVFrame *first)
{
    int status = 0;
    FOR_EACH_TAG (tag, first->metadata)
        if (status >= 0 && av_match_name(tag->key, "creation_time,timecode"))
            status = av_dict_set(&output->metadata, tag->key, tag->value, AV_DICT_DONT_OVERWRITE);
    const AVDictionaryEntry *created = av_dict_get(output->metadata, "creation_time", NULL, 0);
    if (status >= 0 && created && av_match_name(output->oformat->name, "avi") &&
        !av_dict_get(output->metadata, "date", NULL, 0)) {
        status = av_dict_set(&output->metadata, "date", created->value, 0);
        av_dict_set(&output->metadata, "creation_time", NULL, 0);
    }
    return status;
}

int settle_tags(AVFormatContext *output, const AVFrame *first, AVDictionary **muxer_options,
                const char *name, const BurnishObserver *observer)
{
    const AVOutputFormat *container = output->oformat;
    // From DPX to DPX the timecode travels in each picture's own header.
    const bool stays_dpx = output->streams[0]->codecpar->codec_id == AV_CODEC_ID_DPX &&
                           container_is_picture(container) && is_dpx(bytes_of(first->opaque_ref));
    int status = stays_dpx ? 0 : add_frame_tags(output, first);
    const char *held = tags_held_by(container);
    char lost[256] = "";
    FOR_EACH_TAG (tag, output->metadata)
        if (held && !av_match_name(tag->key, held) && !av_strstart(tag->key, "location-", NULL))
            av_strlcatf(lost, sizeof lost, "%s%s", *lost ? ", " : "", tag->key);
    // QuickTime's other kind of tag takes any name, but leaves no place for a cover.
    const bool is_quicktime = container_is_quicktime(container);
    if (status >= 0 && *lost && is_quicktime && !has_cover(output))
        status = av_dict_set(muxer_options, "movflags", "+use_metadata_tags", AV_DICT_APPEND);
    else if (*lost)
        report_warning(observer, "%s cannot hold these tags: %s; .mkv keeps them", name, lost);
    if (status >= 0 && is_quicktime && av_frame_get_side_data(first, AV_FRAME_DATA_ICC_PROFILE))
        status = av_dict_set(muxer_options, "movflags", "+write_colr+prefer_icc", AV_DICT_APPEND);
    if (output->nb_chapters && !is_quicktime &&
        !av_match_name(container->name, "matroska,webm,nut,ogv,ogg,asf,null"))
        report_warning(observer, "%s cannot hold the chapters; .mkv keeps them", name);
    return status < 0 ? report_no_memory(observer) : 0;
}
