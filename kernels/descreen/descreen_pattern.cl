// From the peaks to what is taken out: their sines, the streak, and the notches for their skirts.

// Where a pattern drove a pixel to black or white, taking it out gives only a bound, and would
// leave its imprint. Such a pixel goes by the nearest sound one above it, or else below.
INLINE void mend_clipped(reals *values, const reals *pixels)
{
    reals sound = -PIXEL_MAX;
    UNROLL
    for (int y = EACH_ROWS - 1; y >= 0; y--)
        sound = pixels[y] > 0 && pixels[y] < PIXEL_MAX ? values[y] : sound;
    UNROLL
    for (int y = 0; y < EACH_ROWS; y++) {
        sound = pixels[y] > 0 && pixels[y] < PIXEL_MAX ? values[y] : sound;
        const reals guess = sound == -PIXEL_MAX ? pixels[y] : clamp_reals(sound);
        values[y] = pixels[y] == 0           ? LEAST(values[y], guess)
                    : pixels[y] == PIXEL_MAX ? MOST(values[y], guess)
                                             : values[y];
    }
}

// Writes the target, or `rest` if the notches are still to come.
CELL_KERNEL
subtract_sines(INPUT(source), INPUT(peaks), INPUT(amplitudes), INPUT(waves), INPUT(counts),
               OUTPUT(rest), OUTPUT(target), Tiling tiling)
{
    const Plane source = PLANE(source);
    const int count = peak_count(PLANE(counts));
    const float streak_share = ((global Counts *)PLANE(counts).start)->streak_share;
    EACH_CELL (column, band, DIVIDE_UP(source.width, REALS), DIVIDE_UP(source.height, EACH_ROWS)) {
        const int x = column * REALS, top = band * EACH_ROWS;
        const Between down = between_tiles(tiling.y, top + EACH_ROWS / 2);
        const Between across = between_tiles(tiling.x, x + REALS / 2);
        reals pixels[EACH_ROWS], values[EACH_ROWS];
        UNROLL
        for (int y = 0; y < EACH_ROWS; y++)
            values[y] = pixels[y] = load_reals(nearest_row(source, top + y), x, PIXEL_BYTES);
        for (int i = 0; i < count; i++) {
            const Peak peak = ((global Peak *)PLANE(peaks).start)[i];
            if (peak.sine_share == 0)
                continue;
            const float2 amplitude =
                peak.sine_share * amplitude_at(PLANE(amplitudes), i, tiling, across, down);
            const float2 step = phasor(peak.y);
            Complex wave =
                turned(phasors(TO(naturals, x + LANE_NUMBERS) * peak.x + top * peak.y), amplitude);
            UNROLL
            for (int y = 0; y < EACH_ROWS; y++, wave = turned(wave, step))
                values[y] -= wave.re;
        }
        UNROLL
        for (int y = 0; y < EACH_ROWS && streak_share > 0; y++)
            values[y] -=
                streak_share *
                wave_at(((global Wave *)PLANE(waves).start)[LEAST(top + y, source.height - 1)], x);
        if (count || streak_share > 0)
            mend_clipped(values, pixels);
        UNROLL
        for (int y = 0; y < EACH_ROWS; y++) {
            if (top + y >= source.height)
                break;
            if (has_notches(PLANE(counts)))
                ((global reals *)row_at(PLANE(rest), top + y))[column] = values[y] - MID_GRAY;
            else
                store_reals(row_at(PLANE(target), top + y), x, values[y]);
        }
    }
}

// 1 up to `from`, falling smoothly to 0 at `to`.
INLINE reals fall(reals value, float from, float to)
{
    reals rest = (to - value) * (1 / (to - from));
    rest = CLAMP(rest, (reals)0, (reals)1);
    return rest * rest * rest * (4 - 3 * rest);
}

INLINE reals squared_turns(naturals x, uint y)
{
    const reals across = TO(reals, as_wholes(x)) / TURN;
    const float down = as_int(y) / TURN;
    return across * across + down * down;
}

// How much of each frequency to take out: all within a peak's radius, and none beyond twice that.
CELL_KERNEL draw_notches(INPUT(peaks), INPUT(counts), OUTPUT(notches), Tiling tiling)
{
    if (!has_notches(PLANE(counts)))
        return;
    const Plane notches = PLANE(notches);
    const global Peak *peaks = (global Peak *)PLANE(peaks).start;
    const int count = peak_count(PLANE(counts));
    // A screen's harmonics are many and hard to find, but it carries no picture finer than itself.
    const float ruling = ((global Counts *)PLANE(counts).start)->ruling;
    const float finest = ruling > 0 ? ruling * ruling : 2;
    EACH_CELL (column, row, notches.width / REALS, notches.height) {
        const uint y = (uint)row << (32 - tiling.y.bits);
        const naturals x = TO(naturals, column * REALS + LANE_NUMBERS) << (32 - tiling.x.bits);
        reals kept = fall(squared_turns(x, y), 0.3f * finest, 1.1f * finest);
        for (int i = 0; i < count; i++) {
            const Peak peak = peaks[i];
            const float core = peak.radius * peak.radius;
            UNROLL
            for (int sign = -1; sign <= 1; sign += 2)
                if (fabs(as_int(y + sign * peak.y) / TURN) < 2 * peak.radius)
                    kept *= 1 - fall(squared_turns(x + sign * peak.x, y + sign * peak.y), core,
                                     4 * core);
        }
        ((global reals *)row_at(notches, row))[column] = 1 - kept;
    }
}
