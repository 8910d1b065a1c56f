// Measures the step in brightness from each frame to the next, and finds the gain that puts the
// current frame on the smoothed course of those steps.
// knobs: size; the mean's power, or MEDIAN; the frames from the current one to the surveyed one;
// whether that one is new.

#define MEDIAN -2
#define AHEAD 8
#define LINKS 544      // that are remembered: enough for the largest size
#define BLACK 0.02f    // a frame below this has no level to measure
#define MOST_STEP 0.7f // a factor of two is no flicker
#define SAME 0.0015f   // a smaller step is a repeat, compressed perhaps
#define MOST_REPEATS 3 // as from 16 to 60 frames a second
#define SUPERWHITE 1.03f
#define ROUNDS 5
#define DOUBT 1.5f
#define OUTLIER 3.5f // mean deviations from the median

// How a frame follows the one before it. Memory has the newest first, and then the last result.
typedef struct {
    float step, chroma_step; // logarithms of gains
    float doubt;             // how far its cells disagree on that, or CUT
    uchar repeats;           // of one frame, up to this one
    uchar is_superwhite;     // so it is not clipped at white
} __attribute__((aligned(16))) Link;

#define CUT -1.0f

INLINE float chroma_of(float4 mean)
{
    return fabs(mean.x - mean.w) + fabs(mean.z - mean.w);
}

// Each round trusts the cells that agreed with the last, so moving things drop out.
INLINE Link measure_link(const global Survey *survey, const global float4 *earlier, Change change,
                         float ceiling, local float4 *scratch)
{
    float2 lumas[SHARE];
    float usable[SHARE], weights[SHARE];
    EACH_OWN (i) {
        lumas[i] = (float2)(earlier[OWN_CELL(i)].w, survey->cells[OWN_CELL(i)].mean.w);
        const bool is_clipped = MOST(lumas[i].x, lumas[i].y) > 0.97f * ceiling;
        usable[i] = in_picture(survey, OWN_CELL(i)) * (is_clipped ? 0.001f : 1) *
                    ramp(lumas[i].x + lumas[i].y, BLACK, 4 * BLACK);
    }
    float gain = MOST(change.now.w, BLACK) / MOST(change.before.w, BLACK), per_tolerance = 0;
    float4 sums = 0;
    for (int round = 0; round < ROUNDS; round++) {
        sums = 1e-9f;
        EACH_OWN (i) {
            const float miss = fabs(lumas[i].y - gain * lumas[i].x);
            weights[i] = usable[i] / (1 + miss * per_tolerance * miss * per_tolerance);
            sums += (float4)(lumas[i], miss, 1) * weights[i];
        }
        sums = sum_all(sums, scratch);
        gain = MOST(sums.y, 1e-9f) / MOST(sums.x, 1e-9f);
        per_tolerance = 1 / (0.4f * sums.z / sums.w + 0.001f);
    }
    // Motion makes neighbours miss to the same side. Grain does not, and averages out.
    float4 more = 1e-9f;
    EACH_OWN (i) {
        const int cell = OWN_CELL(i), neighbour = cell ^ 1;
        const float2 chromas =
            (float2)(chroma_of(earlier[cell]), chroma_of(survey->cells[cell].mean));
        const bool is_above = lumas[i].y > gain * lumas[i].x;
        const bool agrees =
            is_above == (survey->cells[neighbour].mean.w > gain * earlier[neighbour].w);
        more += (float4)((chromas + 1e-4f) * weights[i], agrees * usable[i], usable[i]);
    }
    more = sum_all(more, scratch);
    const float motion = 0.15f + 0.85f * ramp(more.z / more.w, 0.53f, 0.63f);
    Link link = {native_log(gain), native_log(more.y / more.x),
                 motion * sums.z / MOST(sums.y, 1e-9f)};
    if (change.is_cut || fabs(link.step) > MOST_STEP || LEAST(sums.x, sums.y) < BLACK * sums.w)
        link.doubt = CUT;
    return link;
}

// The different frames around the current one, oldest first.
typedef struct {
    float2 frames[LINKS]; // the logarithm of its level, and the sum of the doubts up to it
    uchar showings[LINKS];
    int count, current;
    float bound;        // of the correction
    float unrest;       // the mean change from one step to the next
    float chroma_share; // of luma's flicker that is in chroma too
} Course;

