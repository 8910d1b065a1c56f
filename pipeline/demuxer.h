// An input's packets, on one steady clock.
#ifndef BURNISH_DEMUXER_H
#define BURNISH_DEMUXER_H

#include "burnish.h"

#include <libavformat/avformat.h>

typedef struct Demuxer {
    const BurnishObserver *observer;
    char *name; // for messages
    AVFormatContext *format;
    AVStream *video;
    AVRational frame_rate;
    unsigned known_streams; // those found on opening; packets of later ones are dropped
    bool warned_of_late_stream;
    int64_t origin_us;    // where the input's times start, after the offset
    int64_t offset_us;    // added to every time
    int64_t *expected_us; // each stream's next decoding time
} Demuxer;

// Needs demuxer_close() whatever it returns.
int demuxer_open(Demuxer *demuxer, const BurnishInputParams *params, AVIOInterruptCB interrupt,
                 const BurnishObserver *observer);
void demuxer_close(Demuxer *demuxer);

// The packet has its time_base set.
int demuxer_read(Demuxer *demuxer, AVPacket *packet);

// The file that `path` names, or NULL for standard streams and URLs.
const char *local_file(const char *path);

#endif
