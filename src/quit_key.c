#include "quit_key.h"

#include <pthread.h>
#include <signal.h>
#include <termios.h>
#include <unistd.h>

static void (*pressed)(void);
static struct termios settings;

static bool is_in_foreground(void)
{
    return tcgetpgrp(STDIN_FILENO) == getpgrp();
}

static void *read_keys(void *unused)
{
    for (char key = 0; read(STDIN_FILENO, &key, 1) == 1;) {
        if (key == 'q' || key == 'Q') {
            pressed();
            break;
        }
    }
    return unused;
}

bool quit_key_listen(void (*on_press)(void))
{
    if (!is_in_foreground() || tcgetattr(STDIN_FILENO, &settings) != 0)
        return false;
    // Or reading would stop a recording that is sent to the background.
    signal(SIGTTIN, SIG_IGN);
    struct termios key_by_key = settings;
    key_by_key.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    key_by_key.c_cc[VMIN] = 1;
    key_by_key.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &key_by_key);
    pressed = on_press;
    pthread_t thread;
    return pthread_create(&thread, NULL, read_keys, NULL) == 0 && pthread_detach(thread) == 0;
}

void quit_key_stop(void)
{
    if (pressed && is_in_foreground())
        tcsetattr(STDIN_FILENO, TCSANOW, &settings);
}
