#include "pyramid.h"

extern const char cells_cl[], pyramid_cl[];

static const ProgramSource source = {"pyramid", {cells_cl, pyramid_cl}, NULL};

enum {
    GPU_SPAN = 16
};

static const Kernel *pyramid_kernel(Pass *pass, const char *entry, int depth)
{
    return pass_kernel(pass, &source, NULL, entry, "-DDEPTH=%d -DMARGIN=%d", depth, PYRAMID_MARGIN);
}

static Pyramid lay_out(Pass *pass, PlaneShape shape, int count, int spare, int levels)
{
    Pyramid pyramid = {.level_count = levels, .frame_count = count};
    int rows = 0;
    for (int i = 0; i < levels; i++)
        rows += AV_CEIL_RSHIFT(shape.height, i) + 2 * PYRAMID_MARGIN;
    const Plane all =
        pass_scratch(pass, shape.width + 2 * PYRAMID_MARGIN, rows * (count + spare), 8);
    pyramid.frame_bytes = rows * all.shape.pitch;
    for (int i = 0, top = PYRAMID_MARGIN; i < levels; i++) {
        const int height = AV_CEIL_RSHIFT(shape.height, i);
        pyramid.levels[i] =
            plane_part(&all, PYRAMID_MARGIN, top, AV_CEIL_RSHIFT(shape.width, i), height);
        top += height + 2 * PYRAMID_MARGIN;
    }
    return pyramid;
}

static void fill_level(Pass *pass, const Kernel *kernel, const Plane *level, int frames,
                       const KernelArgument *arguments)
{
    pass_launch_cells(pass, kernel, divide_up(level->shape.width + 2 * PYRAMID_MARGIN, GPU_SPAN),
                      (level->shape.height + 2 * PYRAMID_MARGIN) * frames, arguments);
}

Pyramid pyramid_make(Pass *pass, const View views[], int count, int spare, int levels)
{
    const Pyramid pyramid = lay_out(pass, views->planes[0].shape, count, spare, levels);
    for (int i = 0; i < count; i++) {
        const Plane *planes = views[i].planes;
        const cl_int is_rgb = views[i].is_rgb;
        Plane level = pyramid.levels[0];
        level.shape.offset += i * pyramid.frame_bytes;
        fill_level(pass, pyramid_kernel(pass, "make_gray", planes->depth), &level, 1,
                   ARGS(ARG_PLANE(&planes[0]), ARG_PLANE(&planes[is_rgb ? 1 : 0]),
                        ARG_PLANE(&planes[is_rgb ? 2 : 0]), ARG_PLANE(&level), ARG(is_rgb)));
    }
    for (const Plane *level = pyramid.levels + 1; level < pyramid.levels + levels; level++)
        fill_level(
            pass, pyramid_kernel(pass, "halve", 8), level, count,
            ARGS(ARG_PLANE(level - 1), ARG_PLANE(level), ARG(pyramid.frame_bytes), ARG(count)));
    return pyramid;
}
