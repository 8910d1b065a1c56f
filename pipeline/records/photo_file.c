#include "photo_file.h"

#include <libavutil/intreadwrite.h>
#include <string.h>

enum {
    JPEG_END = 0xd9,
    JPEG_START_OF_SCAN = 0xda,
    LONGEST_SIGNATURE = 128,
    JFIF_UNIT = 7, // where it is in the segment; the density follows
    PNG_UNIT = 8,
};

static const double CENTIMETRES_AN_INCH = 2.54;

PhotoFormat photo_format(Bytes file)
{
    if (file.size < 12)
        return PHOTO_OTHER;
    if (AV_RB16(file.data) == 0xffd8)
        return PHOTO_JPEG;
    if (!memcmp(file.data, "\x89PNG", 4))
        return PHOTO_PNG;
    if (!memcmp(file.data + 8, "WEBP", 4))
        return PHOTO_WEBP;
    return is_tiff(file) ? PHOTO_TIFF : PHOTO_OTHER;
}

bool photo_next_part(Bytes file, PhotoPart *part)
{
    static const size_t first[] = {[PHOTO_JPEG] = 2, [PHOTO_PNG] = 8, [PHOTO_WEBP] = 12};
    const PhotoFormat format = photo_format(file);
    const uint8_t *at =
        part->whole.data ? part->whole.data + part->whole.size : file.data + first[format];
    while (format == PHOTO_JPEG && at + 1 < file.data + file.size && AV_RB16(at) == 0xffff)
        at++; // a marker may have fill bytes before it
    const size_t left = file.size - (size_t)(at - file.data);
    if (!first[format] || left < 8)
        return false;
    if (format == PHOTO_JPEG) {
        const size_t size = AV_RB16(at + 2);
        if (at[0] != 0xff || at[1] == JPEG_START_OF_SCAN || size < 2)
            return false;
        *part = (PhotoPart){at[1], {at + 4, size - 2}, {at, size + 2}};
    } else if (format == PHOTO_PNG) {
        const size_t size = FFMIN(AV_RB32(at), left);
        *part = (PhotoPart){AV_RL32(at + 4), {at + 8, size}, {at, size + 12}};
    } else {
        const size_t size = FFMIN(AV_RL32(at + 4), left);
        *part = (PhotoPart){AV_RL32(at), {at + 8, size}, {at, FFALIGN(size, (size_t)2) + 8}};
    }
    return part->whole.size <= left;
}

Bytes photo_part_after(const PhotoPart *part, const char *label, size_t size)
{
    const Bytes content = part->content;
    const bool matches = content.size > size && !memcmp(content.data, label, size);
    return matches ? (Bytes){content.data + size, content.size - size} : (Bytes){0};
}

// Where a JPEG's picture ends. Within its scans 0xff is followed by 0 or a restart marker.
static size_t jpeg_end(Bytes file)
{
    for (size_t at = 2; at + 1 < file.size;) {
        const uint8_t *marker = memchr(file.data + at, 0xff, file.size - 1 - at);
        if (!marker)
            break;
        at = (size_t)(marker - file.data);
        if (marker[1] == JPEG_END)
            return at + 2;
        const bool has_length =
            marker[1] >= 0xc0 && marker[1] != 0xff && (marker[1] & 0xf8) != 0xd0;
        at += has_length && at + 4 <= file.size ? 2U + AV_RB16(marker + 2) : 1U;
    }
    return file.size;
}

bool photo_has_extras(Bytes file)
{
    static const char extended_xmp[] = "http://ns.adobe.com/xmp/extension/";
    if (photo_format(file) != PHOTO_JPEG)
        return false;
    for (PhotoPart part = {0}; photo_next_part(file, &part);)
        if (photo_part_after(&part, extended_xmp, sizeof extended_xmp).size)
            return true;
    // Cameras pad their files with zeros or ones, and some add a short signature.
    size_t meaningful = 0;
    for (size_t at = jpeg_end(file); at < file.size; at++)
        meaningful += file.data[at] != 0 && file.data[at] != 0xff;
    return meaningful > LONGEST_SIGNATURE;
}

static void keep_first(Bytes *kept, Bytes found)
{
    if (!kept->size)
        *kept = found;
}

static void read_part(PhotoTags *tags, const PhotoPart *part)
{
    const uint8_t *data = part->content.data;
    switch (part->type) {
    case JPEG_APP0:
        if (photo_part_after(part, "JFIF", sizeof "JFIF").size >= 7 && data[JFIF_UNIT])
            tags->dots_an_inch =
                AV_RB16(data + JFIF_UNIT + 1) * (data[JFIF_UNIT] == 2 ? CENTIMETRES_AN_INCH : 1);
        break;
    case JPEG_APP1:
        keep_first(&tags->exif, photo_part_after(part, JPEG_EXIF_LABEL, sizeof JPEG_EXIF_LABEL));
        keep_first(&tags->xmp, photo_part_after(part, JPEG_XMP_LABEL, sizeof JPEG_XMP_LABEL));
        break;
    case MKTAG('e', 'X', 'I', 'f'):
    case MKTAG('E', 'X', 'I', 'F'):
        // Some programs keep JPEG's label before it.
        keep_first(&tags->exif, photo_part_after(part, JPEG_EXIF_LABEL, sizeof JPEG_EXIF_LABEL));
        keep_first(&tags->exif, part->content);
        break;
    case MKTAG('i', 'T', 'X', 't'):
        keep_first(&tags->xmp, photo_part_after(part, PNG_XMP_LABEL, sizeof PNG_XMP_LABEL));
        break;
    case MKTAG('X', 'M', 'P', ' '):
        keep_first(&tags->xmp, part->content);
        break;
    case MKTAG('p', 'H', 'Y', 's'):
        if (part->content.size > PNG_UNIT && data[PNG_UNIT] == 1)
            tags->dots_an_inch = AV_RB32(data) * CENTIMETRES_AN_INCH / 100;
        break;
    default:
        break;
    }
}

PhotoTags photo_read_tags(Bytes file)
{
    PhotoTags tags = {0};
    if (photo_format(file) == PHOTO_TIFF)
        tags = (PhotoTags){.exif = file, .xmp = tiff_bytes(file, TIFF_XMP)};
    for (PhotoPart part = {0}; photo_next_part(file, &part);)
        read_part(&tags, &part);
    if (!is_tiff(tags.exif))
        tags.exif = (Bytes){0};
    const int unit = (int)FFMIN(tiff_number(tags.exif, TIFF_RESOLUTION_UNIT), 4);
    if (tags.dots_an_inch == 0 && unit != 1) // 1 is no unit, and 3 the centimetre
        tags.dots_an_inch =
            tiff_number(tags.exif, TIFF_X_RESOLUTION) * (unit == 3 ? CENTIMETRES_AN_INCH : 1);
    return tags;
}
