// Output formats: which one a job writes, and what each can hold.
#ifndef BURNISH_CONTAINER_H
#define BURNISH_CONTAINER_H

#include <burnish.h>
#include <libavformat/avformat.h>

int container_choose(const AVOutputFormat **container, const BurnishOutputParams *params,
                     const BurnishObserver *observer);

// JPEG, PNG and the like: the encoder's packet is the whole file.
bool container_is_picture(const AVOutputFormat *container);
bool container_is_quicktime(const AVOutputFormat *container);

// Whether a job that writes it can be cut into parts.
bool container_holds_parts(const AVOutputFormat *container);

// Whether it holds such a stream as it is.
bool container_takes(const AVOutputFormat *container, const AVCodecParameters *stream);

// For raw video: `format`, or else the nearest layout that the container can name.
enum AVPixelFormat container_raw_format(const AVOutputFormat *container, enum AVPixelFormat format);

// Whether it times this sound by counting samples, and so cannot hold a gap.
bool container_counts_sound(const AVOutputFormat *container, enum AVCodecID codec);

// The one sample rate that it takes; 0 if it takes any.
int container_sound_rate(const AVOutputFormat *container);

#endif
