// What is different when a live input is written: it cannot be read again, and will not wait.
#ifndef BURNISH_RECORDING_H
#define BURNISH_RECORDING_H

#include "input/source.h"

// Makes the muxer keep the file playable at every moment, with little held back.
int recording_prepare_muxer(AVFormatContext *output, AVDictionary **options);

// Call this after each frame, with its number.
int recording_follow(AVFormatContext *output, int64_t frame, AVRational rate);

// Adds the options with which the encoder keeps up, where the user has set none.
int recording_add_encoder_options(AVDictionary **options, const AVCodec *encoder,
                                  const AVFrame *frame, AVRational rate);

// The layout in which a recording must be encoded to play everywhere, or AV_PIX_FMT_NONE.
enum AVPixelFormat recording_pixel_format(const AVOutputFormat *container, const AVCodec *encoder,
                                          const AVFrame *frame);

void recording_announce(const Demuxer *input, const AVOutputFormat *container,
                        const BurnishOutputParams *params);

// Once the file is finished: tells of the frames that it lacks, and fails if the input was lost.
int recording_conclude(const Source *source);

#endif
