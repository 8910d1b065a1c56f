// Let g be the feedback's impulse response, and c its corner of so many rows and columns. Then
// a * c = 1 - r, where r lies just outside the corner, and g = c + g * r. With |.| for the sum of
// absolute values, |g| <= |c| / (1 - |r|), and all that c leaves out is at most |g| |r|.
#include "recursion.h"

#include <libavutil/common.h>
#include <libavutil/mem.h>
#include <math.h>

enum {
    ORDER = MAX_FEEDBACK_SIDE - 1,
    LINE = LONGEST_MEMORY + 2 * ORDER,
};

typedef struct Corner {
    int sides[2];                   // columns and rows
    double sums[2][LONGEST_MEMORY]; // of |c|, for each column and each row
    double spill[2];                // |r| to the right, and below
    double lines[MAX_FEEDBACK_SIDE][LINE];
} Corner;

static double *line_at(Corner *corner, int y)
{
    return corner->lines[(y + MAX_FEEDBACK_SIDE) % MAX_FEEDBACK_SIDE] + ORDER;
}

static void trace_row(const Coefficients *a, Corner *corner, int y)
{
    const int columns = corner->sides[0];
    double *line = line_at(corner, y);
    for (int x = 0; x < columns + ORDER; x++)
        line[x] = x == 0 && y == 0;
    for (int i = 1; i < a->rows; i++) {
        const double *above = line_at(corner, y - i);
        for (int j = 0; j < a->columns; j++)
            for (int x = 0; x < columns + ORDER; x++)
                line[x] -= a->at[i][j] * above[x - j];
    }
    for (int x = 0; x < columns + ORDER; x++) {
        double value = line[x];
        for (int j = a->columns - 1; j > 0; j--)
            value -= a->at[0][j] * line[x - j];
        const bool is_inside = x < columns && y < corner->sides[1];
        line[x] = is_inside && fabs(value) > 1e-100 ? value : 0; // denormals are slow
        if (is_inside) {
            corner->sums[0][x] += fabs(value);
            corner->sums[1][y] += fabs(value);
        } else {
            corner->spill[y >= corner->sides[1]] += fabs(value);
        }
    }
}

// Doubles the sides that spill too much. Returns whether any did.
static bool grow(Corner *corner)
{
    int sides[2];
    for (int i = 0; i < 2; i++)
        sides[i] = FFMIN(corner->sides[i] << (corner->spill[i] > 1e-9), LONGEST_MEMORY);
    if (sides[0] == corner->sides[0] && sides[1] == corner->sides[1])
        return false;
    *corner = (Corner){.sides = {sides[0], sides[1]}};
    return true;
}

int feedback_memory(const Coefficients *a, Memory *memory)
{
    Corner *corner = av_mallocz(sizeof *corner);
    if (!corner)
        return AVERROR(ENOMEM);
    corner->sides[0] = corner->sides[1] = 32;
    do {
        for (int y = 0; y < corner->sides[1] + ORDER; y++)
            trace_row(a, corner, y);
    } while (grow(corner));

    const double spill = corner->spill[0] + corner->spill[1];
    double inside = 0;
    for (int i = 0; i < LONGEST_MEMORY; i++)
        inside += corner->sums[0][i];
    memory->whole = spill < 1 ? inside / (1 - spill) : INFINITY;
    for (int axis = 0; axis < 2; axis++) {
        double beyond = memory->whole * spill;
        for (int i = LONGEST_MEMORY - 1; i >= 0; i--)
            memory->beyond[axis][i] = (float)(beyond += corner->sums[axis][i]);
    }
    av_free(corner);
    return 0;
}
