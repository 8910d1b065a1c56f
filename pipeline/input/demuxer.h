// An input's packets, on one steady clock.
#ifndef BURNISH_DEMUXER_H
#define BURNISH_DEMUXER_H

#include "files/file_list.h"
#include "files/input_pipe.h"
#include "live.h"
#include "timeline.h"

#include <burnish.h>
#include <stdatomic.h>

// It must not move while it is open.
typedef struct Demuxer {
    // These are settled on opening, so any thread may read them.
    const BurnishObserver *observer;
    char *name; // for messages
    AVFormatContext *format;
    AVStream **streams; // the known ones; the format's own list may move during a read
    AVStream *video;
    AVStream *sound; // the one that a player takes, or NULL
    AVRational frame_rate;
    unsigned known_streams; // those found on opening; packets of later ones are dropped
    FileList pictures;      // a still, or the frames of a sequence; empty for other inputs
    bool is_still, is_live;
    bool counts_frames; // it has no clock, and `frame_rate` is the user's
    bool lacks_rate;    // it has no clock, and the user gave no rate
    bool has_subtitles, has_dv_sound, is_cut, strict;
    int64_t shift_us;   // added to every time
    int64_t skipped_us; // what is cut off the start; the rest then starts at 0
    int64_t origin_us;  // where the times start, after the shift
    int64_t length_us;  // of the job, as far as the header tells; 0 if it does not

    // Where the times are cut, or INT64_MAX. A frame limit sets it on reaching its last frame.
    _Atomic int64_t end_us;

    AVIOInterruptCB interrupt;
    InputPipe pipe;
    Live live;
    Timeline timeline;
    int next_picture;
    int64_t last_video_us, last_video_end; // of the video: a packet's time, and its end in bytes
    int64_t longest_step_us;               // between two of its packets
    bool warned_of_late_stream;
    _Atomic int64_t damaged;    // places that could not be read
    _Atomic int64_t missing_us; // how much earlier it ended than its header says
} Demuxer;

// Needs demuxer_close() whatever it returns.
int demuxer_open(Demuxer *demuxer, const BurnishInputParams *params, AVIOInterruptCB interrupt,
                 const BurnishObserver *observer);
void demuxer_close(Demuxer *demuxer);

// A step of opening, once the streams are known.
int demuxer_settle_clock(Demuxer *demuxer, const BurnishInputParams *params);

// The packet has its time_base set. Damage is counted and passed over. Packets from before the
// start of a cut may come too, with negative times.
int demuxer_read(Demuxer *demuxer, AVPacket *packet);

// The two halves of that, for live_read(). The first reports nothing.
int demuxer_read_stream(Demuxer *demuxer, AVPacket *packet);
void demuxer_settle_packet(Demuxer *demuxer, AVPacket *packet);

// Whether its format is among `names`, which have commas between them.
bool demuxer_is_format(const Demuxer *demuxer, const char *names);

bool demuxer_is_cancelled(const Demuxer *demuxer);
bool demuxer_is_seekable(const Demuxer *demuxer);
bool demuxer_is_intra_only(const Demuxer *demuxer);

// Its video has a palette, or is of the kind that early x264 got wrong; see has_lasting_effect().
bool demuxer_may_need_first_packet(const Demuxer *demuxer);

// Its samples are counted on a clock of its own, so they must be fitted to their times.
bool demuxer_is_microphone(const Demuxer *demuxer, const AVStream *stream);

// Asks the input's `cancelled`. The params must outlive it.
AVIOInterruptCB interrupt_of(const BurnishInputParams *params);

// A camera, a pipe or a URL: what may come slowly, never end, or be gone once it is read.
bool is_stream(const char *path);

// What messages call the input, for av_free().
char *input_name(const char *path);

// For a context that has logged an error; it need not be one of ours. False if the demuxer
// will tell of it in its own words.
bool demuxer_note_error(const AVFormatContext *format);

// Where the stream starts on the packets' clock, in microseconds; below 0 if that is cut off.
int64_t demuxer_start_of(const Demuxer *demuxer, const AVStream *stream);

#endif
