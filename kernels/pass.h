// The commands for one frame, on one queue: what filters use to reach the device.
//
// The first failure is reported and stays in `status`, and every later call does nothing. So a
// filter checks no results.
#ifndef BURNISH_PASS_H
#define BURNISH_PASS_H

#include "picture.h"
#include "program.h"

// A kernel object holds its arguments, so each stream has its own.
typedef struct Kernel {
    struct Kernel *next;
    const ProgramSource *source;
    const char *entry;
    cl_kernel handle;
    size_t group[3];
    char options[];
} Kernel;

// What the passes of one stream share.
typedef struct PassContext {
    Device *device;
    const BurnishObserver *observer;
    Kernel *kernels;
    int64_t clock_offset_ns; // from the device's clock to the host's; 0 until it is known
} PassContext;

typedef struct Pass {
    PassContext *context;
    Queue *queue;
    int status;
    bool has_turn;
    const char *filter_name; // labels the commands that follow
    Block *scratch;
    Picture **held;
    int held_count;
    struct TimedCommand *timed;
    int timed_count;
    struct HostCopy *host_copies; // oldest first
} Pass;

typedef struct KernelArgument {
    size_t size;
    const void *value;
} KernelArgument;

// clang-format off
#define ARG(value) {sizeof(value), &(value)}
#define ARG_PLANE(plane) {sizeof(cl_mem), &(plane)->memory}, ARG((plane)->shape)
#define ARGS(...) (const KernelArgument[]){__VA_ARGS__, {0, NULL}}
// clang-format on

static inline int divide_up(int value, int step)
{
    return (value + step - 1) / step;
}

// Whether kernels take the CPU traversal.
static inline bool pass_is_wide(const Pass *pass)
{
    return pass->context->device->wide;
}

static inline int pass_compute_units(const Pass *pass)
{
    return (int)pass->context->device->info.compute_units;
}

// Builds the kernel on first use. `argument` goes to the source's generator. The options must
// define DEPTH, and the kernel must state its work-group size.
const Kernel *pass_kernel(Pass *pass, const ProgramSource *source, const void *argument,
                          const char *entry, const char *options, ...) av_printf_format(5, 6);

// Runs `columns` by `rows` work-items, rounded up to whole work-groups.
void pass_launch(Pass *pass, const Kernel *kernel, int columns, int rows,
                 const KernelArgument *arguments);

// Runs a PIXEL_KERNEL whose EACH_PIXEL goes over `plane`.
void pass_launch_pixels(Pass *pass, const Kernel *kernel, const Plane *plane,
                        const KernelArgument *arguments);

// Runs a CELL_KERNEL, of cells.cl, whose EACH_CELL has these sizes.
void pass_launch_cells(Pass *pass, const Kernel *kernel, int columns, int rows,
                       const KernelArgument *arguments);

void pass_copy_plane(Pass *pass, const Plane *source, const Plane *target);

// A plane of undefined content that lasts while the filter works on this plane, or this frame.
Plane pass_scratch(Pass *pass, int width, int height, int depth);

// Scratch counters of 32 bits that start at zero. Clearing them would cost a launch, so the kernels
// that count must instead zero all of `to_clear`, which becomes the next tally on this queue.
typedef struct Tally {
    Plane counts, to_clear;
} Tally;

Tally pass_tally(Pass *pass, int width, int height);

// A scratch plane with a copy of `data`, for tables that are too large for a kernel's arguments.
Plane pass_upload(Pass *pass, const void *data, int size);

// Calls `receive` with the plane's bytes once the pass has run, in the order of the frames. The
// context is copied.
typedef void Receiver(const void *context, const void *data);
void pass_read_back(Pass *pass, const Plane *plane, Receiver *receive, const void *context,
                    size_t context_size);

// The rest is for the ring, and for filter.c.

bool pass_check(Pass *pass, cl_int code, const char *action);
void pass_out_of_memory(Pass *pass);

// Returns the scratch planes taken since `pass->scratch` was `mark`.
void pass_drop_scratch(Pass *pass, const Block *mark);

// Both leave `*block` NULL on failure.
void pass_take_block(Pass *pass, size_t size, Block **block);
Plane pass_take_plane(Pass *pass, int width, int height, int depth, Block **block);

// Keeps the picture until the pass is retired.
void pass_hold(Pass *pass, Picture *picture);

// The writer publishes a picture; a reader on any queue then awaits it.
void pass_publish(Pass *pass, Picture *picture);
void pass_await(Pass *pass, Picture *picture);

// Makes the later commands of `follower` wait for the earlier ones of `leader`.
void pass_follow(Pass *pass, const Queue *follower, const Queue *leader);

// Where the next command should put its event, so that it is timed; NULL unless profiling.
cl_event *pass_timer(Pass *pass, BurnishWork work);

// Lets other threads launch, once this one has enqueued its frame.
void pass_end_turn(Pass *pass);

// Once the queue has run the commands: reports their times and lets go of what they used.
void pass_retire(Pass *pass);

void pass_context_uninit(PassContext *context);

#endif
