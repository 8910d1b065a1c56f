// Part of <burnish.h>: reading inputs, and converting them.
#ifndef BURNISH_PUBLIC_FILES_H
#define BURNISH_PUBLIC_FILES_H

#include "burnish_engine.h"

#include <libavutil/dict.h>

// Inputs

typedef enum BurnishFields {
    BURNISH_FIELDS_AUTO,
    BURNISH_FIELDS_PROGRESSIVE,
    BURNISH_FIELDS_TOP_FIRST,
    BURNISH_FIELDS_BOTTOM_FIRST,
} BurnishFields;

typedef struct BurnishInputParams {
    // A file as typed, a folder of pictures, a pattern such as scan_%04d.tif, "-" for standard
    // input, or scheme://...
    const char *path;
    const char *const *more_paths; // ends with NULL
    AVRational frame_rate;       // of pictures or a raw stream; it makes several pictures one clip
    const char *format;          // the demuxer; NULL probes
    const AVDictionary *options; // for the demuxer
    BurnishFields fields;        // overrides the file's interlacing flag
    int64_t start_us, end_us;    // a cut, counted from the input's start; its times then start at 0
    int64_t frame_limit;
    bool strict; // damage is an error, and not a warning
    // Asked often, from any thread, until the input is closed. True ends the job with AVERROR_EXIT.
    bool (*cancelled)(void *opaque);
    void *opaque;
} BurnishInputParams;

// FFmpeg tells of some damage only in its log. Call this from your av_log callback for each message
// of AV_LOG_ERROR or worse, and that damage is counted too. False if the message is known to be
// harmless.
bool burnish_note_ffmpeg_error(void *context, const char *format);

// Readers: an input that is decoded and filtered ahead, on threads of its own

typedef struct BurnishReader BurnishReader;

int burnish_reader_open(BurnishReader **reader, const BurnishInputParams *input,
                        const BurnishEngineParams *engine);

// The frame's pts rises, in its time_base. AVERROR(EAGAIN) only without `wait`.
int burnish_reader_read(BurnishReader *reader, AVFrame *frame, bool wait);
void burnish_reader_close(BurnishReader **reader);

// Converting files

typedef struct BurnishOutputParams {
    const char *path;   // a file, a folder, a pattern, or "-" for standard output
    const char *format; // the muxer, or a picture's extension; NULL goes by the path's extension
    const char *encoder;
    const char *audio_encoder; // or "copy"; NULL copies what the container holds
    const char *pixel_format;
    const AVDictionary *encoder_options;
    bool no_audio, no_subtitles;
    bool overwrite;
} BurnishOutputParams;

typedef struct BurnishProgress {
    int64_t frames;
    double fraction; // of the whole job; negative if its length is unknown
} BurnishProgress;

typedef struct BurnishConvertParams {
    BurnishInputParams input;
    BurnishEngineParams engine;
    BurnishOutputParams output;
    void (*progress)(void *opaque,
                     const BurnishProgress *progress); // after each frame; one at a time
    void *opaque;
} BurnishConvertParams;

// The output gets its name only when it is complete. A job that fails or is cancelled leaves the
// frames that it has done, if any, in NAME.partial.EXT.
//
// Several inputs that are not one clip each get a file in the output folder. There a file that
// fails is reported, the others go on, and the job fails at the end.
int burnish_convert(const BurnishConvertParams *params);

#endif
