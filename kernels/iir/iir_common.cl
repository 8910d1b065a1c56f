// What iir's traversals share. A sweep sees its plane mirrored so that it runs right and down.
//
// Edge pixels go on for ever, so every row above the frame equals the first, in the result too.
// That row is thus a recursion in one dimension, with the coefficients summed down their columns;
// and likewise the first column.

#if NUMBER_BYTES == 8
#ifndef cl_khr_fp64
#error "these coefficients need double precision, which this device lacks; try --device cpu"
#endif
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double number;
#else
typedef float number;
#endif

typedef struct {
    number b[B_ROWS][B_COLUMNS], a[A_ROWS][A_COLUMNS];
    number gain; // for a flat picture
} Weights;

enum {
    TOP_EDGE,
    LEFT_EDGE
};

typedef struct {
    Plane source, target; // a negative pitch turns them upside down
    bool is_mirrored;
    int span; // the width in whole RUNs, which is what is mirrored
} Sweep;

INLINE Plane upside_down(Plane plane)
{
    return (Plane){row_at(plane, plane.height - 1), -plane.pitch, plane.width, plane.height};
}

INLINE Sweep make_sweep(Plane source, Plane target, int direction)
{
    target.start = row_at(target, direction * source.height);
    target.height = source.height;
    return (Sweep){direction & 2 ? upside_down(source) : source,
                   direction & 2 ? upside_down(target) : target, direction & 1,
                   (source.width + RUN - 1) / RUN * RUN};
}

#define SWEEP(index)                                                                               \
    make_sweep(PLANE_OF(sources, (index) / DIRECTIONS), PLANE_OF(targets, (index) / DIRECTIONS),   \
               (index) % DIRECTIONS)

// Where `count` pixels that start at the sweep's `x` start in the plane.
INLINE int plane_column(Sweep sweep, int x, int count)
{
    return sweep.is_mirrored ? sweep.span - count - x : x;
}

INLINE number sweep_pixel(Sweep sweep, int x, int y)
{
    const int column = CLAMP(plane_column(sweep, x, 1), 0, sweep.source.width - 1);
    return ((const global pixel *)nearest_row(sweep.source, y))[column];
}

// The input's part of the result at a position along an edge.
INLINE number edge_input(Sweep sweep, const Weights *weights, int edge, int position)
{
    number sum = 0;
    UNROLL
    for (int back = 0; back < (edge == TOP_EDGE ? B_COLUMNS : B_ROWS); back++) {
        number weight = 0;
        UNROLL
        for (int i = 0; i < (edge == TOP_EDGE ? B_ROWS : B_COLUMNS); i++)
            weight += edge == TOP_EDGE ? weights->b[i][back] : weights->b[back][i];
        sum += weight * (edge == TOP_EDGE ? sweep_pixel(sweep, position - back, 0)
                                          : sweep_pixel(sweep, 0, position - back));
    }
    return sum;
}

#define EDGE_ORDER (MOST(A_ROWS, A_COLUMNS) - 1)

typedef struct {
    number scale, feedback[EDGE_ORDER + 1], results[EDGE_ORDER + 1]; // the newest first
} Edge;

INLINE Edge start_edge(const Weights *weights, int edge, number earlier_results)
{
    Edge state = {0};
    UNROLL
    for (int i = 0; i < A_ROWS * A_COLUMNS; i++)
        state.feedback[edge == TOP_EDGE ? i % A_COLUMNS : i / A_COLUMNS] +=
            weights->a[i / A_COLUMNS][i % A_COLUMNS];
    state.scale = 1 / state.feedback[0];
    UNROLL
    for (int i = 0; i <= EDGE_ORDER; i++) {
        state.feedback[i] *= state.scale;
        state.results[i] = earlier_results;
    }
    return state;
}

INLINE number advance_edge(Edge *state, number input)
{
    number result = input * state->scale;
    UNROLL
    for (int back = EDGE_ORDER; back > 0; back--) {
        state->results[back] = state->results[back - 1];
        result -= state->feedback[back] * state->results[back];
    }
    return state->results[0] = result;
}
