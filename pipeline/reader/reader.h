// Decoding and filtering, each on a thread, joined to the caller by bounded queues.
#ifndef BURNISH_READER_H
#define BURNISH_READER_H

#include "input/stretch.h"

// A reader of every stream, from start to end, that keeps what it can of a live input. Between
// these two the source may be looked at. Both leave a reader that must be closed.
int reader_open_input(BurnishReader **reader, const BurnishInputParams *input,
                      const BurnishObserver *observer);
int reader_start(BurnishReader *reader, const BurnishEngineParams *engine);

// In place of reader_start(), and again for each further stretch: gives the results of its frames
// and of those around it. The stretch is the reader's until they have ended.
int reader_start_stretch(BurnishReader *reader, const BurnishEngineParams *engine,
                         Stretch *stretch);

// Ends its threads, so that the demuxer may be looked at until the next stretch.
void reader_stop_workers(BurnishReader *reader);

const Source *reader_source(const BurnishReader *reader);
const Demuxer *reader_demuxer(const BurnishReader *reader);

// That of the results, once one has been read.
AVRational reader_frame_rate(const BurnishReader *reader);

// The next filtered frame, or packet of another stream. Packets overtake frames that are in the
// engine.
int reader_next(BurnishReader *reader, Item *item, bool wait);

#endif
