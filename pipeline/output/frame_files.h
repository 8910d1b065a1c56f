// An output with a picture file for each frame: a pattern, or a folder for a sequence.
#ifndef BURNISH_FRAME_FILES_H
#define BURNISH_FRAME_FILES_H

#include "input/demuxer.h"

typedef struct FrameFiles {
    const BurnishOutputParams *params;
    const Demuxer *input;
    FileList names; // one for each picture of a sequence
    int64_t written, last_index;
} FrameFiles;

// Refuses names that collide or are taken. Needs frame_files_close() whatever it returns.
int frame_files_open(FrameFiles *files, const BurnishOutputParams *params, const Demuxer *input);

// Refuses names that are taken, or are among `inputs`.
int frame_files_protect(const FrameFiles *files, const FileList *inputs);

// A sequence's frames keep their numbers; those of a video count from 1.
int frame_files_write(FrameFiles *files, const AVPacket *picture);
void frame_files_close(FrameFiles *files);

#endif
