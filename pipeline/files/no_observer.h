// Callers of the public functions may pass NULL for an observer; inside there always is one.
#ifndef BURNISH_NO_OBSERVER_H
#define BURNISH_NO_OBSERVER_H

#include <burnish/observer.h>

static inline const BurnishObserver *observer_or_none(const BurnishObserver *observer)
{
    static const BurnishObserver none = {0};
    return observer ? observer : &none;
}

#endif
