// The output: the encoded video, and everything else that the input holds.
#ifndef BURNISH_SINK_H
#define BURNISH_SINK_H

#include "encoder.h"
#include "output_file.h"
#include "source.h"
#include "track.h"

typedef struct Sink {
    const BurnishObserver *observer;
    AVFormatContext *format;
    OutputFile file;
    Encoder encoder;
    AVStream *video;
    AVRational frame_rate;
    Track *tracks; // one for each stream of the input
    unsigned track_count;
    AVFifo *early_packets; // the header waits for the first frame, and these for the header
    bool has_header, write_failed;
    int64_t frames;
} Sink;

// Refuses what cannot be written before any work is done. `params` must outlive the sink. Needs
// sink_close() whatever it returns. `input_paths`, which it never replaces, ends with NULL.
int sink_open(Sink *sink, const BurnishOutputParams *params, const char *const input_paths[],
              const Demuxer *input, const BurnishObserver *observer);

// It may take the item's packet.
int sink_write(Sink *sink, Item *item);

// `status` is how the job went, and the result is how it ends. Only a whole job's file is named.
int sink_close(Sink *sink, int status);

#endif
