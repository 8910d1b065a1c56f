// A work-item takes a band of rows. It keeps the last few of the input and of the result as lines
// of numbers, each with a RUN of its edge value in front.

typedef VECTOR(number, RUN) numbers __attribute__((aligned(64)));
typedef numbers UNALIGNED unaligned_numbers;
typedef global number *Line;

#define REVERSED sfedcba9876543210
#define RUN_AT(line, x) (*(global unaligned_numbers *)((line) + (x)))

INLINE void load_line(Line line, Sweep sweep, int y)
{
    const global uchar *row = nearest_row(sweep.source, y);
    for (int x = 0; x < sweep.span; x += RUN) {
        const numbers values =
            TO(numbers, load_reals(row, plane_column(sweep, x, RUN), PIXEL_BYTES));
        RUN_AT(line, x) = sweep.is_mirrored ? values.REVERSED : values;
    }
    const number first = sweep_pixel(sweep, 0, y);
    RUN_AT(line, -RUN) = first;
    if (sweep.is_mirrored)
        RUN_AT(line, sweep.span - sweep.source.width - RUN) = first;
}

INLINE void store_run(Sweep sweep, int x, int y, numbers results)
{
    const reals values = TO(reals, sweep.is_mirrored ? results.REVERSED : results);
    global uchar *row = row_at(sweep.target, y);
    if (DIRECTIONS == 1)
        store_pixels(row, x, round_pixel(clamp_reals(values)));
    else
        *(global reals *)(row + 4 * plane_column(sweep, x, RUN)) = values;
}

// All of a result that does not come from its own row.
INLINE numbers from_above(const Line *inputs, const Line *results, const Weights *weights, int x)
{
    numbers sum = -0.0f;
    UNROLL
    for (int i = 0; i < B_ROWS; i++) {
        numbers part = -0.0f;
        UNROLL
        for (int j = 0; j < B_COLUMNS; j++)
            part += weights->b[i][j] * RUN_AT(inputs[i], x - j);
        sum += part;
    }
    UNROLL
    for (int i = A_COLUMNS; i < A_ROWS * A_COLUMNS; i++)
        sum -= weights->a[i / A_COLUMNS][i % A_COLUMNS] *
               RUN_AT(results[i / A_COLUMNS], x - i % A_COLUMNS);
    return sum;
}

// With floats, a whole run is solved at once from the row's own impulse response. That magnifies
// rounding errors somewhat, so what needs doubles goes pixel by pixel.
#define BY_RUNS (NUMBER_BYTES == 4)

typedef struct {
    numbers from_input[RUN];        // what each of a run's sums adds to the run
    numbers from_result[A_COLUMNS]; // and what the result so many pixels before the run does
} Responses;

INLINE void find_responses(Responses *responses, const Weights *weights)
{
    number impulse[2 * RUN] = {0};
    for (int x = RUN; x < 2 * RUN; x++) {
        impulse[x] = x == RUN;
        for (int j = 1; j < A_COLUMNS; j++)
            impulse[x] -= weights->a[0][j] * impulse[x - j];
    }
    for (int x = 0; x < RUN; x++)
        responses->from_input[x] = *(unaligned_numbers *)(impulse + RUN - x);
    for (int back = 1; back < A_COLUMNS; back++) {
        responses->from_result[back] = 0;
        for (int j = back; j < A_COLUMNS; j++)
            responses->from_result[back] -= weights->a[0][j] * responses->from_input[j - back];
    }
}

// Turns a line of sums into results.
INLINE void solve_line(Line line, int span, const Weights *weights, const Responses *responses)
{
#if A_COLUMNS > 1 && BY_RUNS
    numbers last = line[-1];
    for (int x = 0; x < span; x += RUN) {
        numbers sums[2] = {(numbers)-0.0f, (numbers)-0.0f};
        UNROLL
        for (int i = 0; i < RUN; i++)
            sums[i % 2] += line[x + i] * responses->from_input[i];
        sums[0] += sums[1];
        UNROLL
        for (int back = 1; back < A_COLUMNS; back++)
            sums[0] += last[RUN - back] * responses->from_result[back];
        RUN_AT(line, x) = last = sums[0];
    }
#elif A_COLUMNS > 1
    number last[A_COLUMNS];
    UNROLL
    for (int back = 0; back < A_COLUMNS; back++)
        last[back] = line[-1];
    _Pragma("unroll 4") for (int x = 0; x < span; x++)
    {
        number result = line[x];
        UNROLL
        for (int back = A_COLUMNS - 1; back > 0; back--) {
            last[back] = last[back - 1];
            result -= weights->a[0][back] * last[back];
        }
        line[x] = last[0] = result;
    }
#endif
}

// The oldest line becomes the first.
INLINE void rotate_lines(Line *lines, int count)
{
    const Line oldest = lines[count - 1];
    UNROLL
    for (int i = count - 1; i > 0; i--)
        lines[i] = lines[i - 1];
    lines[0] = oldest;
}

KERNEL(1, 1)
sweep(INPUTS(sources), OUTPUTS(targets), int count, Weights weights, SHARED(scratch), int band_rows,
      int warm_up)
{
    const Sweep sweep = SWEEP(BATCH_INDEX(count));
    const int top = BATCH_ROW(count) * band_rows, first = MOST(top - warm_up, 0);
    if (top >= sweep.source.height)
        return;
    const Line lines = (Line)row_at(PLANE(scratch), get_group_id(1)) + RUN;
    Line inputs[B_ROWS], results[A_ROWS];
    for (int i = 0; i < B_ROWS; i++)
        load_line(inputs[i] = lines + i * (sweep.span + RUN), sweep, first - 1 - i);
    for (int i = 0; i < A_ROWS; i++)
        results[i] = lines + (B_ROWS + i) * (sweep.span + RUN);

    // Above the first band is the top edge; above the others, nothing.
    const number corner = first == 0 ? weights.gain * sweep_pixel(sweep, 0, 0) : 0;
    Edge edge = start_edge(&weights, TOP_EDGE, corner);
    for (int x = -RUN; x < sweep.span; x++) {
        const number above = first == 0 && x >= 0
                                 ? advance_edge(&edge, edge_input(sweep, &weights, TOP_EDGE, x))
                                 : corner;
        UNROLL
        for (int i = 0; i < A_ROWS; i++)
            results[i][x] = above;
    }
    Responses responses;
    find_responses(&responses, &weights);

    edge = start_edge(&weights, LEFT_EDGE, corner);
    for (int y = first; y < LEAST(top + band_rows, sweep.source.height); y++) {
        rotate_lines(inputs, B_ROWS);
        rotate_lines(results, A_ROWS);
        load_line(inputs[0], sweep, y);
        RUN_AT(results[0], -RUN) = advance_edge(&edge, edge_input(sweep, &weights, LEFT_EDGE, y));
        for (int x = 0; x < sweep.span; x += RUN)
            RUN_AT(results[0], x) = from_above(inputs, results, &weights, x);
        solve_line(results[0], sweep.span, &weights, &responses);
        for (int x = 0; x < sweep.span && y >= top; x += RUN)
            store_run(sweep, x, y, RUN_AT(results[0], x));
    }
}
