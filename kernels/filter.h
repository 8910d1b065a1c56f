// What a filter is: one constant descriptor, named once in filter.c.
#ifndef BURNISH_FILTER_H
#define BURNISH_FILTER_H

#include "pass.h"

#include <libavformat/avio.h>
#include <libavutil/eval.h>
#include <libavutil/opt.h>

enum {
    MAX_REACH = 8,     // frames that a filter may see on each side
    COLOUR_PLANES = 7, // as a mask
};

// A filter with a string option of this name gets that file as its `table`.
#define TABLE_OPTION "csv"

typedef struct Table {
    AVIOContext *io;
    int columns; // under the last heading; 0 before the first
} Table;

// The first member of every filter's options. The chain fills it in.
typedef struct OptionsHeader {
    const AVClass *class;
    AVExpr *enable; // NULL for always
    Table *table;   // NULL unless the user has named one
} OptionsHeader;

// What one run of a filter works on.
typedef struct FilterFrames {
    const Picture *input;
    const Picture *output;
    int64_t number;  // of the frames that reached this filter before
    int64_t time_us; // or AV_NOPTS_VALUE
    // Nearest first. NULL beyond the ends of the clip, and across a change of size or layout.
    const Picture *past[MAX_REACH];
    const Picture *future[MAX_REACH];
    // What the run on the previous frame left with filter_carry(); NULL where `past[0]` would be.
    const Plane *carried;
    Picture *to_carry;
} FilterFrames;

// After how many frames a recursion has forgotten its start, to within a fraction of a level.
typedef struct Settling {
    int frames;
    const char *option; // each unit of which adds `per_unit` frames; may be NULL
    int per_unit;
} Settling;

// For a "smooth" option, which is the time constant of a mean.
#define SMOOTH_SETTLING                                                                            \
    {                                                                                              \
        .option = "smooth", .per_unit = 7                                                          \
    }

typedef struct Filter {
    const char *name;
    const char *summary;
    const char *example;
    const char *notes; // its limits, and where it differs from FFmpeg's filter of that name

    // In the order of their positional form. They describe a struct that starts with an
    // OptionsHeader, and whose values may change between any two frames. A row without help is
    // another name for the one before.
    const AVOption *options;
    size_t options_size;

    // Optional: checks the options as a whole, and derives what `run` needs. Called after any
    // change.
    int (*prepare)(void *options, const BurnishObserver *observer);

    int past, future;  // the frames it sees on each side
    Settling settling; // of what it carries from further back

    // NULL if the output has the input's format.
    enum AVPixelFormat (*output_format)(enum AVPixelFormat input);

    // Enqueues commands that write all of the output, and only read the inputs.
    void (*run)(Pass *pass, const void *options, FilterFrames *frames);
} Filter;

// One row of an option table: FILTER_OPTION(MyOptions, radius, "radius", INT, {.i64 = 1}, ...).
#define FILTER_OPTION(Struct, member, name, type, value, min, max, help)                           \
    {                                                                                              \
        name, help, offsetof(Struct, member), AV_OPT_TYPE_##type, value, min, max, 0, NULL         \
    }
// An option whose values, 0 to `last`, are named by the CHOICE rows of its `set`. They go last.
#define CHOICE_OPTION(Struct, member, name, set, last, help)                                       \
    {                                                                                              \
        name, help, offsetof(Struct, member), AV_OPT_TYPE_INT, {.i64 = 0}, 0, last, 0, set         \
    }
#define CHOICE(set, name, value)                                                                   \
    {                                                                                              \
        name, NULL, 0, AV_OPT_TYPE_CONST, {.i64 = (value)}, 0, 0, 0, set                           \
    }
#define PLANES_OPTION(Struct)                                                                      \
    FILTER_OPTION(Struct, planes, "planes", INT, {.i64 = 15}, 0, 15,                               \
                  "planes to filter, as a sum: 1 Y or G, 2 U or B, 4 V or R, 8 alpha")
#define COLOUR_PLANES_OPTION(Struct)                                                               \
    FILTER_OPTION(Struct, planes, "planes", INT, {.i64 = 7}, 0, 7,                                 \
                  "planes to filter, as a sum: 1 Y or G, 2 U or B, 4 V or R")

// The filters that a chain can name; NULL past the last.
const Filter *filter_at(int index);

// Two that the ring adds itself.
extern const Filter unpack_filter;  // NV12, P010, YUYV, packed RGB and the like, to planes
extern const Filter display_filter; // planes to AV_PIX_FMT_BGR0

// Calls `function` for each plane in the `planes` mask, or for each of its fields if the frame is
// interlaced, and copies the other planes.
typedef void PlaneFunction(Pass *pass, const void *options, const Plane *input,
                           const Plane *output);
void filter_each_plane(Pass *pass, const void *options, const FilterFrames *frames, int planes,
                       PlaneFunction *function);

// Calls `function` for the frame, as field 0, or for each field if it is interlaced. A GPU runs the
// two side by side, which pays for a long row of small launches; neither may read what the other
// writes.
typedef void FieldFunction(Pass *pass, const void *context, const FilterFrames *frames, int field);
void filter_each_field(Pass *pass, const void *context, const FilterFrames *frames,
                       FieldFunction *function);

// Copies alpha, and the colour planes that are not in the `planes` mask.
void filter_copy_others(Pass *pass, const FilterFrames *frames, int planes);

// The codes of black and white in luma, or in RGB.
cl_int2 frame_code_range(const AVFrame *frame);

// A plane for this run to write and the next to read: a recursion's state, or a reduction's result.
Plane filter_carry(Pass *pass, FilterFrames *frames, int width, int height, int depth);

#endif
