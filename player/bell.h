// Lets other threads end the main thread's wait for events. SDL_PushEvent() does that by a message
// to the X11 window, and the program dies if one arrives after the window has gone.
#ifndef BURNISH_BELL_H
#define BURNISH_BELL_H

#include <SDL.h>
#include <pthread.h>
#include <stdbool.h>

typedef struct Bell {
    pthread_mutex_t lock;
    pthread_cond_t signal;
    bool has_rung;
    int64_t stirred_us; // by the last ring or event
} Bell;

void bell_init(Bell *bell);
void bell_ring(Bell *bell);

// Until there is an event to poll or a ring, and at most that long. After a long quiet it sleeps in
// SDL, and may miss a ring for a tenth of a second.
void bell_wait(Bell *bell, int64_t duration_us);

// A condition variable whose waits do not depend on the time of day.
void steady_cond_init(pthread_cond_t *signal);
void steady_cond_wait(pthread_cond_t *signal, pthread_mutex_t *lock, int64_t duration_us);

#endif
