#include "user_kernel.h"

#include <libavutil/avstring.h>
#include <libavutil/csp.h>
#include <stdio.h>
#include <string.h>

extern const char opencl_cl[];

typedef struct OpenclOptions {
    OptionsHeader header;
    char *file;
    UserKernel *kernel;
    float values[MAX_PARAMETERS];
} OpenclOptions;

// So that the compiler's messages name the user's file and line.
static void print_place(AVBPrint *code, const char *path, int line)
{
    av_bprintf(code, "\n#line %d \"", line);
    for (; *path; path++)
        av_bprintf(code, "%c", strchr("\"\\\r\n", *path) ? '_' : *path);
    av_bprintf(code, "\"\n");
}

static int generate(AVBPrint *code, const void *argument)
{
    const UserKernel *kernel = argument;
    print_place(code, "burnish", 1);
    av_bprintf(code, "#define PARAMETER_FIELDS");
    for (int i = 0; i < kernel->parameter_count; i++)
        av_bprintf(code, " float %s;", kernel->parameters[i].name);
    av_bprintf(code, "\n#define PARAMETER_VALUES");
    for (int i = 0; i < kernel->parameter_count; i++)
        av_bprintf(code, " parameters_.s%x,", i);
    av_bprintf(code, "\n%s" USER_FILE_MARK, opencl_cl);
    print_place(code, kernel->path, 1);
    av_bprintf(code, "%s\n\n", kernel->text);
    av_bprintf(code, "INLINE_ float4 filter_(Frame f_, int x_, int y_) { return filter(f_, x_, "
                     "y_); } END_OF_FILE_\n");
    return 0;
}

static const ProgramSource source = {"opencl", {NULL}, generate};

#define BUILD_OPTIONS "%s -DWIDE_=%d -DDIGEST_=x%s"

static void note_layout(UserKernel *kernel, enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
    snprintf(kernel->layout, sizeof kernel->layout,
             "-DDEPTH_=%d -DPLANES_=%d -DRGB_=%d -DSHIFT_X_=%d -DSHIFT_Y_=%d", about->comp[0].depth,
             about->nb_components, (about->flags & AV_PIX_FMT_FLAG_RGB) != 0, about->log2_chroma_w,
             about->log2_chroma_h);
}

int user_kernel_try(UserKernel *kernel, const UserKernel *last, Device *device,
                    const BurnishObserver *observer)
{
    char options[256];
    memcpy(kernel->layout, last->layout, sizeof kernel->layout);
    snprintf(options, sizeof options, BUILD_OPTIONS, kernel->layout, device->wide, kernel->digest);
    cl_program program = NULL;
    const int status = program_get(device, &source, options, kernel, &program, observer);
    if (status >= 0)
        clReleaseProgram(program);
    return status;
}

// As the kernel takes a picture: one buffer, with four offsets and four pitches.
static cl_int8 places_of(const Picture *picture)
{
    cl_int8 places = {{0}};
    for (int i = 0; i < picture->plane_count; i++) {
        places.s[i] = picture->planes[i].shape.offset;
        places.s[MAX_PLANES + i] = picture->planes[i].shape.pitch;
    }
    return places;
}

// Black, the spans of luma and chroma, and the shares of red and blue in luma.
static cl_float8 coding_of(const AVFrame *frame)
{
    const cl_int2 range = frame_code_range(frame);
    const float span = (float)(range.s[1] - range.s[0]);
    const AVLumaCoefficients *luma = av_csp_luma_coeffs_from_avcsp(frame_matrix(frame));
    if (!luma)
        luma = av_csp_luma_coeffs_from_avcsp(AVCOL_SPC_BT709);
    return (cl_float8){{(float)range.s[0], span, range.s[0] ? span * 224 / 219 : span,
                        (float)av_q2d(luma->cr), (float)av_q2d(luma->cb)}};
}

static void run(Pass *pass, const void *untyped, FilterFrames *frames)
{
    const OpenclOptions *options = untyped;
    const AVFrame *frame = frames->input->frame;
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    note_layout(options->kernel, frame->format);
    const Kernel *kernel =
        pass_kernel(pass, &source, options->kernel, "run_", BUILD_OPTIONS, options->kernel->layout,
                    pass_is_wide(pass), options->kernel->digest);
    const Picture *pictures[] = {frames->past[0] ? frames->past[0] : frames->input, frames->input,
                                 frames->future[0] ? frames->future[0] : frames->input,
                                 frames->output};
    const cl_int8 places[] = {places_of(pictures[0]), places_of(pictures[1]),
                              places_of(pictures[2]), places_of(pictures[3])};
    const cl_float8 coding = coding_of(frame);
    const float time = frames->time_us == AV_NOPTS_VALUE ? 0 : (float)frames->time_us / 1e6f;
    const int number = (int)frames->number;
    const int fields = picture_fields(frames->input);
#define ARG_PICTURE(i) {sizeof(cl_mem), &pictures[i]->planes[0].memory}, ARG(places[i])
    for (int parity = 0; parity < fields; parity++) {
        const cl_int4 shape = {{frame->width, frame->height, fields, parity}};
        pass_launch_cells(pass, kernel, AV_CEIL_RSHIFT(frame->width, format->log2_chroma_w),
                          divide_up(frame->height - parity, fields << format->log2_chroma_h),
                          ARGS(ARG_PICTURE(0), ARG_PICTURE(1), ARG_PICTURE(2), ARG_PICTURE(3),
                               ARG(shape), ARG(coding), ARG(time), ARG(number),
                               ARG(options->values)));
    }
#undef ARG_PICTURE
}

static int prepare(void *options, const BurnishObserver *observer)
{
    if (((const OpenclOptions *)options)->kernel)
        return 0;
    return report_error(observer, AVERROR(EINVAL), "opencl needs a file, as in opencl=mine.cl");
}

const Filter *user_kernel_attach(UserKernel *kernel, void *untyped)
{
    OpenclOptions *options = untyped;
    options->kernel = kernel;
    kernel->options[0] = opencl_filter.options[0];
    for (int i = 0; i < kernel->parameter_count; i++) {
        const Parameter *parameter = &kernel->parameters[i];
        options->values[i] = (float)parameter->value;
        kernel->options[i + 1] = (AVOption)FILTER_OPTION(
            OpenclOptions, values, parameter->name, FLOAT, {.dbl = parameter->value},
            parameter->min, parameter->max, parameter->help);
        kernel->options[i + 1].offset += i * (int)sizeof(float);
    }
    note_layout(kernel, AV_PIX_FMT_YUV420P);
    kernel->filter = opencl_filter;
    kernel->filter.options = kernel->options;
    kernel->filter.past = strstr(kernel->text, "previous_pixel") != NULL;
    kernel->filter.future = strstr(kernel->text, "next_pixel") != NULL;
    return &kernel->filter;
}

static const AVOption options[] = {
    FILTER_OPTION(OpenclOptions, file, KERNEL_FILE_OPTION, STRING, {.str = ""}, 0, 0,
                  "the kernel's source; the parameters that it declares follow as options"),
    {0},
};

const Filter opencl_filter = {
    .name = "opencl",
    .summary = "Run your own OpenCL kernel",
    .example = "opencl=examples/vignette.cl:amount=0.6",
    .notes =
        "The file defines `float4 filter(Frame frame, int x, int y)`, which gives one pixel as "
        "red, green, blue and alpha from 0 to 1. `docs/kernels.md` has the whole contract.",
    .options = options,
    .options_size = sizeof(OpenclOptions),
    .prepare = prepare,
    .run = run,
};
