// The thread that has the reader and the engines, so that the window never waits for either.
#ifndef BURNISH_PROJECTOR_H
#define BURNISH_PROJECTOR_H

#include "bell.h"
#include "journal.h"
#include "runner.h"
#include "tuner.h"

typedef struct Projector Projector;

typedef struct ProjectorParams {
    BurnishInputParams input; // what these two point to must outlive the projector
    BurnishEngineParams engine;
    int streams; // that share the machine
    Clock *clock;
    Journal *journal;
    Journal *chain_journal; // for what every stream would say alike, of a change or a reload
    Bell *bell;             // rings whenever there is something new to take
} ProjectorParams;

typedef struct ProjectorState {
    int failure;
    BurnishReader *reader; // once it is open: for its info and its sound
    int width, height;     // of the input as it is shown, once a frame has been read
    bool has_ended;        // no shot will come before the next cue
    bool is_waiting;       // for a live input to return
    bool is_starved;       // the input has given nothing for a while
    int64_t busy_since_us; // with a cue or a change; else 0
    int64_t next_due_us;   // of the next shot: INT64_MIN for at once, INT64_MAX if there is none
    int64_t read, filtered, dropped;
    int64_t lost; // of those dropped: by a live input, through no fault of the chain
} ProjectorState;

// The thread opens the input, so this does not wait for it.
int projector_open(Projector **projector, const ProjectorParams *params);

// Asks it to end, so that several can do so at once. As for closing, it may be NULL.
void projector_stop(Projector *projector);

// Gives the chain as it stands, for av_free(); NULL if it never had one.
char *projector_close(Projector **projector);

// Returns the request that its shots will carry.
int64_t projector_cue(Projector *projector, Cue cue);
void projector_change(Projector *projector, const Change *change);
void projector_set_mode(Projector *projector, bool is_paused, bool needs_originals);

ProjectorState projector_state(Projector *projector);

// Replaces `shot` with the next, which must be due by `time_us`.
bool projector_take(Projector *projector, int64_t time_us, Shot *shot);

// Gives the shot that was taken last its original, if that has been made since.
bool projector_take_original(Projector *projector, Shot *shot);

// Gives a value that it went back to, as a frame failed on a newer one.
bool projector_take_reversal(Projector *projector, Change *change);

// Replaces `rows` if they have changed, and no change is under way.
bool projector_take_rows(Projector *projector, Rows *rows);

#endif
