// Where JPEG, PNG, TIFF and WebP files keep what FFmpeg does not carry over.
#ifndef BURNISH_PHOTO_FILE_H
#define BURNISH_PHOTO_FILE_H

#include "tiff.h"

#define JPEG_EXIF_LABEL "Exif\0" // with the final zero of each, as the file has them
#define JPEG_XMP_LABEL "http://ns.adobe.com/xap/1.0/"
#define PNG_XMP_LABEL "XML:com.adobe.xmp\0\0\0\0"

enum {
    JPEG_APP0 = 0xe0,
    JPEG_APP1 = 0xe1,
    JPEG_APP13 = 0xed,
    JPEG_COMMENT = 0xfe,
};

typedef enum PhotoFormat {
    PHOTO_OTHER,
    PHOTO_JPEG,
    PHOTO_PNG,
    PHOTO_TIFF,
    PHOTO_WEBP,
} PhotoFormat;

// A segment of a JPEG's header, or a chunk of a PNG or WebP.
typedef struct PhotoPart {
    uint32_t type; // the marker, or MKTAG() of the name
    Bytes content, whole;
} PhotoPart;

// These point into the file.
typedef struct PhotoTags {
    Bytes exif; // of a TIFF, the whole file
    Bytes xmp;
    double dots_an_inch; // 0 if it does not say
} PhotoTags;

PhotoFormat photo_format(Bytes file);

// Steps to the next part, from a zeroed one to the first. False at the end.
bool photo_next_part(Bytes file, PhotoPart *part);

// The rest of the part's content if that starts with the label; else empty.
Bytes photo_part_after(const PhotoPart *part, const char *label, size_t size);

// Whether a JPEG carries further pictures, a video, or XMP that spans several segments.
bool photo_has_extras(Bytes file);

PhotoTags photo_read_tags(Bytes file);

#endif
