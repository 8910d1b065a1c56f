#include "step.h"

#include <math.h>
#include <string.h>

static bool has_shape(const AVFrame *frame, int format, int width, int height)
{
    return frame->format == format && frame->width == width && frame->height == height;
}

static void give_memory(const Step *step, Pass *pass, Picture *picture)
{
    AVFrame *frame = picture->frame;
    if (step->output_pool) {
        HostLocation location;
        pass->status = host_pool_get(step->output_pool, frame, frame->width, frame->height);
        if (host_pool_locate(pass->context->device, frame, &location))
            picture_place(picture, location.memory, &location.layout);
        // The host must not reuse the buffer while kernels write it, whatever fails later.
        pass_hold(pass, picture);
        return;
    }
    const Layout layout = layout_for(frame->format, frame->width, frame->height);
    pass_take_block(pass, layout.size, &picture->block);
    if (picture->block)
        picture_place(picture, picture->block->memory, &layout);
}

static Picture *create_output(const Step *step, Pass *pass, const AVFrame *input)
{
    Picture *output = picture_wrap(av_frame_alloc());
    if (!output || av_frame_copy_props(output->frame, input) < 0) {
        pass_out_of_memory(pass);
        return output;
    }
    const Filter *filter = step->link->filter;
    output->frame->format =
        filter->output_format ? filter->output_format(input->format) : input->format;
    output->frame->width = input->width;
    output->frame->height = input->height;
    give_memory(step, pass, output);
    return output;
}

static void gather_neighbours(const Step *step, Pass *pass, const Picture *neighbours[], int count,
                              int direction)
{
    Picture *const *current = &step->window[step->link->filter->past];
    const AVFrame *frame = (*current)->frame;
    for (int i = 0; i < count; i++) {
        Picture *picture = current[direction * (i + 1L)];
        if (!picture || !has_shape(picture->frame, frame->format, frame->width, frame->height))
            break;
        pass_await(pass, picture);
        neighbours[i] = picture;
    }
}

static int64_t time_of(const AVFrame *frame)
{
    const bool is_known = frame->pts != AV_NOPTS_VALUE && frame->time_base.num > 0;
    return is_known ? av_rescale_q(frame->pts, frame->time_base, AV_TIME_BASE_Q) : AV_NOPTS_VALUE;
}

static bool is_enabled(const Link *link, const FilterFrames *frames)
{
    const OptionsHeader *header = link->options;
    if (link->is_off || !header || !header->enable)
        return !link->is_off;
    const AVFrame *frame = frames->input->frame;
    // As FFmpeg computes the time, so that a frame exactly on a limit falls on the same side.
    const double values[] = {
        [ENABLE_TIME] =
            frames->time_us == AV_NOPTS_VALUE ? NAN : (double)frame->pts * av_q2d(frame->time_base),
        [ENABLE_NUMBER] = (double)frames->number,
        [ENABLE_WIDTH] = frame->width,
        [ENABLE_HEIGHT] = frame->height,
    };
    return fabs(av_expr_eval(header->enable, values, NULL)) >= 0.5;
}

static Picture *run_filter(Step *step, Pass *pass, Picture *input)
{
    const Filter *filter = step->link->filter;
    const AVFrame *frame = input->frame;
    Picture *output = create_output(step, pass, frame);
    FilterFrames frames = {input, output, .number = step->number++, .time_us = time_of(frame)};
    if (filter->future)
        pass_await(pass, input);
    gather_neighbours(step, pass, frames.past, filter->past, -1);
    gather_neighbours(step, pass, frames.future, filter->future, 1);
    if (step->carried &&
        has_shape(frame, step->carried_format, step->carried_width, step->carried_height)) {
        pass_await(pass, step->carried);
        frames.carried = &step->carried->planes[0];
    }

    pass->filter_name = filter->name;
    if (pass->status >= 0 && is_enabled(step->link, &frames))
        filter->run(pass, step->link->options, &frames);
    else if (pass->status >= 0)
        filter_copy_others(pass, &frames, 0);
    pass_drop_scratch(pass, NULL);

    picture_release(&step->carried);
    if (frames.to_carry)
        pass_publish(pass, frames.to_carry);
    step->carried = frames.to_carry;
    step->link->recurses |= frames.to_carry != NULL;
    step->carried_format = frame->format;
    step->carried_width = frame->width;
    step->carried_height = frame->height;
    if (pass->status < 0)
        picture_release(&output);
    return output;
}

Picture *step_advance(Step *step, Pass *pass, Picture *input)
{
    const int newest = step->link->filter->past + step->link->filter->future;
    if (input && newest > 0)
        pass_publish(pass, input);
    step->window[newest] = input;
    Picture *current = step->window[step->link->filter->past];
    Picture *output = current && pass->status >= 0 ? run_filter(step, pass, current) : NULL;

    picture_release(&step->window[0]);
    memmove(step->window, step->window + 1, (size_t)newest * sizeof(Picture *));
    step->window[newest] = NULL;
    return output;
}

bool step_is_waiting(const Step *step)
{
    for (int i = 0; i < step->link->filter->future; i++)
        if (step->window[step->link->filter->past + i])
            return true;
    return false;
}

void step_uninit(Step *step)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(step->window); i++)
        picture_release(&step->window[i]);
    picture_release(&step->carried);
}
