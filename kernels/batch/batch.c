#include "batch.h"

// A batch takes no more planes beyond this size, which fills a device and bounds scratch memory.
static const int64_t MOST_PIXELS = 1 << 25;

static void add_plane(Batch *batch, const Plane *plane)
{
    batch->memory = plane->memory;
    batch->depth = plane->depth;
    batch->lumas += plane->index == 0;
    batch->shapes[batch->count++] = plane->shape;
}

static int64_t pixels_of(const PlaneShape *shapes, int count)
{
    int64_t pixels = 0;
    for (int i = 0; i < count; i++)
        pixels += (int64_t)shapes[i].width * shapes[i].height;
    return pixels;
}

void filter_each_batch(Pass *pass, const void *context, const FilterFrames *frames, int planes,
                       bool luma_apart, BatchFunction *function)
{
    const Block *mark = pass->scratch;
    const int fields = picture_fields(frames->input);
    const int colours = picture_view(frames->input, 0, 1).count;
    Batch input = {0};
    Batch output = {0};
    filter_copy_others(pass, frames, planes);
    for (int i = 0; i < colours; i++) {
        const Plane *source = &frames->input->planes[i];
        const Plane *target = &frames->output->planes[i];
        if (!(planes >> i & 1))
            continue;
        for (int field = 0; field < FFMIN(fields, source->shape.height); field++) {
            const Plane from = plane_field(source, field, fields);
            const Plane to = plane_field(target, field, fields);
            const int64_t pixels = pixels_of(input.shapes, input.count) + pixels_of(&from.shape, 1);
            if ((input.count && pixels > MOST_PIXELS) || (luma_apart && input.lumas && i > 0)) {
                function(pass, context, &input, &output);
                pass_drop_scratch(pass, mark);
                input = output = (Batch){.first = input.first + input.count};
            }
            add_plane(&input, &from);
            add_plane(&output, &to);
        }
    }
    if (input.count)
        function(pass, context, &input, &output);
}

cl_int2 batch_extent(const Batch *batch)
{
    cl_int2 extent = {{0, 0}};
    for (int i = 0; i < batch->count; i++) {
        extent.s[0] = FFMAX(extent.s[0], batch->shapes[i].width);
        extent.s[1] = FFMAX(extent.s[1], batch->shapes[i].height);
    }
    return extent;
}

void batch_place_scratch(Pass *pass, Batch *batch)
{
    // In whole cache lines of a GPU.
    const int line = 2 * ROW_ALIGNMENT;
    int64_t size = 0;
    for (int i = 0; i < batch->count; i++) {
        PlaneShape *shape = &batch->shapes[i];
        shape->offset = (cl_int)size;
        shape->pitch = FFALIGN(4 * shape->width, line);
        size += (int64_t)shape->pitch * shape->height;
    }
    if (size > INT_MAX)
        pass_check(pass, CL_INVALID_BUFFER_SIZE, "allocate device memory");
    batch->depth = 32;
    batch->memory = pass_scratch(pass, line, (int)(size / line), 8).memory;
}
