// Directories of tags in TIFF's layout, which EXIF shares. Nothing in them is trusted.
#ifndef BURNISH_TIFF_H
#define BURNISH_TIFF_H

#include <libavformat/avio.h>
#include <libavutil/buffer.h>
#include <stdbool.h>

enum {
    TIFF_ORIENTATION = 274,
    TIFF_X_RESOLUTION = 282,
    TIFF_RESOLUTION_UNIT = 296,
    TIFF_XMP = 700,
    TIFF_ICC_PROFILE = 34675,
};

typedef struct Bytes {
    const uint8_t *data;
    size_t size;
} Bytes;

// Empty for NULL.
static inline Bytes bytes_of(const AVBufferRef *buffer)
{
    return buffer ? (Bytes){buffer->data, buffer->size} : (Bytes){0};
}

// For a tag whose value is a row of bytes.
typedef struct TiffBlob {
    unsigned tag;
    Bytes value;
} TiffBlob;

bool is_tiff(Bytes file);

// The value of a tag in the first directory; empty if there is none.
Bytes tiff_bytes(Bytes file, unsigned tag);

// The same as a number; 0 if there is none.
double tiff_number(Bytes file, unsigned tag);

// Whether a later directory holds another page, and not just a preview.
bool tiff_has_more_pages(Bytes file);

// Whether it has tags that tiff_merge() would carry over.
bool tiff_has_description(Bytes file);

// Makes an EXIF record say that the picture is upright, and erases its preview of the unfiltered
// one.
void tiff_make_upright(uint8_t *record, size_t size);

// Makes the size that the record states, if it does, that of the picture that it goes with.
void tiff_set_size(uint8_t *record, size_t size, int width, int height);

// Writes the little-endian `picture` with the descriptive tags of `original`, and the blobs that
// are not empty. Without a picture the result is an EXIF record. `output` is a dynamic buffer.
void tiff_merge(AVIOContext *output, Bytes picture, Bytes original, const TiffBlob *blobs,
                int blob_count);

#endif
