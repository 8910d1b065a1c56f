#include "specks.h"

#include "noise/noise.h"

extern const char cells_cl[], speck_seeds_cl[], speck_shape_cl[], speck_looks_cl[],
    speck_evidence_cl[], speck_judge_cl[];

static const ProgramSource source = {"specks",
                                     {cells_cl, motion_field_cl, speck_seeds_cl, speck_shape_cl,
                                      speck_looks_cl, speck_evidence_cl, speck_judge_cl},
                                     NULL};

enum {
    LEVEL_RADIUS = 8, // the largest speck that one level of the pyramid is sure to find
    SPECK_LEVELS = 3,
    BAND_ROWS = 8, // a column of so many pixels has at most one seed
    SEED_MARGIN = 16,
    NEWS = 3,            // its place among the pyramid's frames
    ODDS_A_DOUBLING = 3, // of the strength
};

// What the kernels share while they search.
typedef struct Search {
    Pyramid pyramid; // the frame; then, if it has neighbours, those and what they lack
    int levels;
    cl_int3 starts; // of those levels, in bytes
    Plane seeds, count, noise;
    const View *view;
    const SpeckRules *rules;
} Search;

static const Kernel *specks_kernel(Pass *pass, const char *entry)
{
    return pass_kernel(pass, &source, NULL, entry, "-DDEPTH=8 -DMARGIN=%d -DBAND_ROWS=%d -DNEWS=%d",
                       SEED_MARGIN, BAND_ROWS, NEWS);
}

static void find_news(Pass *pass, const Search *search, const Motion *motion, int level)
{
    const Pyramid *pyramid = &search->pyramid;
    const Plane *plane = &pyramid->levels[level];
    pass_launch_cells(pass, specks_kernel(pass, "find_news"),
                      divide_up(plane->shape.width + 2 * SEED_MARGIN, MOTION_BLOCK),
                      divide_up(plane->shape.height + 2 * SEED_MARGIN, 4),
                      ARGS(ARG_PLANE(plane), ARG(pyramid->frame_bytes),
                           ARG_PLANE(&motion->levels[level]), ARG(motion->frame_bytes)));
}

static void find_seeds(Pass *pass, const Search *search, cl_int frames)
{
    const Pyramid *pyramid = &search->pyramid;
    cl_int3 bands = {{INT_MAX, INT_MAX, INT_MAX}};
    cl_int band_count = 0;
    for (int i = 0; i < search->levels; i++) {
        bands.s[i] = band_count;
        band_count += divide_up(pyramid->levels[i].shape.height, BAND_ROWS);
    }
    pass_launch_cells(
        pass, specks_kernel(pass, "find_seeds"), divide_up(pyramid->levels->shape.width, 4),
        band_count * frames,
        ARGS(ARG_PLANE(pyramid->levels), ARG(search->starts), ARG(pyramid->frame_bytes), ARG(bands),
             ARG(band_count), ARG(frames), ARG(search->rules->strength), ARG_PLANE(&search->noise),
             ARG(search->rules->sign), ARG_PLANE(&search->seeds), ARG_PLANE(&search->count)));
}

static void judge_seeds(Pass *pass, const Search *search, const Neighbours *neighbours,
                        const Specks *specks)
{
    const Pyramid *pyramid = &search->pyramid;
    cl_int3 field_starts = {{0}};
    for (int i = 0; i < search->levels; i++)
        field_starts.s[i] = specks->motion.levels[i].shape.offset;
    const cl_int has_neighbours = neighbours != NULL;
    const Plane *field = neighbours ? specks->motion.levels : &search->count;
    const Plane *found = neighbours ? &neighbours->found : &search->count;
    const View *view = search->view;
    const cl_int is_rgb = view->is_rgb;
    const cl_int is_gray = view->count < 3 || !view->planes[1].shape.height;
    const cl_int2 radii = {{search->rules->radius, search->rules->usual_radius}};
    const cl_float bias = ODDS_A_DOUBLING * log2f(search->rules->strength);
    const int items = pass_compute_units(pass) * (pass_is_wide(pass) ? 4 : 512);
    pass_launch(pass, specks_kernel(pass, "judge_seeds"), items, 1,
                ARGS(ARG_PLANE(&search->seeds), ARG_PLANE(&search->count),
                     ARG_PLANE(&search->noise), ARG_PLANE(pyramid->levels), ARG(search->starts),
                     ARG(pyramid->frame_bytes), ARG_PLANE(field), ARG(field_starts),
                     ARG(specks->motion.frame_bytes), ARG_PLANE(found), ARG(has_neighbours),
                     ARG_PLANE(view->planes), ARG_PLANE(&view->planes[is_gray ? 0 : 1]),
                     ARG_PLANE(&view->planes[is_gray ? 0 : 2]), ARG(view->chroma_shift),
                     ARG(view->planes->depth), ARG(is_rgb), ARG(is_gray), ARG(radii), ARG(bias),
                     ARG_PLANE(&specks->mask)));
}

Specks find_specks(Pass *pass, const View *view, const Neighbours *neighbours,
                   const SpeckRules *rules)
{
    const PlaneShape *shape = &view->planes[0].shape;
    Search search = {.levels = 1, .view = view, .rules = rules};
    while (search.levels < SPECK_LEVELS && LEVEL_RADIUS << (search.levels - 1) < rules->radius)
        search.levels++;
    Specks specks = {.mask = pass_scratch(pass, divide_up(shape->width, 32), shape->height, 32)};
    if (neighbours) {
        const View views[] = {*view, neighbours->views[0], neighbours->views[1]};
        search.pyramid = pyramid_make(pass, views, 3, 1, FFMAX(search.levels, motion_levels(view)));
        specks.motion = block_motion(pass, &search.pyramid);
    } else {
        search.pyramid = pyramid_make(pass, view, 1, 0, search.levels);
    }

    // Together the levels have less than twice the first's columns of BAND_ROWS.
    search.seeds = pass_scratch(pass, shape->width * (neighbours ? 2 : 1),
                                2 * divide_up(shape->height, BAND_ROWS) + SPECK_LEVELS, 32);
    search.noise = estimate_noise(pass, search.pyramid.levels, NULL, (cl_int2){{16, 235}});
    search.count = pass_scratch(pass, 1, 1, 32);
    pass_launch_cells(pass, specks_kernel(pass, "clear"), specks.mask.shape.pitch / 16,
                      shape->height, ARGS(ARG_PLANE(&specks.mask), ARG_PLANE(&search.count)));
    for (int i = 0; i < SPECK_LEVELS; i++)
        search.starts.s[i] = i < search.levels ? search.pyramid.levels[i].shape.offset : INT_MAX;
    for (int level = 0; neighbours && level < search.levels; level++)
        find_news(pass, &search, &specks.motion, level);
    find_seeds(pass, &search, neighbours ? 2 : 1);
    judge_seeds(pass, &search, neighbours, &specks);
    return specks;
}
