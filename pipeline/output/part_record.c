#include "part_record.h"

#include "container.h"

#include <inttypes.h>
#include <libavutil/avstring.h>
#include <libavutil/bprint.h>
#include <libavutil/mem.h>
#include <libavutil/pixdesc.h>
#include <stdlib.h>

#define END_MARK "burnish part 1\n"

enum {
    // A number of 20 digits and a digest, each with a space, and the mark.
    FOOTER_BYTES = 21 + sizeof(Digest) + sizeof END_MARK - 1,
    MOST_BYTES = 1 << 30,
};

int part_record_add(PartRecord *record, const AVPacket *packet)
{
    const PartFrame frame = {packet->pts, packet->duration, packet->flags & AV_PKT_FLAG_KEY};
    return av_dynarray2_add((void **)&record->frames, &record->frame_count, sizeof frame,
                            (const uint8_t *)&frame)
               ? 0
               : AVERROR(ENOMEM);
}

int part_record_describe(PartRecord *record, const AVFormatContext *output, const AVFrame *first)
{
    const AVStream *video = output->streams[0];
    const AVCodecParameters *codec = video->codecpar;
    record->time_base = video->time_base;
    record->frame_rate = video->avg_frame_rate;
    record->codec_tag = codec->codec_tag;
    av_strlcpy(record->container, output->oformat->name, sizeof record->container);
    record->look = (PartLook){.aspect = codec->sample_aspect_ratio,
                              .field_order = (int)codec->field_order,
                              .range = (int)codec->color_range,
                              .primaries = (int)codec->color_primaries,
                              .transfer = (int)codec->color_trc,
                              .matrix = (int)codec->color_space,
                              .chroma_location = (int)codec->chroma_location,
                              .delay = codec->video_delay};
    const char *pixel_format = av_get_pix_fmt_name(codec->format);
    av_strlcpy(record->look.pixel_format, pixel_format ? pixel_format : "none",
               sizeof record->look.pixel_format);
    Digester digester;
    int status = digester_init(&digester);
    if (status >= 0) {
        digester_add_text(&digester, avcodec_get_name(codec->codec_id));
        digester_add_number(&digester, video->time_base.num);
        digester_add_number(&digester, video->time_base.den);
        digester_add(&digester, codec->extradata, (size_t)codec->extradata_size);
    }
    record->coding = digester_finish(&digester);
    static const char *const kept[] = {"creation_time", "timecode"};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(kept) && status >= 0; i++) {
        const AVDictionaryEntry *tag = av_dict_get(first->metadata, kept[i], NULL, 0);
        status = tag ? av_dict_set(&record->tags, kept[i], tag->value, 0) : 0;
    }
    return status;
}

void part_record_restore(const PartRecord *record, AVStream *video)
{
    const PartLook *look = &record->look;
    AVCodecParameters *codec = video->codecpar;
    video->time_base = record->time_base;
    video->avg_frame_rate = record->frame_rate;
    video->sample_aspect_ratio = codec->sample_aspect_ratio = look->aspect;
    codec->codec_tag = record->codec_tag;
    codec->format = av_get_pix_fmt(look->pixel_format);
    codec->field_order = (enum AVFieldOrder)look->field_order;
    codec->color_range = (enum AVColorRange)look->range;
    codec->color_primaries = (enum AVColorPrimaries)look->primaries;
    codec->color_trc = (enum AVColorTransferCharacteristic)look->transfer;
    codec->color_space = (enum AVColorSpace)look->matrix;
    codec->chroma_location = (enum AVChromaLocation)look->chroma_location;
}

static int digest_of(Digest *digest, const char *text)
{
    Digester digester;
    const int status = digester_init(&digester);
    if (status >= 0)
        digester_add_text(&digester, text);
    *digest = digester_finish(&digester);
    return status;
}

