#include "tiff.h"

#include <libavutil/intreadwrite.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    HEADER_BYTES = 8,
    ENTRY_BYTES = 12,
    INLINE_BYTES = 4,
    MAX_ENTRIES = 256,
    TYPE_BYTE = 1,
    TYPE_SHORT = 3,
    TYPE_LONG = 4,
    TYPE_RATIONAL = 5,
    TYPE_UNDEFINED = 7,
    TYPE_SIGNED_RATIONAL = 10,
    TAG_SUBFILE_TYPE = 254,
    TAG_STRIP_OFFSET = 273,
    TAG_STRIP_BYTES = 279,
    TAG_PREVIEW_OFFSET = 513,
    TAG_PREVIEW_BYTES = 514,
    TAG_EXIF = 34665,
    TAG_GPS = 34853,
    TAG_PIXEL_WIDTH = 40962,
    TAG_PIXEL_HEIGHT = 40963,
    TAG_INTEROPERABILITY = 40965,
};

typedef struct Entry {
    unsigned tag, type;
    uint32_t count;
    Bytes value;
    Bytes file; // that it is from, which gives the byte order; empty for a blob
} Entry;

typedef struct Directory {
    Entry entries[MAX_ENTRIES];
    int count;
    const uint8_t *link; // where the offset of the next one is
} Directory;

bool is_tiff(Bytes file)
{
    return file.size >= HEADER_BYTES &&
           (!memcmp(file.data, "II*\0", 4) || !memcmp(file.data, "MM\0*", 4));
}

static bool is_big_endian(Bytes file)
{
    return file.size && *file.data == 'M';
}

static uint32_t read16(Bytes file, const uint8_t *at)
{
    return is_big_endian(file) ? AV_RB16(at) : AV_RL16(at);
}

static uint32_t read32(Bytes file, const uint8_t *at)
{
    return is_big_endian(file) ? AV_RB32(at) : AV_RL32(at);
}

static size_t size_of(unsigned type)
{
    static const uint8_t sizes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4};
    return type < sizeof sizes ? sizes[type] : 0;
}

// Entries that point outside the file are left out, as is what it is too small to hold together.
static void read_directory(Directory *directory, Bytes file, size_t offset)
{
    directory->count = 0;
    directory->link = NULL;
    if (offset < HEADER_BYTES || offset + 2 > file.size)
        return;
    const size_t count = read16(file, file.data + offset);
    if (offset + 2 + count * ENTRY_BYTES + 4 > file.size)
        return;
    const uint8_t *at = file.data + offset + 2;
    directory->link = at + count * ENTRY_BYTES;
    uint64_t total = 0;
    for (; at < directory->link && directory->count < MAX_ENTRIES; at += ENTRY_BYTES) {
        Entry entry = {read16(file, at), read16(file, at + 2), read32(file, at + 4), {0}, file};
        const uint64_t size = (uint64_t)entry.count * size_of(entry.type);
        const uint64_t start =
            size <= INLINE_BYTES ? (uint64_t)(at + 8 - file.data) : read32(file, at + 8);
        if (!size || start + size > file.size || total + size > file.size)
            continue;
        total += size;
        entry.value = (Bytes){file.data + start, size};
        directory->entries[directory->count++] = entry;
    }
}

static void read_first(Directory *directory, Bytes file)
{
    read_directory(directory, file, is_tiff(file) ? read32(file, file.data + 4) : 0);
}

static Entry *find(Directory *directory, unsigned tag)
{
    for (int i = 0; i < directory->count; i++)
        if (directory->entries[i].tag == tag)
            return &directory->entries[i];
    return NULL;
}

static double number_of(const Entry *entry)
{
    if (!entry || size_of(entry->type) < 2)
        return 0;
    const uint8_t *at = entry->value.data;
    if (entry->type == TYPE_RATIONAL)
        return (double)read32(entry->file, at) / FFMAX(read32(entry->file, at + 4), 1);
    return size_of(entry->type) == 2 ? read16(entry->file, at) : read32(entry->file, at);
}

Bytes tiff_bytes(Bytes file, unsigned tag)
{
    Directory directory;
    read_first(&directory, file);
    const Entry *entry = find(&directory, tag);
    return entry ? entry->value : (Bytes){0};
}

double tiff_number(Bytes file, unsigned tag)
{
    Directory directory;
    read_first(&directory, file);
    return number_of(find(&directory, tag));
}

bool tiff_has_more_pages(Bytes file)
{
    Directory directory;
    read_first(&directory, file);
    if (!directory.link)
        return false;
    read_directory(&directory, file, read32(file, directory.link));
    const unsigned is_preview = 1;
    return directory.count &&
           !((unsigned)number_of(find(&directory, TAG_SUBFILE_TYPE)) & is_preview);
}

static bool is_descriptive(unsigned tag)
{
    static const uint16_t tags[] = {
        269,   270,   271,   272,      285,     // document, description, make, model, page
        306,   315,   316,   33432,    33723,   // date, artist, computer, copyright, IPTC
        18246, 40091, 40092, TAG_EXIF, TAG_GPS, // rating, and the title and comment of Windows
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(tags); i++)
        if (tags[i] == tag)
            return true;
    return false;
}

bool tiff_has_description(Bytes file)
{
    Directory directory;
    read_first(&directory, file);
    for (int i = 0; i < directory.count; i++)
        if (is_descriptive(directory.entries[i].tag))
            return true;
    return false;
}

static void erase(uint8_t *record, size_t size, Directory *preview, unsigned offset_tag,
                  unsigned size_tag)
{
    const size_t start = (size_t)fmin(number_of(find(preview, offset_tag)), (double)size);
    const size_t length = (size_t)number_of(find(preview, size_tag));
    if (start >= HEADER_BYTES)
        memset(record + start, 0, FFMIN(length, size - start));
}

