// The q key on the terminal, as a second way to end a live job.
#ifndef BURNISH_QUIT_KEY_H
#define BURNISH_QUIT_KEY_H

#include <stdbool.h>

// Another thread calls `on_press`. False if standard input is no terminal, or not ours to read.
bool quit_key_listen(void (*on_press)(void));

// Gives the terminal its settings back.
void quit_key_stop(void);

#endif