static int print_record(AVBPrint *text, const PartRecord *self)
{
    av_bprintf(text, "%s %s %s %s\n", self->input.text, self->settings.text, self->coding.text,
               self->video.text);
    const PartLook *look = &self->look;
    av_bprintf(text, "%s %s %d %d %d %d %d %d %d %d %d\n", self->container, look->pixel_format,
               look->aspect.num, look->aspect.den, look->field_order, look->range, look->primaries,
               look->transfer, look->matrix, look->chroma_location, look->delay);
    const int64_t numbers[] = {
        self->number,         self->count,         self->start,         self->end,
        self->start_us,       self->end_us,        self->frame_limit,   self->given_rate.num,
        self->given_rate.den, self->time_base.num, self->time_base.den, self->frame_rate.num,
        self->frame_rate.den, self->codec_tag,     self->video_bytes,   self->frame_count};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(numbers); i++)
        av_bprintf(text, "%" PRId64 "%c", numbers[i], i + 1 < FF_ARRAY_ELEMS(numbers) ? ' ' : '\n');
    for (const PartFrame *frame = self->frames; frame < self->frames + self->frame_count; frame++)
        av_bprintf(text, "%" PRId64 " %" PRId64 " %d\n", frame->pts, frame->duration,
                   frame->is_key);
    char *tags = NULL;
    const int status = av_dict_get_string(self->tags, &tags, '=', ',');
    av_bprintf(text, "%s", tags ? tags : "");
    av_free(tags);
    return av_bprint_is_complete(text) ? status : AVERROR(ENOMEM);
}

// So that players pass over it.
static void write_as_padding(AVFormatContext *output, unsigned size)
{
    const uint8_t matroska_void = 0xec;
    if (container_is_quicktime(output->oformat)) {
        avio_wb32(output->pb, size + 8);
        avio_wl32(output->pb, MKTAG('f', 'r', 'e', 'e'));
    } else if (av_match_name(output->oformat->name, "matroska,webm")) {
        avio_w8(output->pb, matroska_void);
        avio_wb64(output->pb, 1ULL << 56 | size);
    } else if (av_match_name(output->oformat->name, "avi")) {
        avio_wl32(output->pb, MKTAG('J', 'U', 'N', 'K'));
        avio_wl32(output->pb, size);
    }
}

int part_record_write(PartRecord *record, AVFormatContext *output, const char *path)
{
    AVIOContext *io = output->pb;
    // A muxer may have gone back to finish its header.
    avio_flush(io);
    record->video_bytes = avio_seek(io, avio_size(io), SEEK_SET);
    int status = record->video_bytes < 0
                     ? (int)record->video_bytes
                     : digest_of_file(&record->video, path, record->video_bytes);
    AVBPrint text;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    Digest digest;
    if (status >= 0)
        status = print_record(&text, record);
    if (status >= 0)
        status = digest_of(&digest, text.str);
    if (status >= 0) {
        write_as_padding(output, text.len + FOOTER_BYTES);
        const int64_t place = avio_tell(io);
        avio_write(io, (const uint8_t *)text.str, (int)text.len);
        avio_printf(io, "%020" PRId64 " %s " END_MARK, place, digest.text);
    }
    av_bprint_finalize(&text, NULL);
    return status;
}

static int64_t take_number(char **text)
{
    return strtoll(*text, text, 10);
}

static void take_word(char **text, char *word, size_t size)
{
    *text += strspn(*text, " \n");
    const size_t length = strcspn(*text, " \n");
    av_strlcpy(word, *text, FFMIN(length + 1, size));
    *text += length;
}

static Digest take_digest(char **text)
{
    Digest digest;
    take_word(text, digest.text, sizeof digest.text);
    return digest;
}

static AVRational take_ratio(char **text)
{
    const int numerator = (int)take_number(text);
    return (AVRational){numerator, (int)take_number(text)};
}

static void take_look(char **text, PartLook *look)
{
    take_word(text, look->pixel_format, sizeof look->pixel_format);
    look->aspect = take_ratio(text);
    look->field_order = (int)take_number(text);
    look->range = (int)take_number(text);
    look->primaries = (int)take_number(text);
    look->transfer = (int)take_number(text);
    look->matrix = (int)take_number(text);
    look->chroma_location = (int)take_number(text);
    look->delay = (int)take_number(text);
}

