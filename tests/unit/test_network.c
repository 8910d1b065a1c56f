// By the 0-1 principle, a network of minima and maxima that selects a rank among zeros and ones
// selects it among any values. 64 inputs run at once, one in each bit.
#include "support.h"

#include "median/network.h"

#include <libavutil/mem.h>

typedef struct Trial {
    NetworkShape shape;
    Network network;
    uint64_t *values;
    uint64_t pixels[48][48];
} Trial;

static uint64_t evaluate(Trial *trial, int output)
{
    uint64_t *values = trial->values;
    for (int i = 0; i < trial->network.node_count; i++) {
        const NetworkNode node = trial->network.nodes[i];
        if (node.needed && node.kind == NODE_INPUT)
            values[i] = trial->pixels[node.b][node.a];
        else if (node.needed)
            values[i] = node.kind == NODE_MIN ? values[node.a] & values[node.b]
                                              : values[node.a] | values[node.b];
    }
    return values[trial->network.outputs[output]];
}

static uint64_t *window_pixel(Trial *trial, int output, int index)
{
    const int columns = 2 * trial->shape.radius_x + 1;
    return &trial->pixels[output / trial->shape.tile_width + index / columns]
                         [output % trial->shape.tile_width + index % columns];
}

static int window_size(const NetworkShape *shape)
{
    return (2 * shape->radius_x + 1) * (2 * shape->radius_y + 1);
}

// The network is monotonic, so the inputs that matter have `rank` zeros, which must give one, or
// one zero more, which must give zero. Pixels outside the window pull the other way.
static void check_lanes(Trial *trial, int output, const uint64_t *window, uint64_t lanes, bool one)
{
    memset(trial->pixels, one ? 0 : 0xff, sizeof trial->pixels);
    for (int i = 0; i < window_size(&trial->shape); i++)
        *window_pixel(trial, output, i) = window[i];
    assert_int_equal(evaluate(trial, output) & lanes, one ? lanes : 0);
}

static void check_every_input(Trial *trial, int output, bool one)
{
    const int size = window_size(&trial->shape);
    uint64_t window[32] = {0};
    int lane = 0;
    for (uint32_t ones = 0; ones < 1U << size; ones++) {
        if (size - av_popcount(ones) != trial->shape.rank + !one)
            continue;
        for (int i = 0; i < size; i++)
            window[i] = window[i] << 1 | (ones >> i & 1);
        if (++lane % 64 == 0)
            check_lanes(trial, output, window, UINT64_MAX, one);
    }
    check_lanes(trial, output, window, lane >= 64 ? UINT64_MAX : (1ULL << lane) - 1, one);
}

static void check_random_inputs(Trial *trial, int output, bool one)
{
    const int size = window_size(&trial->shape);
    uint64_t window[MAX_NETWORK_WINDOW] = {0};
    for (int lane = 0; lane < 64; lane++)
        for (int i = 0, zeros = trial->shape.rank + !one; i < size; i++) {
            const bool is_zero = random_between(1, size - i) <= zeros;
            window[i] = window[i] << 1 | !is_zero;
            zeros -= is_zero;
        }
    check_lanes(trial, output, window, UINT64_MAX, one);
}

static void check_shape(NetworkShape shape, void (*check)(Trial *, int, bool))
{
    Trial trial = {.shape = shape};
    assert_int_equal(network_build(&trial.network, &shape), 0);
    trial.values = test_calloc((size_t)trial.network.node_count, sizeof *trial.values);
    for (int output = 0; output < shape.tile_width * shape.tile_height; output++) {
        check(&trial, output, false);
        check(&trial, output, true);
    }
    test_free(trial.values);
    av_free(trial.network.nodes);
}

static void small_networks_are_proved(void **state)
{
    (void)state;
    for (int width = 1; width <= 4; width *= 4) {
        for (int height = 2; height <= 8; height *= 2) {
            for (int rank = 0; rank < 9; rank++)
                check_shape((NetworkShape){1, 1, rank, width, height}, check_every_input);
            check_shape((NetworkShape){2, 1, 7, width, height}, check_every_input);
            check_shape((NetworkShape){1, 2, 7, width, height}, check_every_input);
        }
    }
    check_shape((NetworkShape){2, 2, 12, 2, 2}, check_every_input);
}

static void any_network_selects_its_rank(void **state)
{
    (void)state;
    seed_random(1);
    for (int round = 0; round < 200; round++) {
        NetworkShape shape = {random_between(1, 7), random_between(1, 7), 0,
                              1 << random_between(0, 2), 1 << random_between(0, 3)};
        shape.rank =
            round % 2 ? window_size(&shape) / 2 : random_between(0, window_size(&shape) - 1);
        check_shape(shape, check_random_inputs);
    }
}

int run_network_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_networks_are_proved),
        cmocka_unit_test(any_network_selects_its_rank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
