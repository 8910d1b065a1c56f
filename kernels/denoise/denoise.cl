// Filters 8x8 blocks that start at every fourth pixel, in the DCT. Each coefficient is a Kalman
// recursion whose gain rises where the prediction misses. The output is that state, shrunk by the
// error left in it. Variances are in units of the noise's own, and `sum` is a coefficient's u + v.

#define SUMS 15
#define LOW_SUMS 4 // ten coefficients, where most real change shows
#define MOST_ACTIVITY 7.0f

constant float window[8] = {0.18f, 0.39f, 0.61f, 0.82f, 0.82f, 0.61f, 0.39f, 0.18f};

// What a block hands to the next frame, in 16 bits each.
typedef struct {
    reals error;    // the variance of its state
    reals activity; // by how much its low frequencies have lately missed, from -1 up
} Track;

INLINE Track unpack_track(naturals word)
{
    return (Track){low_half(word >> 16) * (1.0f / 65535), low_half(word) * (1.0f / 4096) - 1};
}

INLINE naturals pack_track(Track track)
{
    return to_sample(track.error * 65535, 65535) << 16 |
           to_sample((track.activity + 1) * 4096, 65535);
}

// The transforms of the frame's block, and of how it differs from the prediction.
INLINE void load_block(reals *own, reals *change, Plane pairs, int column, int row)
{
    EACH_OF_EIGHT (y) {
        naturals eight[8];
        const global uint *start =
            (const global uint *)row_at(pairs, 4 * row + 4 + y) + 4 * column + 4;
        load_four(eight, start);
        load_four(eight + 4, start + 4);
        UNROLL
        for (int x = 0; x < 8; x++) {
            own[8 * y + x] = low_half(eight[x]);
            change[8 * y + x] = own[8 * y + x] - low_half(eight[x] >> 16);
        }
        forward_eight(own + 8 * y, 1);
        forward_eight(change + 8 * y, 1);
    }
    EACH_OF_EIGHT (u) {
        forward_eight(own + u, 8);
        forward_eight(change + u, 8);
    }
}

// For each sum, the prediction's share in the new state, and that state's variance.
INLINE void weigh_prediction(reals *shares, reals *errors, Track *track, const reals *change,
                             const global Levels *levels)
{
    reals all = 0, low = 0;
    EACH_OF_EIGHT (u) {
        UNROLL
        for (int v = 0; v < 8; v++) {
            reals power = change[8 * v + u] * change[8 * v + u] * levels->scales[u + v];
            all += power * (1 / 64.0f);
            low += power * (u + v < LOW_SUMS ? 0.1f : 0);
        }
    }
    reals expected = 1 + track->error, none = 0;
    reals surprise = quotient(low, expected) - 1;
    track->activity +=
        (LEAST(surprise, none + MOST_ACTIVITY) - track->activity) * (0.25f * levels->is_new);
    reals everywhere =
        levels->drift + levels->is_new * track->error + 1.8f * MOST(all - 1.25f * expected, none);
    reals coarse = MOST(low - 2.6f * expected, none) +
                   1.8f * levels->is_new * MOST(track->activity - 0.1f, none);
    reals mean_error = 0;
    UNROLL
    for (int sum = 0; sum < SUMS; sum++) {
        reals share = shares[sum] = quotient(1, 1 + everywhere + coarse * (5.0f / (5 + sum * sum)));
        errors[sum] = (1 - share) * (1 - share) + share * share * track->error;
        mean_error += errors[sum] * (LEAST(sum + 1, SUMS - sum) / 64.0f);
    }
    track->error = mean_error;
}

// Turns `shown` from the powers of the state's coefficients into what is kept of them. One counts
// for more among strong neighbours, and in a busy block. Returns the block's weight.
INLINE reals shrink(reals *shown, const reals *state, const reals *errors)
{
    reals busy = 0, noise_kept = 3.6f, before[8], here[8];
    EACH_OF_EIGHT (u) {
        UNROLL
        for (int v = 0; v < 8; v++)
            busy += LEAST(shown[8 * v + u], 20 * errors[u + v]) * (u + v > 1 ? 0.03f : 0);
        before[u] = shown[8 * u + 1];
    }
    EACH_OF_EIGHT (u) {
        UNROLL
        for (int v = 0; v < 8; v++)
            here[v] = shown[8 * v + u];
        UNROLL
        for (int v = 0; v < 8; v++) {
            reals around = before[v] + (u < 7 ? shown[8 * v + u + 1] : before[v]) +
                           here[v ? v - 1 : 1] + here[v < 7 ? v + 1 : 6];
            reals error = errors[u + v];
            reals power = here[v] + 0.3f * LEAST(around, 87 * error) + busy + 1e-4f;
            reals ratio = quotient((11.3f + 0.48f * (u + v)) * error, power);
            reals share = u + v ? quotient(1, 1 + ratio * ratio * ratio) : 1;
            shown[8 * v + u] = state[8 * v + u] * share;
            noise_kept += share * share * error;
            before[v] = here[v];
        }
    }
    return quotient(1, noise_kept);
}

