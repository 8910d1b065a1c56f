// The tile is halved again and again. Each part inherits the sorted pixels that all its windows
// contain, merges in the strip that it gains, and drops those that can no longer have the rank.
#include "network.h"

#include <libavutil/common.h>
#include <libavutil/error.h>
#include <libavutil/mem.h>
#include <string.h>

typedef struct Area {
    int from[2], to[2]; // x and y; `to` is exclusive
} Area;

// Nodes in ascending order of value: `count` entries of Builder.entries, `step` apart.
typedef struct Run {
    int start, step, count;
} Run;

typedef struct SortedArea {
    Area area;
    Run run;
} SortedArea;

typedef struct Builder {
    const NetworkShape *shape;
    Network *network;
    int *entries;
    int entry_count;
    SortedArea *sorted;
    int sorted_count;
    bool out_of_memory;
} Builder;

static void append(Builder *builder, void *array, int *count, const void *item, size_t size)
{
    if (!builder->out_of_memory && !av_dynarray2_add(array, count, size, item))
        builder->out_of_memory = true;
}

static int add_node(Builder *builder, NetworkNode node)
{
    append(builder, &builder->network->nodes, &builder->network->node_count, &node, sizeof node);
    return builder->network->node_count - 1;
}

static int lesser(Builder *builder, int a, int b)
{
    return add_node(builder, (NetworkNode){NODE_MIN, a, b, false});
}

static int greater(Builder *builder, int a, int b)
{
    return add_node(builder, (NetworkNode){NODE_MAX, a, b, false});
}

static int at(const Builder *builder, Run run, int index)
{
    return builder->out_of_memory || !builder->entries
               ? 0
               : builder->entries[run.start + index * run.step];
}

static Run begin_run(const Builder *builder, int count)
{
    return (Run){builder->entry_count, 1, count};
}

static void extend_run(Builder *builder, int node)
{
    append(builder, &builder->entries, &builder->entry_count, &node, sizeof node);
}

static Run every_other(Run run, int first)
{
    return (Run){run.start + first * run.step, 2 * run.step, (run.count + 1 - first) / 2};
}

// Batcher's odd-even merge.
static Run merge(Builder *builder, Run a, Run b)
{
    if (!a.count || !b.count)
        return a.count ? a : b;
    const bool single = a.count == 1 && b.count == 1;
    const Run even = single ? a : merge(builder, every_other(a, 0), every_other(b, 0));
    const Run odd = single ? b : merge(builder, every_other(a, 1), every_other(b, 1));
    const Run merged = begin_run(builder, a.count + b.count);
    const int lead = !single;
    if (lead)
        extend_run(builder, at(builder, even, 0));
    for (int i = 0; i < odd.count || i + lead < even.count; i++) {
        if (i < odd.count && i + lead < even.count) {
            const int x = at(builder, odd, i);
            const int y = at(builder, even, i + lead);
            extend_run(builder, lesser(builder, x, y));
            extend_run(builder, greater(builder, x, y));
        } else {
            extend_run(builder, i < odd.count ? at(builder, odd, i) : at(builder, even, i + lead));
        }
    }
    return merged;
}

// One rank of two runs: the least, over all ways to take rank + 1 values from their low ends, of
// the greatest value taken.
static int select_rank(Builder *builder, Run a, Run b, int rank)
{
    int best = -1;
    for (int from_a = FFMAX(0, rank + 1 - b.count); from_a <= FFMIN(a.count, rank + 1); from_a++) {
        const int from_b = rank + 1 - from_a;
        int top = from_a ? at(builder, a, from_a - 1) : at(builder, b, from_b - 1);
        if (from_a && from_b)
            top = greater(builder, top, at(builder, b, from_b - 1));
        best = best < 0 ? top : lesser(builder, best, top);
    }
    return best;
}

static int extent(Area area, int axis)
{
    return FFMAX(0, area.to[axis] - area.from[axis]);
}

static int size_of(Area area)
{
    return extent(area, 0) * extent(area, 1);
}

static Area part_of(Area area, int axis, int cut, bool second)
{
    *(second ? &area.from[axis] : &area.to[axis]) = cut;
    return area;
}

static const Run *find_sorted(const Builder *builder, Area area)
{
    for (int i = builder->sorted_count - 1; i >= 0; i--)
        if (!memcmp(&builder->sorted[i].area, &area, sizeof area))
            return &builder->sorted[i].run;
    return NULL;
}

// Where to cut an area in two: beside a large part that is sorted already, or else on a grid that
// neighbouring areas will cut on too.
static int choose_cut(const Builder *builder, Area area, int axis)
{
    const int length = extent(area, axis);
    for (int known = length - 1; known > 1 && 2 * known >= length; known--) {
        if (find_sorted(builder, part_of(area, axis, area.from[axis] + known, false)))
            return area.from[axis] + known;
        if (find_sorted(builder, part_of(area, axis, area.to[axis] - known, true)))
            return area.to[axis] - known;
    }
    const int middle = area.from[axis] + length / 2;
    return length % 2 && middle % 2 == 0 ? middle + 1 : middle;
}

