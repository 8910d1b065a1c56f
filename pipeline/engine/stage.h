// One part of an engine: a ring, or a stretch on the host. Each has libavcodec's shape.
#ifndef BURNISH_STAGE_H
#define BURNISH_STAGE_H

#include <libavutil/frame.h>
#include <stdbool.h>

// The first member of each kind's own struct.
typedef struct Stage Stage;
struct Stage {
    bool (*has_room)(const Stage *stage);
    // Only while it has room. NULL ends the stream.
    int (*send)(Stage *stage, const AVFrame *frame);
    // As burnish_engine_receive().
    int (*receive)(Stage *stage, AVFrame *frame, bool wait);
    // Drops its frames, takes a new stream, and keeps its memory.
    void (*restart)(Stage *stage);
    void (*close)(Stage *stage);
    bool is_ring;

    // The engine sets these before it sends.
    AVRational input_rate; // 0 if unknown
    int64_t first_number;  // of the first frame since the restart

    AVRational output_rate; // set by a stage that changes it
};

#endif
