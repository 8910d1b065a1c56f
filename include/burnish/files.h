// Part of <burnish.h>: reading inputs, and converting them.
#ifndef BURNISH_PUBLIC_FILES_H
#define BURNISH_PUBLIC_FILES_H

#include <burnish/engine.h>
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
    // input, a camera such as /dev/video0, or scheme://...
    const char *path;
    const char *const *more_paths; // ends with NULL
    // Of a camera, pictures or a raw stream; it makes several pictures one clip.
    AVRational frame_rate;
    int width, height;           // a camera's
    const char *microphone;      // a name or "default": sound to go with a live input
    const char *format;          // the demuxer, or a camera's format; NULL probes or chooses
    const AVDictionary *options; // for the demuxer
    BurnishFields fields;        // overrides the file's interlacing flag
    int64_t start_us, end_us;    // a cut, counted from the input's start; its times then start at 0
    int64_t frame_limit;
    // "auto", "none", or a kind of FFmpeg's such as "cuda" or "vaapi:/dev/dri/renderD129". Software
    // decodes what it cannot. NULL is "none", except for `jobs` and many streams on NVIDIA's GPUs.
    const char *hwdec;
    int cores;   // that its decoder and encoder may count on; 0 for all
    bool strict; // damage is an error, and not a warning
    // Asked often, from any thread, until the input is closed. True ends the job with AVERROR_EXIT;
    // but for a live input that has begun, it is the normal end.
    bool (*cancelled)(void *opaque);
    void *opaque;
} BurnishInputParams;

// FFmpeg tells of some damage only in its log. Call this from your av_log callback for each message
// of AV_LOG_ERROR or worse, and that damage is counted too. False if the message is not worth
// showing.
bool burnish_note_ffmpeg_error(void *context, const char *format);

// Whether it is a local picture, a pattern of pictures or a folder: what can be part of an album.
bool burnish_names_pictures(const char *path);

// A copy of `text` without the passwords and queries of its URLs, for av_free(); NULL without
// memory.
char *burnish_hide_credentials(const char *text);

// Cameras and microphones

typedef struct BurnishCameraMode {
    const char *format; // as BurnishInputParams takes it
    int width, height;
    AVRational rate; // zero if the camera does not tell
} BurnishCameraMode;

typedef struct BurnishCameraInfo {
    const char *path, *name;
    bool is_virtual; // it can be an output
    const BurnishCameraMode *modes;
    int mode_count;
    const BurnishCameraMode *default_mode; // one of them, or NULL
} BurnishCameraInfo;

// What a visitor gets is valid during its call only.
typedef void BurnishCameraVisitor(void *opaque, const BurnishCameraInfo *camera);
typedef void BurnishMicrophoneVisitor(void *opaque, const char *name, const char *description,
                                      bool is_default);

int burnish_camera_list(BurnishCameraVisitor *visit, void *opaque, const BurnishObserver *observer);
void burnish_microphone_list(BurnishMicrophoneVisitor *visit, void *opaque);

// Readers: an input that is decoded and filtered ahead, on threads of its own

typedef struct BurnishReader BurnishReader;

// With a device and no chain, frames come upright and otherwise as decoded, in memory that the
// device's engines take without a copy. Several pictures without a frame rate are an album: they
// may differ in size and format, and picture N is the frame at N seconds.
int burnish_reader_open(BurnishReader **reader, const BurnishInputParams *input,
                        const BurnishEngineParams *engine);

typedef struct BurnishInputInfo {
    const char *name;    // without credentials
    int64_t start_us;    // where the frames' times begin
    int64_t duration_us; // 0 if unknown
    AVRational frame_rate;
    int picture_count; // of a still, an album or a clip made of pictures; else 0
    bool is_still, is_album, is_live, is_seekable, has_sound;
} BurnishInputInfo;

// Constant until the reader is closed.
const BurnishInputInfo *burnish_reader_info(const BurnishReader *reader);

