#include "photo_tags.h"

#include "dpx.h"
#include "ffmpeg_compat.h"
#include "photo_file.h"

#include <libavutil/avstring.h>
#include <libavutil/crc.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/mem.h>
#include <math.h>

enum {
    MAX_SEGMENT_BYTES = 65535,
    PNG_HEADER_BYTES = 33, // the signature and IHDR
};

static int set_orientation(AVFrame *frame, double orientation)
{
    // The point (x, y) is shown at (a x + c y, b x + d y); these are a, b, c and d.
    static const int turns[8][4] = {{1, 0, 0, 1}, {-1, 0, 0, 1}, {-1, 0, 0, -1}, {1, 0, 0, -1},
                                    {0, 1, 1, 0}, {0, 1, -1, 0}, {0, -1, -1, 0}, {0, -1, 1, 0}};
    if (orientation < 1 || orientation > 8)
        return 0;
    const int *turn = turns[(int)orientation - 1];
    const int one = 1 << 16;
    const int32_t matrix[9] = {
        turn[0] * one, turn[1] * one, 0, turn[2] * one, turn[3] * one, 0, 0, 0, 1 << 30};
    av_frame_remove_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    const AVFrameSideData *side =
        av_frame_new_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX, sizeof matrix);
    if (!side)
        return AVERROR(ENOMEM);
    memcpy(side->data, matrix, sizeof matrix);
    return 0;
}

int photo_tags_attach(AVFrame *frame, const AVPacket *file, const char *name,
                      const BurnishObserver *observer)
{
    const Bytes bytes = {file->data, (size_t)file->size};
    if (photo_format(bytes) == PHOTO_OTHER && !is_dpx(bytes))
        return 0;
    if (tiff_has_more_pages(bytes))
        report_warning(observer, "%s has several pages, and only the first is read", name);
    if (photo_has_extras(bytes))
        report_warning(observer,
                       "%s holds more than its picture, such as a motion photo's video or a depth "
                       "map, and that is left out",
                       name);
    if (av_buffer_replace(&frame->opaque_ref, file->buf) < 0)
        return AVERROR(ENOMEM);
    frame->opaque_ref->data = file->data;
    frame->opaque_ref->size = bytes.size;
    frame_drop_exif(frame);
    return set_orientation(frame, tiff_number(photo_read_tags(bytes).exif, TIFF_ORIENTATION));
}

bool photo_tags_exist(const AVFrame *frame)
{
    const PhotoTags tags = photo_read_tags(bytes_of(frame->opaque_ref));
    return tags.xmp.size || tiff_has_description(tags.exif);
}

bool photo_tags_fit(enum AVCodecID codec)
{
    return codec == AV_CODEC_ID_MJPEG || codec == AV_CODEC_ID_PNG || codec == AV_CODEC_ID_TIFF;
}

// 0 if it is unknown, or if the place for it is needed for the shape of the pixels.
static int resolution_of(const PhotoTags *tags, const AVFrame *frame)
{
    const AVRational shape = frame->sample_aspect_ratio;
    const bool is_square = !shape.num || shape.num == shape.den;
    return is_square && tags->dots_an_inch < UINT16_MAX ? (int)lrint(tags->dots_an_inch) : 0;
}

int photo_tags_add_options(AVDictionary **options, const AVCodec *encoder, const AVFrame *frame)
{
    const PhotoTags tags = photo_read_tags(bytes_of(frame->opaque_ref));
    const int resolution = resolution_of(&tags, frame);
    if (!resolution || !av_match_name(encoder->name, "png,tiff"))
        return 0;
    return av_dict_set_int(options, "dpi", resolution, AV_DICT_DONT_OVERWRITE);
}

// A file that is being put together from an encoded picture and its original's tags.
typedef struct Assembly {
    AVIOContext *output;
    Bytes picture, original;
    Bytes exif, xmp; // as they are to be written
    bool left_some_out;
} Assembly;

static void put(const Assembly *assembly, const uint8_t *data, size_t size)
{
    if (size)
        avio_write(assembly->output, data, (int)size);
}

static void put_segment(Assembly *assembly, const char *label, size_t label_size, Bytes content)
{
    const size_t size = 2 + label_size + content.size;
    assembly->left_some_out |= size > MAX_SEGMENT_BYTES;
    if (!content.size || size > MAX_SEGMENT_BYTES)
        return;
    avio_wb16(assembly->output, 0xff00 | JPEG_APP1);
    avio_wb16(assembly->output, (unsigned)size);
    put(assembly, (const uint8_t *)label, label_size);
    put(assembly, content.data, content.size);
}

