// An input as a stream of decoded video frames and the other streams' packets.
#ifndef BURNISH_SOURCE_H
#define BURNISH_SOURCE_H

#include "copier.h"
#include "cut.h"
#include "decoder.h"
#include "feed.h"
#include "host_pool.h"

// Owns a frame or a packet.
typedef struct Item {
    AVFrame *frame;
    AVPacket *packet;
} Item;

void item_free(Item *item);

// It must not move while it is open.
typedef struct Source {
    Demuxer demuxer;
    Feed *feed; // if it is set before source_start(), packets come from there
    Decoder decoder;
    HostPool pool;
    Copier copier;
    BurnishFields fields;
    char *hardware;  // BurnishInputParams' `hwdec`
    int cores;       // likewise
    bool feeds_ring; // set before source_start() if a filter of ours is the first to see its frames
    int64_t frame_limit;
    int64_t frames;
    Approach approach;
    PacketQueue others;   // under a frame limit, they wait until the video has passed them
    bool *has_passed_end; // for each stream
    int64_t furthest_us;  // the latest decoding time so far
    LiveStamp stamp;      // of the last live packet that was decoded
    bool is_approaching, video_ended, input_ended, is_stopped;
    bool has_sought; // damage can then no longer be told from a seek's rough landing
} Source;

// Reads the header only. Needs source_close() whatever it returns.
int source_open(Source *source, const BurnishInputParams *params, AVIOInterruptCB interrupt,
                const BurnishObserver *observer);

// Starts the decoder, for the device that `engine` will use, if any.
int source_start(Source *source, const BurnishEngineParams *engine);

// With AVERROR_EOF it has said what was damaged.
int source_read(Source *source, Item *item);
void source_close(Source *source);

// After a seek: passes over the frames that the one at `target_us` does not need.
void source_restart(Source *source, int64_t target_us, int64_t end_us);

// Goes on from `key`, a packet that the caller has read, as if the input began there.
int source_resume(Source *source, const AVPacket *key);

// The next read is the end.
void source_stop(Source *source);

// A live input's frames so far that never came, came corrupt or found no room.
int64_t source_live_losses(const Source *source);

// The entry in a watched live frame's metadata that holds its arrival_us.
#define ARRIVAL_TAG "burnish.arrival"

// How many of its frames may wait in one place, up to `most`: fewer if they are large.
int source_frames_that_fit(const Source *source, int most);

bool source_shares_cores(const Source *source);

// For a codec, whose threads hold a frame each; 0 leaves it to the codec.
int source_threads(const Source *source);

#endif
