// Plays a reader's sound while the clock runs, and keeps the clock to the sound card's pace.
#ifndef BURNISH_SPEAKER_H
#define BURNISH_SPEAKER_H

#include "clock.h"

#include <SDL.h>
#include <burnish.h>
#include <stdatomic.h>

typedef struct Speaker {
    BurnishReader *reader; // NULL if there is nothing to play, or nothing to play it on
    Clock *clock;
    const BurnishObserver *observer;
    SDL_AudioDeviceID device;
    atomic_bool is_muted;
    atomic_bool has_jumped; // set it after a seek, before the clock runs again
    atomic_bool has_more;   // the sound did not run out in the last buffer

    // The device's thread has these, while it is open.
    BurnishSound piece;
    int played; // of its samples
    bool is_in_step;
} Speaker;

// Without a sound device it warns, once, and stays silent.
void speaker_open(Speaker *speaker);

// While it is closed: lets the sound up to the clock's time go by unheard, so that none piles up.
void speaker_skip(Speaker *speaker);

// An open device is fed silence a hundred times a second, so a long pause closes it.
void speaker_close(Speaker *speaker);

#endif
