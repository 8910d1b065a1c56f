// What follows the video in a part's file: which job it belongs to, and its frames' exact times.
// Being last, it also shows that the file is whole. docs/scaling.md gives the format.
#ifndef BURNISH_PART_RECORD_H
#define BURNISH_PART_RECORD_H

#include "files/digest.h"
#include "report.h"

#include <libavformat/avformat.h>
#include <stdbool.h>

typedef struct PartFrame {
    int64_t pts, duration;
    bool is_key;
} PartFrame;

// What the encoder said of its pictures. Containers forget some of it, and the join needs it all.
typedef struct PartLook {
    char pixel_format[32];
    AVRational aspect;
    int field_order, range, primaries, transfer, matrix, chroma_location;
    int delay; // by how many frames a decoder's output lags
} PartLook;

// Zeroed is empty.
typedef struct PartRecord {
    int number, count;
    Digest input, settings, coding;
    int64_t start, end;                    // of its stretch, in the input's time base
    int64_t start_us, end_us, frame_limit; // the whole job's cut
    AVRational given_rate;                 // as in BurnishInputParams
    AVRational time_base, frame_rate;      // the encoder's
    unsigned codec_tag;
    char container[32];
    PartLook look;
    AVDictionary *tags; // of the job's first frame
    PartFrame *frames;  // in the order of their packets
    int frame_count;
    int64_t video_bytes; // before the record
    Digest video;        // of those
} PartRecord;

// These three report nothing.
int part_record_add(PartRecord *record, const AVPacket *packet);
int part_record_describe(PartRecord *record, const AVFormatContext *output, const AVFrame *first);
int part_record_write(PartRecord *record, AVFormatContext *output, const char *path);

// Gives a stream that was copied from a part's file what the encoder had given that.
void part_record_restore(const PartRecord *record, AVStream *video);

// AVERROR_INVALIDDATA if the file has none. Needs part_record_free() whatever it returns.
int part_record_read(PartRecord *record, const char *path, const BurnishObserver *observer);
void part_record_free(PartRecord *record);

#endif
