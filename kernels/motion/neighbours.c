#include "neighbours.h"

#include "scene.h"

extern const char cells_cl[], neighbours_cl[];

static const ProgramSource source = {"neighbours", {cells_cl, neighbours_cl}, NULL};

enum {
    LINKS = 2 * NEIGHBOUR_REACH,
    LINK_BITS = 64,
};

// NULL beyond the clip's ends.
static const Picture *picture_at(const FilterFrames *frames, int distance)
{
    return distance == 0  ? frames->input
           : distance > 0 ? frames->future[distance - 1]
                          : frames->past[-distance - 1];
}

static const Kernel *neighbours_kernel(Pass *pass, const char *entry)
{
    return pass_kernel(pass, &source, NULL, entry, "-DDEPTH=8 -DREACH=%d", NEIGHBOUR_REACH);
}

Plane link_frames(Pass *pass, FilterFrames *frames)
{
    const int fields = picture_fields(frames->input);
    const Plane links = filter_carry(pass, frames, LINKS, fields, LINK_BITS);
    const bool continues = frames->carried && frames->carried->shape.height == fields;
    if (continues)
        pass_launch_cells(pass, neighbours_kernel(pass, "shift_links"), LINKS - 1, fields,
                          ARGS(ARG_PLANE(frames->carried), ARG_PLANE(&links)));
    for (int i = continues ? LINKS - 1 : 0; i < LINKS; i++) {
        const Picture *before = picture_at(frames, i - NEIGHBOUR_REACH);
        const Picture *after = picture_at(frames, i - NEIGHBOUR_REACH + 1);
        for (int field = 0; before && after && field < fields; field++) {
            const View views[2] = {picture_view(before, field, fields),
                                   picture_view(after, field, fields)};
            const Plane link = plane_part(&links, i, field, 1, 1);
            compare_frames(pass, views[0].planes, views[1].planes, &link);
        }
    }
    return links;
}

// Copies one plane of both chosen frames.
static void gather(Pass *pass, const View candidates[], int plane, Neighbours *neighbours)
{
    const Plane *own = &candidates[NEIGHBOUR_REACH].planes[plane];
    const int width = own->shape.width;
    const int height = own->shape.height;
    if (!height)
        return;
    const Plane both = pass_scratch(pass, width, 2 * height, own->depth);
    KernelArgument arguments[2 * (LINKS + 3) + 1] = {ARG_PLANE(&neighbours->found),
                                                     ARG_PLANE(&both)};
    for (int i = 0; i <= LINKS; i++)
        memcpy(&arguments[4 + 2 * i], ARGS(ARG_PLANE(&candidates[i].planes[plane])),
               2 * sizeof *arguments);
    pass_launch_cells(pass, neighbours_kernel(pass, "gather"), both.shape.pitch / 16, 2 * height,
                      arguments);
    for (int i = 0; i < 2; i++)
        neighbours->views[i].planes[plane] = plane_part(&both, 0, i * height, width, height);
}

Neighbours find_neighbours(Pass *pass, const FilterFrames *frames, const Plane *links, int field)
{
    View candidates[LINKS + 1];
    cl_int2 reach = {{0, 0}};
    for (int i = -NEIGHBOUR_REACH; i <= NEIGHBOUR_REACH; i++) {
        const Picture *picture = picture_at(frames, i);
        reach.s[i > 0] += picture && i;
        candidates[i + NEIGHBOUR_REACH] =
            picture_view(picture ? picture : frames->input, field, links->shape.height);
    }
    const View *own = &candidates[NEIGHBOUR_REACH];
    Neighbours neighbours = {{*own, *own}, pass_scratch(pass, 3, 1, 32)};
    const Plane row = plane_part(links, 0, field, LINKS, 1);
    pass_launch(pass, neighbours_kernel(pass, "choose"), 1, 1,
                ARGS(ARG_PLANE(&row), ARG(reach), ARG_PLANE(&neighbours.found)));
    for (int i = 0; i < own->count; i++)
        gather(pass, candidates, i, &neighbours);
    return neighbours;
}
