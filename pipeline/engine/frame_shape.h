// What a frame must be for the library to take it. `name` says whose it is, in a refusal.
#ifndef BURNISH_FRAME_SHAPE_H
#define BURNISH_FRAME_SHAPE_H

#include "host_pool.h"

#include <burnish.h>

int check_frame_size(const char *name, int width, int height, const BurnishObserver *observer);

// The size, and a format of the host's.
int check_frame_shape(const char *name, const AVFrame *frame, const BurnishObserver *observer);

// The shape, and that each plane is there with room for its rows.
int check_frame_planes(const char *name, const AVFrame *frame, const BurnishObserver *observer);

// Gives `target` all of `source` but its pixels.
int frame_copy_shape(AVFrame *target, const AVFrame *source, const BurnishObserver *observer);

// As av_frame_get_buffer(), which also stands in where the pool has no room for a palette.
int frame_get_from_pool(AVFrame *frame, HostPool *pool);

#endif