// The frame's pts rises, in its time_base. AVERROR(EAGAIN) only without `wait`. A live input gives
// its newest frame; one that is lost is waited for, and its times then go on.
int burnish_reader_read(BurnishReader *reader, AVFrame *frame, bool wait);

typedef struct BurnishReaderState {
    // These two are of the frame that was read last.
    const char *picture; // its file, or NULL; valid until the reader is closed
    int64_t arrival_us;  // of a live frame, on the clock of av_gettime_relative()
    int64_t dropped;     // live frames so far that were lost, corrupt or overtaken
    bool is_waiting;     // the live input is gone
} BurnishReaderState;

BurnishReaderState burnish_reader_state(BurnishReader *reader);

// The next frame read is the last whose time, rounded to microseconds, is not after `time_us`, or
// else the first. Sound goes on from `time_us`. It does not wait for that frame, and also works
// after AVERROR_EOF. The input must be seekable.
int burnish_reader_seek(BurnishReader *reader, int64_t time_us);

enum {
    BURNISH_SOUND_RATE = 48000,
    BURNISH_SOUND_PIECE = 1024,
};

typedef struct BurnishSound {
    int64_t time_us; // of the first sample, on the frames' clock
    int count;
    float samples[BURNISH_SOUND_PIECE][2]; // left and right
} BurnishSound;

// One other thread may call this at any time before the reader is closed. It never waits:
// AVERROR(EAGAIN) means nothing yet, and AVERROR_EOF nothing until a seek. Pieces join up, except
// at a seek or a long gap. Sound that is not read holds up no frame; past 64 MB it is dropped.
int burnish_reader_read_sound(BurnishReader *reader, BurnishSound *sound);

void burnish_reader_close(BurnishReader **reader);

// Converting files

typedef struct BurnishOutputParams {
    const char *path;   // a file, a folder, a pattern, a virtual camera, or "-"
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
    bool is_live;    // the input or the output: cancelling is the normal end
    int64_t dropped; // frames of a live input
} BurnishProgress;

enum {
    BURNISH_MAX_JOBS = 256,
    BURNISH_MAX_PARTS = 100000,
};

typedef struct BurnishConvertParams {
    BurnishInputParams input;
    BurnishEngineParams engine;
    BurnishOutputParams output;
    // Ends with NULL, and may be NULL. Streams and jobs take turns on the engine's device and
    // these.
    BurnishDevice *const *more_devices;
    // How many parts of one input, or how many of several files, are converted at once.
    int jobs;
    int part, parts; // only this stretch of so many, counted from 1, for burnish_join()
    void (*progress)(void *opaque,
                     const BurnishProgress *progress); // after each frame; one at a time
    void *opaque;
    // Sees each filtered frame before it is encoded; from several threads at once for a set of
    // stills, and only one job's or stream's at a time. It holds up the job, so it should only take
    // a reference.
    void (*preview)(void *opaque, const AVFrame *frame);
    void *preview_opaque;
} BurnishConvertParams;

// The output gets its name only when it is complete. A job that fails or is cancelled leaves the
// frames that it has done, if any, in NAME.partial.EXT.
//
// A live input is recorded until it is cancelled, which is no failure. If it is lost the file gets
// its name too, and then the job fails.
//
// Several inputs that are not one clip each get a file in the output folder, and live ones run at
// the same time. There a file that fails is reported, the others go on, and the job fails at the
// end.
//
// With `jobs`, finished parts wait in the folder NAME.EXT.parts, where the same job finds them
// again.
int burnish_convert(const BurnishConvertParams *params);

typedef struct BurnishJoinParams {
    BurnishInputParams input;   // that the parts were made from; they know their cut and frame rate
    const char *const *parts;   // in any order; ends with NULL
    BurnishOutputParams output; // its video options are not used
    BurnishObserver observer;
} BurnishJoinParams;

// Checks that the parts are all there and belong together, and writes their video as it is, with
// everything else that the input holds.
int burnish_join(const BurnishJoinParams *params);

#endif
