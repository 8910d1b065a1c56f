// What the unit tests share: devices, seeded frames, and running a chain.
#ifndef BURNISH_TEST_SUPPORT_H
#define BURNISH_TEST_SUPPORT_H

#include "engine/engine.h"
#include "host_pool.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

// The build lists each test_NAME.c in suites.h.
#define SUITE(name) int run_##name##_tests(void);
#include "suites.h"
#undef SUITE

// Keeps the last message, and counts the spans of each kind.
typedef struct Record {
    char message[4096];
    atomic_int spans[BURNISH_WORK_COUNT];
} Record;

BurnishObserver recording(Record *record);

// Prints messages; for what should not fail.
extern const BurnishObserver loud;

// The default device as it is, and then with the paths that other devices take: on a CPU, a GPU's
// traversal and transfers; on NVIDIA, an older card's lanes and plain OpenCL. NULL past the last.
Device *test_device(int variant);
void close_test_devices(void);

#define FOR_EACH_DEVICE(device)                                                                    \
    for (Device * (device) = test_device(0); (device); (device) = next_test_device(device))
Device *next_test_device(const Device *device);

// Under a simulator, tests keep to small frames and few rounds.
bool is_simulated(void);
int rounds(int count);

// From a generator that each test seeds; both ends are included.
void seed_random(unsigned seed);
int random_between(int low, int high);
int random_planes(void); // mostly all
double random_normal(void);

typedef enum Pattern {
    PATTERN_NOISE,
    PATTERN_EXTREMES, // black and white pixels
    PATTERN_BLOCKS,   // black and white areas
    PATTERN_FLAT,
    PATTERN_COUNT,
} Pattern;

// Any format. Its rows have a random stride, negative ones too, and rubbish between them.
AVFrame *random_frame(enum AVPixelFormat format, int width, int height, Pattern pattern);

// Sizes that end on, just before and just after the kernels' tiles are the likeliest.
int random_side(int most);

// Of a random layout, size and pattern; one in four is interlaced.
AVFrame *random_planar_frame(int depth, int most_width, int most_height);

// Of a planar frame; beyond its edges the nearest.
int sample_at(const AVFrame *frame, int plane, int x, int y);
void set_sample(AVFrame *frame, int plane, int x, int y, int value);
int mirror(int at, int size); // for a line that goes on as its mirror image, once
int depth_of(const AVFrame *frame);

BurnishEngine *open_engine(Device *device, const char *chain, int queues);

// Sends all the frames, and drains. Returns the number of results.
int run_engine(BurnishEngine *engine, AVFrame *const inputs[], int count, AVFrame *results[],
               int capacity);
AVFrame *filter_frame(Device *device, const char *chain, AVFrame *input);

// Runs a filter of the test's own, on one queue.
void run_probe(Device *device, const Filter *probe, AVFrame *const inputs[], int count,
               AVFrame *results[]);

void free_frames(AVFrame *frames[], int count);
void assert_frames_equal(const AVFrame *a, const AVFrame *b);

// Fills `expected`, width by height, for a plane that is to be filtered as a picture of its own.
typedef struct PlaneView {
    const AVFrame *frame;
    int plane, first_row, row_step, width, height;
} PlaneView;
typedef void Reference(const PlaneView *view, const void *settings, double *expected);
int view_at(const PlaneView *view, int x, int y);

// Runs `chain` and compares each plane in the `planes` mask with the reference, field by field if
// the frame is interlaced. The other planes must be unchanged.
void check_filter(Device *device, const char *chain, AVFrame *input, int planes,
                  Reference *reference, const void *settings, double tolerance);

#endif
