#include "motion.h"

extern const char cells_cl[], motion_cl[];

static const ProgramSource source = {"motion", {cells_cl, motion_field_cl, motion_cl}, NULL};

enum {
    SMALLEST_SIDE = 64, // of the last level, where a few steps cross a good part of the frame
    MOST_LEVELS = 6,    // which reach about 400 pixels
    MOST_MATCHED_PIXELS = 1 << 22, // a larger level has too little detail to improve on the next
};

int motion_levels(const View *view)
{
    const PlaneShape *shape = &view->planes[0].shape;
    int levels = 1;
    while (FFMAX(shape->width, shape->height) >> (levels - 1) > SMALLEST_SIDE &&
           levels < MOST_LEVELS)
        levels++;
    return levels;
}

static Motion lay_out(Pass *pass, const Pyramid *pyramid, int others)
{
    Motion motion = {0};
    int rows = 0;
    for (int i = 0; i < pyramid->level_count; i++)
        rows += divide_up(pyramid->levels[i].shape.height, MOTION_BLOCK);
    const Plane all = pass_scratch(pass, divide_up(pyramid->levels[0].shape.width, MOTION_BLOCK),
                                   rows * others, 32);
    motion.frame_bytes = rows * all.shape.pitch;
    for (int i = 0, top = 0; i < pyramid->level_count; i++) {
        const PlaneShape *shape = &pyramid->levels[i].shape;
        motion.levels[i] = plane_part(&all, 0, top, divide_up(shape->width, MOTION_BLOCK),
                                      divide_up(shape->height, MOTION_BLOCK));
        top += motion.levels[i].shape.height;
    }
    return motion;
}

static bool is_too_large(const Plane *level)
{
    return (int64_t)level->shape.width * level->shape.height > MOST_MATCHED_PIXELS;
}

static Motion search(Pass *pass, const Pyramid *pyramid, cl_int is_guided)
{
    const cl_int others = is_guided ? 1 : pyramid->frame_count - 1;
    const Motion motion = lay_out(pass, pyramid, others);
    const Kernel *kernel = pass_kernel(pass, &source, NULL, "match_blocks", "-DDEPTH=8");
    for (int i = pyramid->level_count - 1; i >= 0; i--) {
        const Plane *field = &motion.levels[i];
        const cl_int has_parent = i + 1 < pyramid->level_count;
        const cl_int is_finest = i == 0 || is_too_large(&pyramid->levels[i - 1]);
        const cl_int only_inherits = is_too_large(&pyramid->levels[i]);
        pass_launch_cells(pass, kernel, field->shape.width, field->shape.height * others,
                          ARGS(ARG_PLANE(&pyramid->levels[i]), ARG(pyramid->frame_bytes),
                               ARG_PLANE(field + has_parent), ARG_PLANE(field),
                               ARG(motion.frame_bytes), ARG(others), ARG(has_parent),
                               ARG(is_finest), ARG(only_inherits), ARG(is_guided)));
    }
    return motion;
}

Motion block_motion(Pass *pass, const Pyramid *pyramid)
{
    return search(pass, pyramid, false);
}

Plane guided_motion(Pass *pass, const Pyramid *pyramid)
{
    return search(pass, pyramid, true).levels[0];
}
