#include "dpx.h"

#include <libavutil/common.h>
#include <libavutil/intreadwrite.h>
#include <string.h>

// Offsets, from SMPTE 268M.
enum {
    IMAGE_OFFSET = 4,
    FILE_SIZE = 16,
    INDUSTRY_SIZE = 28,
    USER_SIZE = 32,
    ELEMENT_DEPTH = 803,
    ELEMENT_OFFSET = 808,
    GENERIC_BYTES = 1664,
    HEADER_BYTES = 2048,
};

// Fields that describe the film, not how its pixels are stored. `word` is the size of their
// numbers.
static const struct {
    int from, to, word;
} carried[] = {
    {36, 660, 1},    // file name, date, creator, project, copyright
    {801, 803, 1},   // transfer curve and colorimetry
    {820, 852, 1},   // the picture's description
    {1408, 1432, 4}, // its place in the original
    {1432, 1620, 1}, // source file, date and scanner
    {1636, 1644, 4}, // scanned size
    {1664, 1712, 1}, // key code and film format
    {1712, 1732, 4}, // frame position, rate and shutter
    {1732, 1920, 1}, // frame name and slate
    {1920, 1928, 4}, // timecode and user bits
    {1928, 1932, 1}, // fields and video standard
    {1932, 1972, 4}, // rates, gamma and levels
};

bool is_dpx(Bytes file)
{
    return file.size >= GENERIC_BYTES &&
           (!memcmp(file.data, "SDPX", 4) || !memcmp(file.data, "XPDS", 4));
}

static uint32_t read32(Bytes file, int offset)
{
    return *file.data == 'S' ? AV_RB32(file.data + offset) : AV_RL32(file.data + offset);
}

static void write32(uint8_t *header, int offset, size_t value)
{
    if (*header == 'S')
        AV_WB32(header + offset, (uint32_t)value);
    else
        AV_WL32(header + offset, (uint32_t)value);
}

static void copy_field(uint8_t *header, Bytes original, int from, int to, int word)
{
    const int flip = *header == *original.data ? 0 : word - 1;
    for (int i = from; i < to; i++)
        header[i] = original.data[i ^ flip];
}

void dpx_merge(AVIOContext *output, Bytes picture, Bytes original)
{
    const size_t described = FFMIN(read32(original, IMAGE_OFFSET), original.size);
    const size_t pixels = FFMIN(read32(picture, IMAGE_OFFSET), picture.size);
    const size_t header_bytes = described >= HEADER_BYTES ? HEADER_BYTES : GENERIC_BYTES;
    // User data keeps the padding after it, and so the pixels keep their alignment.
    const size_t start = described >= HEADER_BYTES ? described : GENERIC_BYTES;
    uint8_t header[HEADER_BYTES] = {0};
    memcpy(header, picture.data, GENERIC_BYTES);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(carried); i++)
        if ((size_t)carried[i].to <= header_bytes)
            copy_field(header, original, carried[i].from, carried[i].to, carried[i].word);
    // The codes of reference black and white, and their densities.
    if (header[ELEMENT_DEPTH] == original.data[ELEMENT_DEPTH])
        copy_field(header, original, 784, 800, 4);
    write32(header, IMAGE_OFFSET, start);
    write32(header, ELEMENT_OFFSET, start);
    write32(header, FILE_SIZE, start + picture.size - pixels);
    write32(header, INDUSTRY_SIZE, header_bytes - GENERIC_BYTES);
    write32(header, USER_SIZE, FFMIN(read32(original, USER_SIZE), start - header_bytes));

    avio_write(output, header, (int)header_bytes);
    avio_write(output, original.data + header_bytes, (int)(start - header_bytes));
    avio_write(output, picture.data + pixels, (int)(picture.size - pixels));
}