// Block (i, j) has its middle at pixel (4 i, 4 j), and cell (i, j) is the 4x4 pixels from there on.
// A work-group walks down `run` rows of cells.
KERNEL(WIDE ? 1 : STRIP, 1)
filter_blocks(INPUT(pairs), INPUT(old_tracks), INPUT(levels), OUTPUT(target), OUTPUT(state),
              OUTPUT(tracks), int run)
{
    local float exchange[STRIP];
    const Plane target = PLANE(target), tracks = PLANE(tracks);
    const global Levels *levels = (const global Levels *)PLANE(levels).start;
    const int lane = get_local_id(0), first = get_group_id(0) * (STRIP - 1) + lane;
    const int cells = LEAST(STRIP - 1 - lane, tracks.width - first);
    const int column = LEAST(first, tracks.width);
    const int top = get_global_id(1) * run, bottom = LEAST(top + run, tracks.height);
    reals shown_above[16], state_above[16], weights_above[4];
    for (int row = top; row <= bottom; row++) {
        reals shown[64], state[64], shares[SUMS], errors[SUMS];
        load_block(shown, state, PLANE(pairs), column, row);
        Track track = unpack_track(
            *(const global Words *)((const global uint *)row_at(PLANE(old_tracks), row + 2) +
                                    column + 2));
        weigh_prediction(shares, errors, &track, state, levels);
        naturals word = pack_track(track);
        if (row < bottom)
            store_words((global uint *)row_at(tracks, row) + first, &word, cells);
        EACH_OF_EIGHT (u) {
            UNROLL
            for (int v = 0; v < 8; v++) {
                reals value = state[8 * v + u] =
                    shown[8 * v + u] - shares[u + v] * state[8 * v + u];
                shown[8 * v + u] = value * value * (u + v ? levels->scales[u + v] : 0);
            }
        }
        reals weight = shrink(shown, state, errors), next_weight = from_right(weight, exchange);
        EACH_OF_EIGHT (u) {
            inverse_eight(shown + u, 8);
            inverse_eight(state + u, 8);
        }

        reals weights[4];
        UNROLL
        for (int x = 0; x < 4; x++)
            weights[x] = weight * window[x + 4] + next_weight * window[x];
        EACH_OF_EIGHT (y) {
            reals *a = shown + 8 * y, *b = state + 8 * y;
            inverse_eight(a, 1);
            inverse_eight(b, 1);
            naturals pixels[4], states[4];
            UNROLL
            for (int x = 0; x < 4; x++) {
                const int at = y % 4 * 4 + x;
                reals sum = window[y] * (weight * window[x + 4] * a[x + 4] +
                                         next_weight * window[x] * from_right(a[x], exchange));
                reals mean =
                    window[y] * (window[x + 4] * b[x + 4] + window[x] * from_right(b[x], exchange));
                if (y >= 4) {
                    shown_above[at] = sum, state_above[at] = mean;
                } else if (row > top) {
                    reals total = window[y] * weights[x] + window[y + 4] * weights_above[x];
                    pixels[x] = to_sample(
                        quotient(sum + shown_above[at], total * (1 << (16 - DEPTH))), PIXEL_MAX);
                    states[x] = to_sample(mean + state_above[at], 65535);
                }
            }
            const int line = 4 * row - 4 + y;
            if (y < 4 && row > top && line < target.height) {
                store_four(row_at(target, line) + 4 * first * PIXEL_BYTES, pixels, PIXEL_BYTES,
                           cells);
                store_four(row_at(PLANE(state), line) + 8 * first, states, 2, cells);
            }
        }
        UNROLL
        for (int x = 0; x < 4; x++)
            weights_above[x] = weights[x];
    }
}
