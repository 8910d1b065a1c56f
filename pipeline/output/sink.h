// The output: the encoded video, and everything else that the input holds.
#ifndef BURNISH_SINK_H
#define BURNISH_SINK_H

#include "encoder.h"
#include "files/output_file.h"
#include "frame_files.h"
#include "input/source.h"
#include "track.h"

// It must not move while it is open.
typedef struct Sink {
    const BurnishObserver *observer;
    BurnishOutputParams params;
    AVFormatContext *format;
    OutputFile file;
    FrameFiles frame_files; // in place of `file`, if it has `params`
    Encoder encoder;
    AVStream *video;
    AVRational frame_rate;
    Route route;
    Track *tracks; // one for each stream of the input
    unsigned track_count;
    PacketQueue early_packets; // the header waits for the first frame, and these for the header
    bool has_header, write_failed;
    int64_t frames;
} Sink;

// Refuses what cannot be written before any work is done. The strings in `params`, and `input`,
// must outlive the sink. Needs sink_close() whatever it returns. `input_paths`, which it never
// replaces, ends with NULL.
int sink_open(Sink *sink, const BurnishOutputParams *params, const char *const input_paths[],
              const Demuxer *input, const BurnishObserver *observer);

// Refuses an open sink that would replace any file of `input`.
int sink_protect(const Sink *sink, const Demuxer *input);

// It may change the item's packet.
int sink_write(Sink *sink, Item *item);

// `status` is how the job went, and the result is how it ends. Only a whole job's file is named.
int sink_close(Sink *sink, int status);

#endif
