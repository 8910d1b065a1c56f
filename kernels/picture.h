// A frame on the device.
#ifndef BURNISH_PICTURE_H
#define BURNISH_PICTURE_H

#include "layout.h"
#include "queue.h"

// Kernels get this as an int4. Offset and pitch are in bytes.
typedef struct PlaneShape {
    cl_int offset, pitch, width, height;
} PlaneShape;

typedef struct Plane {
    cl_mem memory;
    PlaneShape shape;
    int depth;     // bits a sample
    int index;     // in its picture
    bool is_field; // every other row of an interlaced plane
} Plane;

// Samples from `x` and `y` on. Only with an `x` of 0 do its rows stay aligned.
Plane plane_part(const Plane *plane, int x, int y, int width, int height);

// Counted, but by one thread only.
typedef struct Picture {
    int references;
    AVFrame *frame; // format, size, time and colour; also the host's pixels, where there are any
    int plane_count;
    Plane planes[MAX_PLANES];
    Block *block;     // NULL if kernels work in the frame's own buffer
    cl_event written; // set once other queues may read it
} Picture;

// Takes over `frame`, on failure too. The picture has no planes until it is placed.
Picture *picture_wrap(AVFrame *frame);
void picture_place(Picture *picture, cl_mem memory, const Layout *layout);

// The colour planes of a picture, or of one of its fields, where a plane may have no rows.
typedef struct View {
    Plane planes[3];
    int count;
    bool is_rgb;
    cl_int2 chroma_shift;
} View;

// 2 if it is interlaced, else 1.
int picture_fields(const Picture *picture);
Plane plane_field(const Plane *plane, int field, int fields);
View picture_view(const Picture *picture, int field, int fields);

Picture *picture_retain(Picture *picture);
void picture_release(Picture **picture);

#endif
