#include "filter.h"
#include "histogram/histogram.h"

#include <inttypes.h>

extern const char showhist_cl[];

static const ProgramSource source = {"showhist", {showhist_cl}, NULL};

enum {
    BARS = 256,
    PANEL_STEP = 4
}; // panels begin and end on whole chroma samples

typedef struct ShowOptions {
    OptionsHeader header;
    int planes, draws;
    char *csv;
} ShowOptions;

typedef struct Shown {
    Table *table;
    int64_t number, time_us;
    int planes[MAX_PLANES]; // of each row of counts
    int count, bins;
} Shown;

static void write_rows(const void *context, const void *data)
{
    const Shown *shown = context;
    AVIOContext *io = shown->table->io;
    if (shown->table->columns != shown->bins) {
        shown->table->columns = shown->bins;
        avio_printf(io, "frame,time,plane");
        for (int bin = 0; bin < shown->bins; bin++)
            avio_printf(io, ",%d", bin);
        avio_w8(io, '\n');
    }
    const cl_uint *counts = data;
    for (int row = 0; row < shown->count; row++) {
        avio_printf(io, "%" PRId64 ",", shown->number);
        // Whole numbers, because "%f" would follow the caller's locale.
        if (shown->time_us != AV_NOPTS_VALUE)
            avio_printf(io, "%s%" PRId64 ".%06" PRId64, shown->time_us < 0 ? "-" : "",
                        FFABS(shown->time_us) / AV_TIME_BASE, FFABS(shown->time_us) % AV_TIME_BASE);
        avio_printf(io, ",%d", shown->planes[row]);
        for (int bin = 0; bin < shown->bins; bin++)
            avio_printf(io, ",%u", *counts++);
        avio_w8(io, '\n');
    }
}

static const Kernel *kernel_for(Pass *pass, const char *entry, int depth)
{
    return pass_kernel(pass, &source, NULL, entry, "-DDEPTH=%d -DBINS=%d -DGROUP=%d", depth,
                       histogram_bins(depth), pass_is_wide(pass) ? 1 : BARS);
}

// The part of a plane under a panel. Its rows are not aligned, which a PIXEL_KERNEL can bear.
static Plane under_panel(const Picture *picture, int index, int panel)
{
    const AVFrame *frame = picture->frame;
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const int shift_x = index ? format->log2_chroma_w : 0;
    const int shift_y = index ? format->log2_chroma_h : 0;
    const int step = frame->width / MAX_PLANES / PANEL_STEP * PANEL_STEP;
    const int gap = step / 16 / PANEL_STEP * PANEL_STEP;
    const int top = frame->height * 4 / 5 / PANEL_STEP * PANEL_STEP >> shift_y;
    Plane part = picture->planes[index];
    part.shape.offset +=
        top * part.shape.pitch + (panel * step >> shift_x) * divide_up(part.depth, 8);
    part.shape.width = (step - gap) >> shift_x;
    part.shape.height -= top;
    return part;
}

static void draw_panels(Pass *pass, const FilterFrames *frames, const Plane *counts)
{
    const AVFrame *frame = frames->input->frame;
    const int depth = frames->input->planes[0].depth;
    const int panels = counts->shape.height;
    const int columns = under_panel(frames->input, 0, 0).shape.width;
    if (!columns)
        return;
    const Plane bars = pass_scratch(pass, columns, panels, 32);
    pass_launch(pass, kernel_for(pass, "measure_bars", depth), 1, panels,
                ARGS(ARG_PLANE(counts), ARG_PLANE(&bars)));
    const cl_int2 range = frame_code_range(frame);
    for (int i = 0; i < FFMIN(frames->input->plane_count, 3); i++) {
        const bool is_chroma = i > 0 && frame_matrix(frame) != AVCOL_SPC_RGB;
        const int ink = is_chroma ? 1 << (depth - 1) : range.s[1];
        const int paper = is_chroma ? ink : range.s[0];
        for (int panel = 0; panel < panels; panel++) {
            const Plane from = under_panel(frames->input, i, panel);
            const Plane to = under_panel(frames->output, i, panel);

            pass_launch_pixels(pass, kernel_for(pass, "draw_panel", depth), &from,
                               ARGS(ARG_PLANE(&from), ARG_PLANE(&bars), ARG_PLANE(&to), ARG(panel),
                                    ARG(ink), ARG(paper)));
        }
    }
}

static void run(Pass *pass, const void *untyped, FilterFrames *frames)
{
    const ShowOptions *options = untyped;
    const Picture *input = frames->input;
    Shown shown = {options->header.table, frames->number, frames->time_us,
                   .bins = histogram_bins(input->planes[0].depth)};
    static const int red_first[] = {2, 0, 1, 3};
    for (int i = 0; i < input->plane_count; i++) {
        const int plane = frame_matrix(input->frame) == AVCOL_SPC_RGB ? red_first[i] : i;
        if (options->planes >> plane & 1)
            shown.planes[shown.count++] = plane;
    }
    filter_copy_others(pass, frames, 0);
    if (!shown.count)
        return;

    const Tally tally = pass_tally(pass, shown.bins, shown.count);
    for (int row = 0; row < shown.count; row++) {
        const Plane *plane = &input->planes[shown.planes[row]];
        const Tiling tiling = whole_plane(plane);
        histogram_count(pass, plane, &tiling, NULL, &tally, row);
    }
    if (options->draws)
        draw_panels(pass, frames, &tally.counts);
    if (shown.table)
        pass_read_back(pass, &tally.counts, write_rows, &shown, sizeof shown);
}

static const AVOption options[] = {
    FILTER_OPTION(ShowOptions, planes, "planes", INT, {.i64 = 7}, 0, 15,
                  "planes to count, as a sum: 1 Y or G, 2 U or B, 4 V or R, 8 alpha"),
    FILTER_OPTION(ShowOptions, csv, TABLE_OPTION, STRING, {.str = ""}, 0, 0,
                  "a file for the counts, with a row for each frame and plane"),
    FILTER_OPTION(ShowOptions, draws, "draw", INT, {.i64 = 1}, 0, 1, "0 leaves the picture alone"),
    {0},
};

const Filter showhist_filter = {
    .name = "showhist",
    .summary = "Draw the histograms over the picture, or write them to a file",
    .example = "showhist=planes=1:csv=luma.csv",
    .notes = "Panels show Y, U and V, or R, G and B. There is one bin a code up to 12 bits, and "
             "4,096 bins above. The file's columns are frame, time in seconds, plane and the bins; "
             "the heading comes again if the depth changes.",
    .options = options,
    .options_size = sizeof(ShowOptions),
    .run = run,
};
