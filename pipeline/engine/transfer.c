#include "transfer.h"

#include "frame_shape.h"

void transfer_init(Transfer *transfer, Device *device, const BurnishObserver *observer)
{
    *transfer = (Transfer){0};
    host_pool_init(&transfer->staging, device, observer);
    host_pool_init(&transfer->results, device, observer);
}

void transfer_uninit(Transfer *transfer)
{
    host_pool_uninit(&transfer->staging);
    host_pool_uninit(&transfer->results);
    converter_uninit(&transfer->converter);
}

static int stage(Transfer *transfer, AVFrame *staged, const AVFrame *frame)
{
    const BurnishObserver *observer = transfer->staging.observer;
    const int64_t start = clock_ns();
    if ((av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_FLOAT) &&
        !transfer->warned_of_floats) {
        report_warning(observer, "filters work on integers: floating-point pixels become 16-bit, "
                                 "and values outside 0 to 1 are clipped");
        transfer->warned_of_floats = true;
    }
    int status = frame_copy_shape(staged, frame, observer);
    staged->format = format_for_upload(frame->format);
    if (status >= 0)
        status = frame_get_from_pool(staged, &transfer->staging);
    if (status >= 0)
        status = converter_run(&transfer->converter, staged, frame, observer);
    report_span(observer, BURNISH_WORK_HOST_COPY, start);
    return status;
}

Picture *transfer_upload(Transfer *transfer, Pass *pass, const AVFrame *frame)
{
    Device *device = pass->context->device;
    HostLocation location;
    const bool in_place =
        format_is_uploadable(frame->format) && host_pool_locate(device, frame, &location);
    Picture *picture = picture_wrap(in_place ? av_frame_clone(frame) : av_frame_alloc());
    if (!picture) {
        pass_out_of_memory(pass);
        return NULL;
    }
    if (!in_place) {
        pass->status = stage(transfer, picture->frame, frame);
        host_pool_locate(device, picture->frame, &location);
    }
    frame_retag_range(picture->frame);
    pass_hold(pass, picture);
    if (!device->shares_memory)
        pass_take_block(pass, pass->status < 0 ? 0 : location.layout.size, &picture->block);
    if (picture->block)
        pass_check(pass,
                   clEnqueueWriteBuffer(pass->queue->handle, picture->block->memory, CL_FALSE, 0,
                                        location.layout.size, location.start, 0, NULL,
                                        pass_timer(pass, BURNISH_WORK_UPLOAD)),
                   "upload a frame");
    if (pass->status < 0)
        picture_release(&picture);
    else
        picture_place(picture, picture->block ? picture->block->memory : location.memory,
                      &location.layout);
    return picture;
}

void transfer_download(Transfer *transfer, Pass *pass, Picture *picture)
{
    AVFrame *frame = picture->frame;
    if (!picture->block || pass->status < 0)
        return;
    // The pool lays a frame out as the device does.
    const size_t size = layout_for(frame->format, frame->width, frame->height).size;
    pass->status = frame_get_from_pool(frame, &transfer->results);
    if (pass->status >= 0)
        pass_check(pass,
                   clEnqueueReadBuffer(pass->queue->handle, picture->block->memory, CL_FALSE, 0,
                                       size, frame->data[0], 0, NULL,
                                       pass_timer(pass, BURNISH_WORK_DOWNLOAD)),
                   "download a frame");
}
