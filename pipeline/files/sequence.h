// Picture files as the frames of one clip.
#ifndef BURNISH_SEQUENCE_H
#define BURNISH_SEQUENCE_H

#include "file_list.h"

#include <burnish.h>
#include <libavcodec/packet.h>

// Whether the input is several paths, or a folder.
bool names_many(const BurnishInputParams *input);

// Whether the input's paths together are one clip.
bool is_sequence(const BurnishInputParams *input);

// Every file that the input's paths stand for, with folders and patterns expanded.
int list_inputs(FileList *files, const BurnishInputParams *input, const BurnishObserver *observer);

// The frames in order. It warns of gaps in their numbers.
int sequence_list(FileList *files, const BurnishInputParams *input,
                  const BurnishObserver *observer);

// Whether stills are many, and numbered without a break.
bool looks_like_sequence(const FileList *files);

// The whole file as one packet. It reports nothing.
int read_picture_file(const char *path, AVPacket *packet);

#endif