// Photoshop's resources, less its previews of the unfiltered picture.
static void put_captions(Assembly *assembly, const PhotoPart *part)
{
    static const char label[] = "Photoshop 3.0";
    enum {
        OLD_PREVIEW = 0x409,
        PREVIEW = 0x40c
    };
    Bytes rest = photo_part_after(part, label, sizeof label);
    put(assembly, part->whole.data, part->whole.size - rest.size);
    while (rest.size) {
        // A signature, a number, a padded name, and the size of the padded content.
        const size_t head = rest.size >= 12 ? 10 + FFALIGN(rest.data[6] + 1U, 2U) : SIZE_MAX;
        if (head > rest.size || memcmp(rest.data, "8BIM", 4) != 0)
            break;
        const size_t size =
            FFMIN(FFALIGN((size_t)AV_RB32(rest.data + head - 4), (size_t)2), rest.size - head);
        const unsigned number = AV_RB16(rest.data + 4);
        put(assembly, rest.data, head);
        for (size_t i = head; i < head + size; i++)
            avio_w8(assembly->output,
                    number == PREVIEW || number == OLD_PREVIEW ? 0 : rest.data[i]);
        rest = (Bytes){rest.data + head + size, rest.size - head - size};
    }
    put(assembly, rest.data, rest.size);
}

static void assemble_jpeg(Assembly *assembly, int resolution)
{
    const Bytes picture = assembly->picture;
    PhotoPart part = {0};
    const bool has_jfif = photo_next_part(picture, &part) && part.type == JPEG_APP0;
    const size_t start = 2 + (has_jfif ? part.whole.size : 0);
    uint8_t jfif[] = {0xff, 0xd8, 0xff, JPEG_APP0, 0, 16, 'J', 'F', 'I', 'F',
                      0,    1,    2,    1,         0, 0,  0,   0,   0,   0};
    AV_WB16(jfif + 14, (uint16_t)resolution);
    AV_WB16(jfif + 16, (uint16_t)resolution);
    put(assembly, resolution ? jfif : picture.data, resolution ? sizeof jfif : start);
    put_segment(assembly, JPEG_EXIF_LABEL, sizeof JPEG_EXIF_LABEL, assembly->exif);
    put_segment(assembly, JPEG_XMP_LABEL, sizeof JPEG_XMP_LABEL, assembly->xmp);
    // FFmpeg's own comments steer its decoder, and are about the original's encoding.
    for (part = (PhotoPart){0}; photo_next_part(assembly->original, &part);)
        if (part.type == JPEG_APP13)
            put_captions(assembly, &part);
        else if (part.type == JPEG_COMMENT && !photo_part_after(&part, "Lavc", 4).size &&
                 !photo_part_after(&part, "CS=", 3).size)
            put(assembly, part.whole.data, part.whole.size);
    put(assembly, picture.data + start, picture.size - start);
}

// `start` is the chunk's name, and any label.
static void put_chunk(const Assembly *assembly, const char *start, size_t start_size, Bytes content)
{
    if (!content.size)
        return;
    const AVCRC *table = av_crc_get_table(AV_CRC_32_IEEE_LE);
    const uint32_t crc = av_crc(table, ~0U, (const uint8_t *)start, start_size);
    avio_wb32(assembly->output, (unsigned)(start_size - 4 + content.size));
    put(assembly, (const uint8_t *)start, start_size);
    put(assembly, content.data, content.size);
    avio_wb32(assembly->output, ~av_crc(table, crc, content.data, content.size));
}

static bool has_chunk(Bytes file, uint32_t type)
{
    for (PhotoPart part = {0}; photo_next_part(file, &part);)
        if (part.type == type)
            return true;
    return false;
}

static void assemble_png(const Assembly *assembly)
{
    const Bytes picture = assembly->picture;
    const bool has_gamma = has_chunk(picture, MKTAG('g', 'A', 'M', 'A'));
    put(assembly, picture.data, PNG_HEADER_BYTES);
    put_chunk(assembly, "eXIf", 4, assembly->exif);
    put_chunk(assembly, "iTXt" PNG_XMP_LABEL, sizeof "iTXt" PNG_XMP_LABEL, assembly->xmp);
    for (PhotoPart part = {0}; photo_next_part(assembly->original, &part);) {
        const char *name = av_fourcc2str(part.type);
        if ((av_match_name(name, "tEXt,zTXt,iTXt") &&
             !photo_part_after(&part, PNG_XMP_LABEL, sizeof PNG_XMP_LABEL).size) ||
            (av_match_name(name, "gAMA,cHRM,sRGB") && !has_gamma && !has_chunk(picture, part.type)))
            put(assembly, part.whole.data, part.whole.size);
    }
    put(assembly, picture.data + PNG_HEADER_BYTES, picture.size - PNG_HEADER_BYTES);
}