// The least that the level travels over any AHEAD known links around the current frame.
INLINE float least_travel(const local Link *links, int current)
{
    float least = 1;
    for (int first = MOST(current - AHEAD, 0); first <= current; first++) {
        float sum = 0;
        for (int i = first; i < first + AHEAD; i++)
            sum += links[i].doubt == CUT ? 1 : fabs(links[i].step);
        least = LEAST(least, sum);
    }
    return least;
}

// Flicker goes both up and down, and changes its step. A fade or a light turned on does not, and
// so gets no correction. Nor does light that holds steady for a while.
INLINE void trace_course(local Course *course, const local Link *links, int current, int size)
{
    int newest = current, oldest = current, count = 1;
    for (; newest > 0 && links[newest - 1].doubt != CUT && count <= 2 * size; newest--)
        count += !links[newest - 1].repeats;
    const int wanted = count + MOST(2 * size, 4 * size - AHEAD);
    for (; oldest < LINKS - 1 && links[oldest].doubt != CUT && count < wanted; oldest++)
        count += !links[oldest].repeats;

    float2 frame = 0, products = 0;
    float lowest = 0, highest = 0, rise = 0, fall = 0, unrest = 0, last_step = 0;
    course->frames[0] = frame;
    course->showings[0] = 1;
    course->current = 0;
    count = 1;
    for (int i = oldest - 1; i >= newest; i--) {
        const Link link = links[i];
        frame += (float2)(link.step, link.doubt);
        if (!link.repeats) {
            lowest = LEAST(lowest, frame.x);
            highest = MOST(highest, frame.x);
            rise = MOST(rise, frame.x - lowest);
            fall = MOST(fall, highest - frame.x);
            // The bend of the levels themselves, which in a fade is none.
            const float bend =
                link.step - last_step + (link.step * link.step + last_step * last_step) / 2;
            unrest += count > 1 ? fabs(bend) : 0;
            products += (float2)(link.chroma_step, link.step) * link.step;
            last_step = link.step;
            course->frames[count++] = frame;
        }
        course->showings[count - 1] = link.repeats + 1;
        if (i == current)
            course->current = count - 1;
    }
    course->count = count;
    course->unrest = unrest / MOST(count - 2, 1);
    const float travel = least_travel(links, current);
    const float unsteadiness = LEAST(course->unrest, 0.5f * travel);
    course->bound = LEAST(LEAST(rise, fall), unsteadiness * MOST(size * size / 5.0f, 5.0f));
    course->chroma_share = ramp(products.x / (products.y + 1e-12f), 0.1f, 0.9f);
}

// Its time and its level beside the current frame's, and a weight. That is low where doubt, or a
// fade at this pace, parts the two by more than flicker does.
INLINE float3 point_at(const local Course *course, int index, float pace)
{
    const float2 change = course->frames[index] - course->frames[course->current];
    const float time = index - course->current, unit = 1 / (course->unrest + 1e-6f);
    const float doubt = DOUBT * change.y * unit, fade = pace * time * unit;
    return (float3)(time, native_exp(CLAMP(change.x, -4.0f, 4.0f)),
                    1 / (1 + doubt * doubt + fade * fade * fade * fade));
}

#define EACH_POINT(i, course) for (int i = get_local_id(0); i < (course)->count; i += GROUP)

// Of a line through the levels, as far as it stands out from their scatter. Without it a window
// that is longer on one side would lag behind a fade.
INLINE float find_slope(const local Course *course, float pace, local float4 *scratch)
{
    float4 sums = 0, squares = 0;
    EACH_POINT (i, course) {
        const float3 point = point_at(course, i, pace);
        const float time = point.x, level = point.y - 1;
        sums.xyz += (float3)(time, level, 1) * point.z;
        squares.xyz += (float3)(time * time, time * level, level * level) * point.z;
    }
    sums = sum_all(sums, scratch);
    squares = sum_all(squares, scratch);
    squares.xyz -= sums.xxy * sums.xyy / sums.z;
    const float slope = squares.y / (MOST(squares.x, 0.0f) + 1e-6f);
    const float explained = slope * squares.y;
    const float scatter = MOST(squares.z - explained, 0.0f) / MOST(sums.z - 2, 0.5f);
    const float share = 6 * scatter / explained;
    return explained > 6 * scatter ? slope * (1 - share * share) : 0;
}

