#include "search.h"

extern const char group_cl[], median_patch_cl[], median_search_cl[];

static const ProgramSource source = {"median", {group_cl, median_patch_cl, median_search_cl}, NULL};

enum {
    LEVELS = 256,
    STRIP = 512, // columns for a work-item on a CPU
    STRIDE = 32, // sorted pixels looked at in one step
    BATCH_MEMORY = 128 << 20,
};

// As in median_patch.cl.
typedef struct Search {
    cl_int radius_x, radius_y, rank;
    cl_int band, bands;
    cl_int side, first, bucket;
} Search;

static int sorting_group(const Pass *pass)
{
    return pass_is_wide(pass) ? 1 : 256;
}

// A CPU's caches hold histograms of 1,024 levels; a GPU's local memory does not.
static bool needs_sorting(const Pass *pass, int depth)
{
    return depth > (pass_is_wide(pass) ? 10 : 8);
}

// Whether a counter for each code fits 16 KB.
static bool has_local_counters(const Pass *pass, int depth)
{
    return !pass_is_wide(pass) && depth <= 12;
}

static const Kernel *kernel_for(Pass *pass, const char *entry, const Search *search, int depth)
{
    const int width = 2 * search->radius_x + 1;
    const int tiers = pass_is_wide(pass) ? 0 : 1 + (width > 4) + (width > 32);
    return pass_kernel(pass, &source, NULL, entry,
                       "-DDEPTH=%d -DGROUP=%d -DSTRIP=%d -DSTRIDE=%d -DTIERS=%d -DSORTED=%d "
                       "-DHAS_LOCAL_COUNTERS=%d",
                       depth, sorting_group(pass), STRIP, STRIDE, tiers, needs_sorting(pass, depth),
                       has_local_counters(pass, depth));
}

static void search_patches(Pass *pass, Search search, int patches, const Plane *input,
                           const Plane *output, const Plane *levels, const Plane *places)
{
    const bool wide = pass_is_wide(pass);
    const int width = FFMIN(search.side, input->shape.width);
    const int height = FFMIN(search.side, input->shape.height);
    const int strips = divide_up(width, wide ? STRIP : 32);
    // Enough bands to fill the device; but each begins by counting a whole window.
    const int wanted = pass_compute_units(pass) * (wide ? 4 : 20) / (strips * patches);
    search.band = FFMAX(divide_up(height, FFMAX(wanted, 1)), search.radius_y);
    search.bands = divide_up(height, search.band);
    pass_launch(pass, kernel_for(pass, "search_levels", &search, input->depth),
                wide ? strips : width, patches * search.bands,
                ARGS(ARG_PLANE(input), ARG_PLANE(output), ARG_PLANE(levels), ARG_PLANE(places),
                     ARG(search)));
}

// Larger patches waste less on their halo and their counters; smaller ones have shorter buckets.
static int patch_side(const Pass *pass, int radius, int depth)
{
    if (radius > 48)
        return 256;
    if (has_local_counters(pass, depth))
        return FFMIN(FFALIGN(40 + 3 * radius, 32), 128);
    return pass_is_wide(pass) ? 128 : 192;
}

static void search_deep(Pass *pass, Search search, const Plane *input, const Plane *output)
{
    search.side = patch_side(pass, FFMAX(search.radius_x, search.radius_y), input->depth);
    const int width = search.side + 2 * search.radius_x;
    const int height = search.side + 2 * search.radius_y;
    search.bucket = FFALIGN(divide_up(width * height, LEVELS), STRIDE);
    const int patches =
        divide_up(input->shape.width, search.side) * divide_up(input->shape.height, search.side);
    const int patch_bytes = 5 * LEVELS * search.bucket + (4 << input->depth);
    const int most = pass_is_wide(pass) ? 8 * pass_compute_units(pass) : INT_MAX;
    const int batch =
        divide_up(patches, divide_up(patches, FFMIN(most, BATCH_MEMORY / patch_bytes)));

    const Plane levels = pass_scratch(pass, width, height * batch, 8);
    const Plane places = pass_scratch(pass, LEVELS * search.bucket, batch, 32);
    const Plane counters = pass_scratch(pass, 1 << input->depth, batch, 32);
    for (search.first = 0; search.first < patches; search.first += batch) {
        const int count = FFMIN(batch, patches - search.first);
        pass_launch(pass, kernel_for(pass, "sort_patches", &search, input->depth),
                    sorting_group(pass), count,
                    ARGS(ARG_PLANE(input), ARG_PLANE(&levels), ARG_PLANE(&places),
                         ARG_PLANE(&counters), ARG(search)));
        search_patches(pass, search, count, input, output, &levels, &places);
    }
}

void search_rank(Pass *pass, int radius_x, int radius_y, int rank, const Plane *input,
                 const Plane *output)
{
    const Search search = {
        .radius_x = radius_x, .radius_y = radius_y, .rank = rank, .side = INT_MAX};
    if (needs_sorting(pass, input->depth))
        search_deep(pass, search, input, output);
    else
        search_patches(pass, search, 1, input, output, input, input);
}
