// What a DV tape keeps inside its frames (IEC 61834).
#ifndef BURNISH_DV_H
#define BURNISH_DV_H

#include <libavformat/avformat.h>
#include <stdbool.h>

// Whether the input's sound is taken out of the frames, where its rate may change at any one.
bool dv_holds_sound(const AVFormatContext *format, const AVStream *video);

// The rate of one frame's sound, told by its length.
int dv_sound_rate(const AVPacket *sound, AVRational frame_rate);

// Adds the frame's "timecode", and its recording date as "creation_time", where it has them.
int dv_read_tags(const AVPacket *frame, AVRational frame_rate, AVDictionary **tags);

#endif