static Run sort_area(Builder *builder, Area area)
{
    if (!size_of(area))
        return (Run){0};
    const Run *known = find_sorted(builder, area);
    if (known)
        return *known;
    SortedArea result = {area, begin_run(builder, 1)};
    if (size_of(area) == 1) {
        extend_run(builder,
                   add_node(builder, (NetworkNode){NODE_INPUT, area.from[0], area.from[1], false}));
    } else {
        // Whole lines along the longer side are what other areas can use again.
        int axis = extent(area, 0) > extent(area, 1);
        if (extent(area, axis) == 1)
            axis = !axis;
        const int cut = choose_cut(builder, area, axis);
        const Run first = sort_area(builder, part_of(area, axis, cut, false));
        result.run = merge(builder, first, sort_area(builder, part_of(area, axis, cut, true)));
    }
    append(builder, &builder->sorted, &builder->sorted_count, &result, sizeof result);
    return result.run;
}

// The pixels that are in the window of every pixel of `tile`.
static Area shared_by(const NetworkShape *shape, Area tile)
{
    return (Area){{tile.to[0] - 1, tile.to[1] - 1},
                  {tile.from[0] + 2 * shape->radius_x + 1, tile.from[1] + 2 * shape->radius_y + 1}};
}

// The result is at `rank` among `candidates`, `gained` and the window's pixels not seen so far.
static void select_tile(Builder *builder, Area tile, Run candidates, Area gained, int rank)
{
    const NetworkShape *shape = builder->shape;
    const Run strip = sort_area(builder, gained);
    if (size_of(tile) == 1) {
        builder->network->outputs[tile.from[1] * shape->tile_width + tile.from[0]] =
            select_rank(builder, candidates, strip, rank);
        return;
    }
    const Area shared = shared_by(shape, tile);
    const int unseen = (2 * shape->radius_x + 1) * (2 * shape->radius_y + 1) - size_of(shared);
    const int too_low = FFMAX(0, rank - unseen);
    Run kept = merge(builder, candidates, strip);
    kept.count = FFMIN(kept.count, rank + 1) - too_low;
    kept.start += too_low * kept.step;

    const int axis = extent(tile, 1) > extent(tile, 0);
    for (int second = 0; second < 2; second++) {
        const Area half = part_of(tile, axis, tile.from[axis] + extent(tile, axis) / 2, second);
        Area more = shared_by(shape, half);
        if (size_of(shared))
            more = part_of(more, axis, second ? shared.to[axis] : shared.from[axis], second);
        select_tile(builder, half, kept, more, rank - too_low);
    }
}

static void mark_needed(Network *network, int outputs)
{
    for (int i = 0; i < outputs; i++)
        network->nodes[network->outputs[i]].needed = true;
    for (int i = network->node_count - 1; i >= 0; i--) {
        const NetworkNode node = network->nodes[i];
        if (node.needed && node.kind != NODE_INPUT)
            network->nodes[node.a].needed = network->nodes[node.b].needed = true;
    }
}

int network_build(Network *network, const NetworkShape *shape)
{
    *network = (Network){0};
    Builder builder = {.shape = shape, .network = network};
    const Area tile = {{0, 0}, {shape->tile_width, shape->tile_height}};
    select_tile(&builder, tile, (Run){0}, shared_by(shape, tile), shape->rank);
    av_free(builder.entries);
    av_free(builder.sorted);
    if (builder.out_of_memory || !network->nodes) {
        av_freep(&network->nodes);
        return AVERROR(ENOMEM);
    }
    mark_needed(network, size_of(tile));
    return 0;
}

int network_write_macro(AVBPrint *code, const void *shape)
{
    const NetworkShape *tile = shape;
    Network network;
    const int status = network_build(&network, tile);
    if (status < 0)
        return status;
    // Not const: clang follows such values back through their initialisers, in exponential time.
    av_bprintf(code, "#define SELECT_TILE");
    for (int i = 0; i < network.node_count; i++) {
        const NetworkNode node = network.nodes[i];
        if (node.needed && node.kind == NODE_INPUT)
            av_bprintf(code, " \\\nlanes v%d = IN(%d, %d);", i, node.a, node.b);
        else if (node.needed)
            av_bprintf(code, " \\\nlanes v%d = lanes_%s(v%d, v%d);", i,
                       node.kind == NODE_MIN ? "min" : "max", node.a, node.b);
    }
    for (int i = 0; i < tile->tile_width * tile->tile_height; i++)
        av_bprintf(code, " \\\nOUT(%d, %d) = v%d;", i % tile->tile_width, i / tile->tile_width,
                   network.outputs[i]);
    av_bprintf(code, "\n");
    av_free(network.nodes);
    return 0;
}