// The logarithm of its level without the fade, and its weight. Steady frames pass for repeats, and
// must still count for their time.
INLINE float2 vote_at(const local Course *course, int index, float pace, float slope)
{
    const float3 point = point_at(course, index, pace);
    const float level = point.y - slope * point.x;
    return (float2)(native_log(CLAMP(level, 0.25f, 4.0f)), point.z * course->showings[index]);
}

// Halves a range that holds the weighted median.
INLINE float median_level(const local Course *course, float pace, float slope,
                          local float4 *scratch)
{
    float middle = 0;
    for (float step = 0.5f; step > 1e-5f; step /= 4) {
        float4 votes = 0;
        EACH_POINT (i, course) {
            const float2 vote = vote_at(course, i, pace, slope);
            const float4 probes = middle + (float4)(-step, 0, step, 0);
            votes += vote.x > probes ? (float4)vote.y : (float4)-vote.y;
        }
        votes = sum_all(votes, scratch);
        middle += step * ((votes.x > 0) + (votes.y > 0) + (votes.z > 0) - 1.5f);
    }
    return middle;
}

// As a logarithm. Each round draws outliers nearer to the median, or else one flash would brighten
// all the steady frames around it.
INLINE float mean_level(const local Course *course, float pace, float slope, float median,
                        float power, local float4 *scratch)
{
    float4 sums = 0;
    float reach = 4;
    for (int round = 0; round < ROUNDS; round++) {
        sums = 0;
        EACH_POINT (i, course) {
            const float2 vote = vote_at(course, i, pace, slope);
            const float level = CLAMP(vote.x, median - reach, median + reach),
                        exponent = level * power;
            sums += (float4)(native_exp(CLAMP(exponent, -80.0f, 80.0f)), level, 1,
                             fabs(level - median)) *
                    vote.y;
        }
        sums = sum_all(sums, scratch);
        reach = OUTLIER * sums.w / sums.z;
    }
    return power != 0 ? native_log(sums.x / sums.z) / power : sums.y / sums.z;
}

JUDGE_KERNEL
{
    local Thumbs thumbs;
    local float4 scratch[GROUP_SCRATCH];
    local Link links[LINKS];
    local Course course;
    local int peak;
    const global Survey *survey = SURVEY;
    const global Memory *before = MEMORY(before);
    global Memory *memory = MEMORY(memory);
    const int current = knobs.z, is_new = knobs.w;
    const Link unknown = {0, 0, CUT};
    for (int i = get_local_id(0) + is_new; i < LINKS; i += GROUP)
        links[i] = remembers ? ((const global Link *)before->own)[i - is_new] : unknown;

    float top = 0;
    EACH_OWN (i)
        top = MOST(top, luma_of(survey->cells[OWN_CELL(i)].top.xyz));
    const bool is_superwhite = most_in_group(top, &peak) > SUPERWHITE;
    const Change change = compare_with_memory(survey, before, remembers, memory, &thumbs, scratch);
    Link link = unknown;
    if (remembers)
        link =
            measure_link(survey, before->means, change, is_superwhite ? 239.0f / 219 : 1, scratch);
    if (get_local_id(0) == 0) {
        if (link.doubt != CUT && fabs(link.step) < SAME)
            link.repeats = (links[1].repeats + 1) % (MOST_REPEATS + 1);
        link.is_superwhite = is_superwhite;
        if (is_new)
            links[0] = link;
        trace_course(&course, links, current, knobs.x);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < LINKS; i += GROUP)
        ((global Link *)memory->own)[i] = links[i];

    const float pace = find_slope(&course, 0, scratch), slope = find_slope(&course, pace, scratch);
    const float median = median_level(&course, pace, slope, scratch);
    const float level =
        knobs.y == MEDIAN ? median : mean_level(&course, pace, slope, median, knobs.y, scratch);
    if (get_local_id(0) == 0) {
        const float correction = CLAMP(level, -course.bound, course.bound);
        const float4 result =
            (float4)(native_exp(correction), native_exp(correction * course.chroma_share),
                     links[current].is_superwhite, 0);
        // A repeated frame stays a repeat, for the filters that follow.
        memory->own[LINKS] = *(global float4 *)row_at(PLANE(table), get_global_id(1)) =
            links[current].repeats ? before->own[LINKS] : result;
    }
}
