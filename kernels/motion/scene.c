#include "scene.h"

extern const char cells_cl[], cut_cl[], scene_cl[];

static const ProgramSource source = {"scene", {cells_cl, cut_cl, scene_cl}, NULL};

enum {
    THUMB_WIDTH = 64,
    THUMB_HEIGHT = 32,
    THUMB_REACH = 4, // how far a part of a thumbnail may move within a scene
};

static const Kernel *scene_kernel(Pass *pass, const char *entry, int depth)
{
    return pass_kernel(pass, &source, NULL, entry,
                       "-DDEPTH=%d -DWIDTH=%d -DHEIGHT=%d -DREACH=%d -DGROUP=%d", depth,
                       THUMB_WIDTH, THUMB_HEIGHT, THUMB_REACH, pass_is_wide(pass) ? 1 : 256);
}

void compare_frames(Pass *pass, const Plane *before, const Plane *after, const Plane *link)
{
    const int depth = before->depth;
    const int width = THUMB_WIDTH + 2 * THUMB_REACH;
    const int rows = 2 * (THUMB_HEIGHT + 2 * THUMB_REACH);
    const Plane thumbs = pass_scratch(pass, width, rows, 32);
    pass_launch_cells(pass, scene_kernel(pass, "make_thumbs", depth), width, rows,
                      ARGS(ARG_PLANE(before), ARG_PLANE(after), ARG_PLANE(&thumbs)));
    pass_launch(pass, scene_kernel(pass, "find_cut", depth), 1, 1,
                ARGS(ARG_PLANE(&thumbs), ARG_PLANE(link)));
    pass_launch_cells(pass, scene_kernel(pass, "find_largest_change", depth),
                      divide_up(before->shape.width, 16), divide_up(before->shape.height, 4),
                      ARGS(ARG_PLANE(before), ARG_PLANE(after), ARG_PLANE(link)));
}
