// Pixel formats as the device sees them, and where a frame's planes lie in its one buffer.
#ifndef BURNISH_LAYOUT_H
#define BURNISH_LAYOUT_H

#include <libavutil/frame.h>
#include <libavutil/pixdesc.h>
#include <stdbool.h>

enum {
    MAX_PLANES = 4,
    // Every row starts on a multiple of this, and kernels may read and write up to the next one.
    ROW_ALIGNMENT = 64,
};

typedef struct Layout {
    int planes;
    int pitch[MAX_PLANES];
    size_t offset[MAX_PLANES];
    size_t size;
} Layout;

// Pitches keep the ratio of the planes' widths, which decoders rely on.
Layout layout_for(enum AVPixelFormat format, int width, int height);

int plane_width(const AVFrame *frame, int plane);
int plane_height(const AVFrame *frame, int plane);

// The format that filters work in for `format`: one plane a component, 8 to 16 bits, in the host's
// byte order. It holds every value exactly, except those of floats.
enum AVPixelFormat format_planar(enum AVPixelFormat format);

// A palette counts as RGB.
bool format_is_rgb(enum AVPixelFormat format);

// Whether the device takes `format` as it is, unpacking it if need be.
bool format_is_uploadable(enum AVPixelFormat format);

// The format itself if it is uploadable; else what the host converts it to.
enum AVPixelFormat format_for_upload(enum AVPixelFormat format);

// The frame's matrix; where it has no tag, the one that players assume at its size.
enum AVColorSpace frame_matrix(const AVFrame *frame);
bool frame_is_full_range(const AVFrame *frame);

// Turns the yuvj formats into their yuv twins with a range tag. No pixel changes.
void frame_retag_range(AVFrame *frame);

// The yuvj twin of a format, or the format itself if it has none.
enum AVPixelFormat format_full_range_twin(enum AVPixelFormat format);

#endif