// Closes a dynamic buffer. The result is the caller's; NULL without memory.
static uint8_t *take_buffer(AVIOContext *buffer, Bytes *bytes)
{
    uint8_t *data = NULL;
    avio_flush(buffer);
    const bool failed = buffer->error < 0;
    const int size = avio_close_dyn_buf(buffer, &data);
    if (failed || size < 0)
        av_freep(&data);
    *bytes = (Bytes){data, data ? (size_t)size : 0};
    return data;
}

static uint8_t *upright_exif(const PhotoTags *tags, bool from_tiff, Bytes *exif)
{
    AVIOContext *buffer = NULL;
    if (avio_open_dyn_buf(&buffer) < 0)
        return NULL;
    if (from_tiff && tiff_has_description(tags->exif))
        tiff_merge(buffer, (Bytes){0}, tags->exif, NULL, 0);
    else if (!from_tiff && tags->exif.size)
        avio_write(buffer, tags->exif.data, (int)tags->exif.size);
    uint8_t *record = take_buffer(buffer, exif);
    if (record && !from_tiff)
        tiff_make_upright(record, exif->size);
    return record;
}

// XMP may hold previews, as an element or an attribute in base 64.
static void blank_previews(char *text)
{
    static const char *const openings[] = {"<xmpGImg:image>", "xmpGImg:image=\"",
                                           "<xapGImg:image>"};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(openings); i++) {
        for (char *at = text; (at = strstr(at, openings[i]));) {
            at += strlen(openings[i]);
            memset(at, ' ', strcspn(at, "<\""));
        }
    }
}

static uint8_t *upright_xmp(const PhotoTags *tags, Bytes *xmp)
{
    char *text = av_mallocz(tags->xmp.size + 1);
    if (!text || !tags->xmp.size)
        return (uint8_t *)text;
    char *value = strstr(memcpy(text, tags->xmp.data, tags->xmp.size), "tiff:Orientation");
    value = value ? value + strlen("tiff:Orientation") : "";
    value += strspn(value, "=\"'>");
    if (av_isdigit(*value))
        *value = '1';
    blank_previews(text);
    *xmp = (Bytes){(uint8_t *)text, tags->xmp.size};
    return (uint8_t *)text;
}

static int assemble(Assembly *assembly, const PhotoTags *tags, const AVFrame *shape, AVPacket *into)
{
    if (avio_open_dyn_buf(&assembly->output) < 0)
        return AVERROR(ENOMEM);
    const AVFrameSideData *icc = av_frame_get_side_data(shape, AV_FRAME_DATA_ICC_PROFILE);
    const TiffBlob blobs[] = {{TIFF_XMP, assembly->xmp},
                              {TIFF_ICC_PROFILE, icc ? (Bytes){icc->data, icc->size} : (Bytes){0}}};
    const PhotoFormat format = photo_format(assembly->picture);
    if (format == PHOTO_JPEG)
        assemble_jpeg(assembly, resolution_of(tags, shape));
    else if (format == PHOTO_PNG)
        assemble_png(assembly);
    else if (is_dpx(assembly->picture))
        dpx_merge(assembly->output, assembly->picture, assembly->original);
    else
        tiff_merge(assembly->output, assembly->picture, tags->exif, blobs, FF_ARRAY_ELEMS(blobs));
    Bytes whole;
    uint8_t *data = take_buffer(assembly->output, &whole);
    if (is_tiff(whole))
        tiff_set_size(data, whole.size, shape->width, shape->height);
    av_buffer_unref(&into->buf);
    if (data && av_packet_from_data(into, data, (int)whole.size) >= 0)
        return 0;
    av_free(data);
    av_packet_unref(into);
    return AVERROR(ENOMEM);
}

int photo_tags_insert(AVPacket *picture, const AVFrame *shape, const char *name,
                      const BurnishObserver *observer)
{
    Assembly assembly = {.picture = {picture->data, (size_t)picture->size},
                         .original = bytes_of(picture->opaque_ref)};
    const PhotoFormat format = photo_format(assembly.picture);
    const bool stays_dpx = is_dpx(assembly.picture) && is_dpx(assembly.original);
    if ((format == PHOTO_OTHER && !stays_dpx) || format == PHOTO_WEBP)
        return 0;
    const PhotoTags tags = photo_read_tags(assembly.original);
    uint8_t *exif = upright_exif(&tags, is_tiff(assembly.original), &assembly.exif);
    tiff_set_size(exif, assembly.exif.size, shape->width, shape->height);
    uint8_t *xmp = upright_xmp(&tags, &assembly.xmp);
    const int status = exif && xmp ? assemble(&assembly, &tags, shape, picture) : AVERROR(ENOMEM);
    if (assembly.left_some_out)
        report_warning(observer, "%s: an EXIF or XMP record is too large for JPEG; .png keeps it",
                       name);
    av_free(exif);
    av_free(xmp);
    return status;
}
