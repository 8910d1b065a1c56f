#include "pyramid.h"

extern const char cells_cl[], pyramid_cl[];

static const ProgramSource source = {"pyramid", {cells_cl, pyramid_cl}, NULL};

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

// What a kernel goes over to fill a level of `frames` frames, with its margins.
static Plane with_margin_rows(const Plane *level, int frames)
{
    return plane_part(level, 0, 0, level->shape.width,
                      FFALIGN(level->shape.height + 2 * PYRAMID_MARGIN, 8) * frames);
}

Pyramid pyramid_make(Pass *pass, const View views[], int count, int spare, int levels)
{
    const Pyramid pyramid = lay_out(pass, views->planes[0].shape, count, spare, levels);
    for (int i = 0; i < count; i++) {
        const Plane *planes = views[i].planes;
        const cl_int is_rgb = views[i].is_rgb;
        Plane level = pyramid.levels[0];
        level.shape.offset += i * pyramid.frame_bytes;
        const Plane rows = with_margin_rows(&level, 1);

        pass_launch_pixels(pass, pyramid_kernel(pass, "make_gray", planes->depth), &rows,
                           ARGS(ARG_PLANE(&planes[0]), ARG_PLANE(&planes[is_rgb ? 1 : 0]),
                                ARG_PLANE(&planes[is_rgb ? 2 : 0]), ARG_PLANE(&level),
                                ARG(is_rgb)));
    }
    for (int i = 1; i < levels; i++) {
        const Plane *level = &pyramid.levels[i];
        const Plane rows = with_margin_rows(level, count);
        pass_launch_pixels(pass, pyramid_kernel(pass, "halve", 8), &rows,
                           ARGS(ARG_PLANE(level - 1), ARG_PLANE(level), ARG(pyramid.frame_bytes)));
    }
    return pyramid;
}