static void set_number(uint8_t *record, const Entry *entry, uint32_t number)
{
    if (!entry || entry->count != 1 || (entry->type != TYPE_SHORT && entry->type != TYPE_LONG))
        return;
    uint8_t *at = record + (entry->value.data - entry->file.data);
    const size_t flip = is_big_endian(entry->file) ? entry->value.size - 1 : 0;
    for (size_t i = 0; i < entry->value.size; i++)
        at[i ^ flip] = (uint8_t)(number >> 8 * i);
}

void tiff_set_size(uint8_t *record, size_t size, int width, int height)
{
    const Bytes file = {record, size};
    Directory directory;
    read_directory(&directory, file, (size_t)tiff_number(file, TAG_EXIF));
    set_number(record, find(&directory, TAG_PIXEL_WIDTH), (uint32_t)width);
    set_number(record, find(&directory, TAG_PIXEL_HEIGHT), (uint32_t)height);
}

// In place, since makers' notes point into the record.
void tiff_make_upright(uint8_t *record, size_t size)
{
    const Bytes exif = {record, size};
    Directory directory;
    read_first(&directory, exif);
    set_number(record, find(&directory, TIFF_ORIENTATION), 1);
    if (!directory.link)
        return;
    const uint32_t preview = read32(exif, directory.link);
    memset(record + (directory.link - exif.data), 0, 4);
    read_directory(&directory, exif, preview);
    erase(record, size, &directory, TAG_PREVIEW_OFFSET, TAG_PREVIEW_BYTES);
    erase(record, size, &directory, TAG_STRIP_OFFSET, TAG_STRIP_BYTES);
}

static void write_value(AVIOContext *output, const Entry *entry)
{
    const bool is_pair = entry->type == TYPE_RATIONAL || entry->type == TYPE_SIGNED_RATIONAL;
    const size_t word = is_pair ? 4 : size_of(entry->type);
    const size_t flip = is_big_endian(entry->file) ? word - 1 : 0;
    for (size_t i = 0; i < entry->value.size; i++)
        avio_w8(output, entry->value.data[i ^ flip]);
}

static uint32_t aligned_offset(AVIOContext *output)
{
    if (avio_tell(output) % 2)
        avio_w8(output, 0);
    return (uint32_t)avio_tell(output);
}

static int compare_tags(const void *a, const void *b)
{
    return FFDIFFSIGN(((const Entry *)a)->tag, ((const Entry *)b)->tag);
}

static bool is_link(const Entry *entry)
{
    return entry->tag == TAG_EXIF || entry->tag == TAG_GPS || entry->tag == TAG_INTEROPERABILITY;
}

// Writes the long values and then the directory, and returns its offset. Directories that hang from
// one that is not the `top` are left empty.
static uint32_t write_directory(AVIOContext *output, Directory *directory, bool top)
{
    qsort(directory->entries, (size_t)directory->count, sizeof(Entry), compare_tags);
    uint32_t offsets[MAX_ENTRIES] = {0};
    for (int i = 0; i < directory->count; i++) {
        Entry *entry = &directory->entries[i];
        if (is_link(entry)) {
            Directory inner;
            read_directory(&inner, entry->file, top ? (size_t)number_of(entry) : 0);
            offsets[i] = write_directory(output, &inner, false);
            *entry = (Entry){.tag = entry->tag, .type = TYPE_LONG, .count = 1};
        } else if (entry->value.size > INLINE_BYTES) {
            offsets[i] = aligned_offset(output);
            write_value(output, entry);
        }
    }
    const uint32_t start = aligned_offset(output);
    avio_wl16(output, (unsigned)directory->count);
    for (int i = 0; i < directory->count; i++) {
        const Entry *entry = &directory->entries[i];
        avio_wl16(output, entry->tag);
        avio_wl16(output, entry->type);
        avio_wl32(output, entry->count);
        if (offsets[i]) {
            avio_wl32(output, offsets[i]);
        } else {
            write_value(output, entry);
            avio_write(output, (uint8_t[INLINE_BYTES]){0}, INLINE_BYTES - (int)entry->value.size);
        }
    }
    avio_wl32(output, 0);
    return start;
}

static void add_entry(Directory *directory, Entry entry)
{
    if (!find(directory, entry.tag) && directory->count < MAX_ENTRIES)
        directory->entries[directory->count++] = entry;
}

void tiff_merge(AVIOContext *output, Bytes picture, Bytes original, const TiffBlob *blobs,
                int blob_count)
{
    Directory merged;
    Directory described;
    read_first(&merged, picture);
    read_first(&described, original);
    for (int i = 0; i < described.count; i++)
        if (is_descriptive(described.entries[i].tag))
            add_entry(&merged, described.entries[i]);
    for (const TiffBlob *blob = blobs; blob_count-- > 0; blob++)
        if (blob->value.size)
            add_entry(&merged, (Entry){blob->tag,
                                       blob->tag == TIFF_XMP ? TYPE_BYTE : TYPE_UNDEFINED,
                                       (uint32_t)blob->value.size,
                                       blob->value,
                                       {0}});
    if (!picture.size)
        picture = (Bytes){(const uint8_t *)"II*\0\0\0\0", HEADER_BYTES};
    avio_write(output, picture.data, (int)picture.size);
    const uint32_t start = write_directory(output, &merged, true);
    const int64_t end = avio_tell(output);
    avio_seek(output, 4, SEEK_SET);
    avio_wl32(output, start);
    avio_seek(output, end, SEEK_SET);
}
