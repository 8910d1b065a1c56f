// Standard input or a named pipe, read so that a writer that stalls cannot hold up a cancellation.
#ifndef BURNISH_INPUT_PIPE_H
#define BURNISH_INPUT_PIPE_H

#include <libavformat/avio.h>
#include <stdbool.h>

// Zeroed is closed. It must not move while it is open.
typedef struct InputPipe {
    AVIOContext *io;
    int descriptor;
    AVIOInterruptCB interrupt;
} InputPipe;

bool is_pipe(const char *path);

// It reports nothing.
int input_pipe_open(InputPipe *pipe, const char *path, AVIOInterruptCB interrupt);
void input_pipe_close(InputPipe *pipe);

#endif
