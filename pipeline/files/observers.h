// Observers that pass on less than they are told.
#ifndef BURNISH_OBSERVERS_H
#define BURNISH_OBSERVERS_H

#include "report.h"

#include <libavutil/dict.h>
#include <pthread.h>

// No warnings and no spans. `outer` must outlive it.
BurnishObserver only_errors_of(const BurnishObserver *outer);

// Each message once. It must not move while it is in use.
typedef struct Unrepeater {
    BurnishObserver outer;
    pthread_mutex_t lock;
    AVDictionary *said;
} Unrepeater;

BurnishObserver unrepeater_init(Unrepeater *unrepeater, const BurnishObserver *outer);
void unrepeater_uninit(Unrepeater *unrepeater);

#endif
