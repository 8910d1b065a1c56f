// What NVDEC needs beyond FFmpeg to be fast: a stream for each decoder, so that none waits for
// another's picture, and word that our buffers are pinned, which only OpenCL's driver knows.
#ifndef BURNISH_CUDA_H
#define BURNISH_CUDA_H

#include <libavutil/buffer.h>

typedef struct Cuda Cuda;

// For a CUDA device that no codec uses yet. NULL if it cannot help, which costs only speed.
Cuda *cuda_open(AVBufferRef *device);

// For a buffer of a pool, which must last until cuda_forget().
void cuda_register(Cuda *cuda, const AVBufferRef *buffer);
void cuda_forget(Cuda *cuda);

// After the codec, and before the device.
void cuda_close(Cuda **cuda);

#endif
