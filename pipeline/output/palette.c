#include "palette.h"

#include "engine/frame_shape.h"
#include "engine/host_stage.h"

#include <libavutil/intreadwrite.h>
#include <string.h>

enum {
    CLEAR = AVPALETTE_COUNT - 1, // the index of what is transparent, as in palettegen's
    SLOT_BITS = 10,
};

typedef struct ColourTable {
    uint32_t *palette;
    int count;
    uint8_t slots[1 << SLOT_BITS]; // an index plus 1
} ColourTable;

// Negative if the palette is full.
static int index_of(ColourTable *table, uint32_t colour)
{
    if (colour >> 24 < 128)
        return CLEAR;
    colour |= 0xff000000;
    uint32_t slot = colour * 2654435761U >> (32 - SLOT_BITS);
    while (table->slots[slot] && table->palette[table->slots[slot] - 1] != colour)
        slot = (slot + 1) % sizeof table->slots;
    if (!table->slots[slot] && table->count < CLEAR) {
        table->palette[table->count++] = colour;
        table->slots[slot] = (uint8_t)table->count;
    }
    return table->slots[slot] - 1;
}

static bool index_exactly(AVFrame *indexed, const AVFrame *frame)
{
    ColourTable table = {.palette = memset(indexed->data[1], 0, AVPALETTE_SIZE)};
    for (ptrdiff_t y = 0; y < frame->height; y++) {
        for (ptrdiff_t x = 0; x < frame->width; x++) {
            const int index =
                index_of(&table, AV_RN32(frame->data[0] + y * frame->linesize[0] + 4 * x));
            if (index < 0)
                return false;
            indexed->data[0][y * indexed->linesize[0] + x] = (uint8_t)index;
        }
    }
    for (int i = table.count; i < CLEAR; i++)
        table.palette[i] = 0xff000000;
    return true;
}

static void palette_graph(const AVFrame *frame, AVBPrint *graph)
{
    (void)frame;
    av_bprintf(graph,
               "split[picture][copy];[copy]palettegen[colours];[picture][colours]paletteuse");
}

static int approximate(AVFrame *frame, const BurnishObserver *observer)
{
    Stage *stage = NULL;
    const int64_t pts = frame->pts;
    const AVRational time_base = frame->time_base;
    int status = host_stage_open(&stage, palette_graph, observer);
    frame->pts = 0;
    if (status >= 0)
        status = stage->send(stage, frame);
    av_frame_unref(frame);
    // The palette is made once the stream has ended, and a stage has room for the end only after
    // it has been asked for a result.
    if (status >= 0)
        status = stage->receive(stage, frame, true);
    if (status == AVERROR(EAGAIN) && (status = stage->send(stage, NULL)) >= 0)
        status = stage->receive(stage, frame, true);
    frame->pts = pts;
    frame->time_base = time_base;
    if (stage)
        stage->close(stage);
    return status;
}

// From FFmpeg 6 on, palettegen rounds even colours that would all fit.
int reduce_to_palette(AVFrame *frame, const BurnishObserver *observer)
{
    AVFrame *indexed = av_frame_alloc();
    if (!indexed)
        return report_no_memory(observer);
    int status = frame_copy_shape(indexed, frame, observer);
    indexed->format = AV_PIX_FMT_PAL8;
    if (status >= 0 && av_frame_get_buffer(indexed, 0) < 0)
        status = report_no_memory(observer);
    if (status >= 0 && index_exactly(indexed, frame)) {
        av_frame_unref(frame);
        av_frame_move_ref(frame, indexed);
    } else if (status >= 0) {
        status = approximate(frame, observer);
    }
    av_frame_free(&indexed);
    return status;
}
