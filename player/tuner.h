// The chain as a list of rows, and changes to it that can be taken back.
#ifndef BURNISH_TUNER_H
#define BURNISH_TUNER_H

#include <burnish.h>

// A filter's heading, or one of its options.
typedef struct Row {
    int link;
    int option; // -1 for the heading
    BurnishLinkInfo about;
    BurnishOptionInfo info;
} Row;

typedef struct Rows {
    Row *items; // for av_free()
    int count;
} Rows;

// For a heading the value is "1" or "0", for on and off.
typedef struct Change {
    int link, option;
    char value[1024];
    int retry_step; // added once to a whole number that is refused, as some take only odd ones
} Change;

enum {
    MOST_CHANGES = 64
};

typedef struct Changes {
    Change items[MOST_CHANGES];
    int count;
} Changes;

// In place of any earlier one to the same row. A full list loses its oldest.
void changes_add(Changes *changes, const Change *change);
void changes_forget_row(Changes *changes, const Change *change);

bool rows_read(Rows *rows, const BurnishEngine *engine);

// Returns whether the chain took it. If so, `undo` gains the way back.
bool change_apply(BurnishEngine *engine, const Change *change, Changes *undo);

#endif