static int parse(PartRecord *self, char *text)
{
    const size_t length = strlen(text);
    self->input = take_digest(&text);
    self->settings = take_digest(&text);
    self->coding = take_digest(&text);
    self->video = take_digest(&text);
    take_word(&text, self->container, sizeof self->container);
    take_look(&text, &self->look);
    self->number = (int)take_number(&text);
    self->count = (int)take_number(&text);
    self->start = take_number(&text);
    self->end = take_number(&text);
    self->start_us = take_number(&text);
    self->end_us = take_number(&text);
    self->frame_limit = take_number(&text);
    self->given_rate = take_ratio(&text);
    self->time_base = take_ratio(&text);
    self->frame_rate = take_ratio(&text);
    self->codec_tag = (unsigned)take_number(&text);
    self->video_bytes = take_number(&text);
    const int64_t count = take_number(&text);
    if (count < 1 || (size_t)count > length || self->number < 1 || self->number > self->count ||
        self->time_base.num < 1 || self->time_base.den < 1)
        return AVERROR_INVALIDDATA;
    self->frames = av_calloc((size_t)count, sizeof *self->frames);
    if (!self->frames)
        return AVERROR(ENOMEM);
    self->frame_count = (int)count;
    for (PartFrame *frame = self->frames; frame < self->frames + count; frame++) {
        frame->pts = take_number(&text);
        frame->duration = take_number(&text);
        frame->is_key = take_number(&text);
    }
    return av_dict_parse_string(&self->tags, text + strspn(text, "\n"), "=", ",", 0);
}

static bool read_at(AVIOContext *io, int64_t place, char *text, int size)
{
    return place >= 0 && avio_seek(io, place, SEEK_SET) == place &&
           avio_read(io, (uint8_t *)text, size) == size;
}

static int read_record(PartRecord *record, AVIOContext *io)
{
    char footer[FOOTER_BYTES + 1] = "";
    const int64_t end = avio_size(io) - FOOTER_BYTES;
    if (!read_at(io, end, footer, FOOTER_BYTES))
        return io->error < 0 ? io->error : AVERROR_INVALIDDATA;
    char *rest = footer;
    const int64_t place = take_number(&rest);
    const Digest promised = take_digest(&rest);
    if (strcmp(rest, " " END_MARK) != 0 || place < 0 || place > end || end - place > MOST_BYTES)
        return AVERROR_INVALIDDATA;
    char *text = av_mallocz((size_t)(end - place) + 1);
    if (!text)
        return AVERROR(ENOMEM);
    Digest found;
    int status =
        read_at(io, place, text, (int)(end - place)) ? digest_of(&found, text) : AVERROR(EIO);
    if (status >= 0)
        status = strcmp(found.text, promised.text) != 0 ? AVERROR_INVALIDDATA : parse(record, text);
    av_free(text);
    return status;
}

int part_record_read(PartRecord *record, const char *path, const BurnishObserver *observer)
{
    *record = (PartRecord){0};
    AVIOContext *io = NULL;
    char *url = av_asprintf("file:%s", path);
    int status = url ? avio_open(&io, url, AVIO_FLAG_READ) : AVERROR(ENOMEM);
    if (status >= 0)
        status = read_record(record, io);
    avio_closep(&io);
    av_free(url);
    if (status == AVERROR_INVALIDDATA)
        return report_error(observer, status,
                            "%s is no finished part: it is cut off, was changed, or was not made "
                            "by `convert --part`",
                            path);
    return status < 0 ? report_error(observer, status, "cannot read the part %s: %s", path,
                                     av_err2str(status))
                      : 0;
}

void part_record_free(PartRecord *record)
{
    av_dict_free(&record->tags);
    av_freep(&record->frames);
}
