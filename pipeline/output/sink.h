// The output: the encoded video, and everything else that the input holds.
#ifndef BURNISH_SINK_H
#define BURNISH_SINK_H

#include "encoder.h"
#include "files/output_file.h"
#include "frame_files.h"
#include "input/source.h"
#include "part_record.h"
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
    PartRecord *part;          // if it is one: it then has the video alone
    bool has_header, write_failed;
    int64_t frames;
} Sink;

// Refuses what cannot be written before any work is done. The strings in `params`, and `input`,
// must outlive the sink. Needs sink_close() whatever it returns. `input_paths`, which it never
// replaces, ends with NULL.
int sink_open(Sink *sink, const BurnishOutputParams *params, const char *const input_paths[],
              const Demuxer *input, const BurnishObserver *observer);

// The same for a part. It adds the frames to `record`, and ends the file with that.
int sink_open_part(Sink *sink, const BurnishOutputParams *params, const Demuxer *input,
                   PartRecord *record, const BurnishObserver *observer);

// Settles the encoder's size and layout, which the first frame written would otherwise do.
int sink_start(Sink *sink, const AVFrame *first);

// In place of that and of frames: video that is encoded already, as `record` describes it.
int sink_start_copy(Sink *sink, const AVStream *video, const PartRecord *record);
int sink_copy(Sink *sink, AVPacket *packet);

// Refuses an open sink that would replace any file of `input`.
int sink_protect(const Sink *sink, const Demuxer *input);

// It may change the item's packet.
int sink_write(Sink *sink, Item *item);

// `status` is how the job went, and the result is how it ends. Only a whole job's file is named.
int sink_close(Sink *sink, int status);

#endif
