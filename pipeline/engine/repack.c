#include "repack.h"

#include "layout.h"

#include <libavutil/bswap.h>
#include <libavutil/imgutils.h>
#include <string.h>

enum {
    MOST_SLOTS = 4,
    CHUNK_GROUPS = 256,
    YUYV_PAIRS = 0x5,
    UYVY_PAIRS = 0xa,
};

// A packed row is groups of samples, such as RGB or YUYV. This is one place in a group.
typedef struct Slot {
    const uint8_t *row;
    ptrdiff_t pitch;
    uint16_t fill; // all ones for padding
} Slot;

typedef struct Packing {
    Slot slots[MOST_SLOTS];
    int count, groups, bytes, shift;
    int pairs; // a bit for each slot whose plane has two samples in a group
    bool is_swapped;
} Packing;

bool repack_suits(enum AVPixelFormat packed, enum AVPixelFormat planar)
{
    return packed != planar && format_is_uploadable(packed) && format_planar(packed) == planar;
}

static Packing packing_of(const AVFrame *packed, const AVFrame *planar, int plane)
{
    const AVPixFmtDescriptor *to = av_pix_fmt_desc_get(packed->format);
    const AVPixFmtDescriptor *from = av_pix_fmt_desc_get(planar->format);
    int group_bytes[MAX_PLANES];
    av_image_fill_max_pixsteps(group_bytes, NULL, to);
    const int bytes = from->comp[0].step;
    Packing packing = {
        .count = group_bytes[plane] / bytes,
        .groups = av_image_get_linesize(packed->format, packed->width, plane) / group_bytes[plane],
        .bytes = bytes,
        .shift = to->comp[0].shift,
        .is_swapped = (to->flags ^ from->flags) & AV_PIX_FMT_FLAG_BE,
    };
    for (int i = 0; i < MOST_SLOTS; i++)
        packing.slots[i] = (Slot){planar->data[0], planar->linesize[0], UINT16_MAX};
    for (int i = 0; i < to->nb_components; i++) {
        const AVComponentDescriptor *component = &to->comp[i];
        // Gray with alpha has become RGBA.
        const int source = from->comp[to->nb_components == 2 ? 3 * i : i].plane;
        const int repeats = component->plane == plane ? group_bytes[plane] / component->step : 0;
        for (ptrdiff_t k = 0; k < repeats; k++) {
            const ptrdiff_t slot = (component->offset + k * component->step) / bytes;
            packing.slots[slot] =
                (Slot){planar->data[source] + k * bytes, planar->linesize[source], 0};
            packing.pairs |= (repeats > 1) << slot;
        }
    }
    return packing;
}

// Inlined with constants, so that the compiler makes vector code of the usual cases.
static av_always_inline void weave(uint8_t *restrict row, const Packing packing, int count,
                                   int bytes, int pairs)
{
    for (ptrdiff_t x = 0; x < packing.groups; x++) {
        for (int i = 0; i < count; i++) {
            const Slot slot = packing.slots[i];
            const ptrdiff_t at = x << (pairs >> i & 1);
            if (bytes == 1) {
                row[x * count + i] = (uint8_t)(slot.row[at] | slot.fill);
                continue;
            }
            uint16_t word =
                (uint16_t)(((const uint16_t *)slot.row)[at] << packing.shift | slot.fill);
            word = packing.is_swapped ? av_bswap16(word) : word;
            memcpy(row + (x * count + i) * 2, &word, sizeof word);
        }
    }
}

// SSE2 has no shuffle for threes. So they are woven as fours, and each covers the last one's spare.
static av_always_inline void weave_threes(uint8_t *row, Packing packing, int bytes)
{
    uint8_t fours[sizeof(uint16_t) * MOST_SLOTS * CHUNK_GROUPS];
    const size_t size = (size_t)bytes;
    for (int left = packing.groups; left > 0; left -= CHUNK_GROUPS) {
        packing.groups = FFMIN(left, CHUNK_GROUPS);
        weave(fours, packing, MOST_SLOTS, bytes, 0);
        const uint8_t *four = fours;
        for (int x = 1; x < packing.groups; x++, row += 3 * size, four += 4 * size)
            memcpy(row, four, 4 * size);
        memcpy(row, four, 3 * size);
        row += 3 * size;
        for (int i = 0; i < MOST_SLOTS; i++)
            packing.slots[i].row += (size_t)packing.groups * size;
    }
}

static av_always_inline void weave_samples(uint8_t *row, const Packing *packing, int bytes)
{
    if (packing->pairs == YUYV_PAIRS)
        weave(row, *packing, MOST_SLOTS, bytes, YUYV_PAIRS);
    else if (packing->pairs)
        weave(row, *packing, MOST_SLOTS, bytes, UYVY_PAIRS);
    else if (packing->count == 1)
        weave(row, *packing, 1, bytes, 0);
    else if (packing->count == 2)
        weave(row, *packing, 2, bytes, 0);
    else if (packing->count == 3)
        weave_threes(row, *packing, bytes);
    else
        weave(row, *packing, MOST_SLOTS, bytes, 0);
}

void repack(AVFrame *packed, const AVFrame *planar)
{
    for (int plane = 0; plane < av_pix_fmt_count_planes(packed->format); plane++) {
        Packing packing = packing_of(packed, planar, plane);
        for (ptrdiff_t y = 0, rows = plane_height(packed, plane); y < rows; y++) {
            uint8_t *row = packed->data[plane] + y * packed->linesize[plane];
            if (packing.bytes == 1)
                weave_samples(row, &packing, 1);
            else
                weave_samples(row, &packing, 2);
            for (int i = 0; i < packing.count; i++)
                packing.slots[i].row += packing.slots[i].pitch;
        }
    }
}
