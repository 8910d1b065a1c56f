// A frame's way onto the device and back: one flat copy each way, or none if memory is shared.
#ifndef BURNISH_TRANSFER_H
#define BURNISH_TRANSFER_H

#include "converter.h"
#include "host_pool.h"
#include "pass.h"

typedef struct Transfer {
    HostPool staging; // for frames that were not decoded into a pool
    HostPool results;
    Converter converter;
    bool warned_of_floats;
} Transfer;

void transfer_init(Transfer *transfer, Device *device, const BurnishObserver *observer);
void transfer_uninit(Transfer *transfer);

// NULL if the pass has failed.
Picture *transfer_upload(Transfer *transfer, Pass *pass, const AVFrame *frame);

// The picture's frame has its pixels once the pass has run.
void transfer_download(Transfer *transfer, Pass *pass, Picture *picture);

#endif
