#include "input_pipe.h"

#include <fcntl.h>
#include <libavutil/error.h>
#include <libavutil/mem.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 1 << 16,
    LOOK_MS = 50
};

bool is_pipe(const char *path)
{
    struct stat about;
    return !strcmp(path, "-") || (stat(path, &about) == 0 && S_ISFIFO(about.st_mode));
}

static int read_some(void *opaque, uint8_t *data, int size)
{
    const InputPipe *pipe = opaque;
    while (!pipe->interrupt.callback(pipe->interrupt.opaque)) {
        if (poll(&(struct pollfd){pipe->descriptor, POLLIN, 0}, 1, LOOK_MS) <= 0)
            continue;
        const ssize_t count = read(pipe->descriptor, data, (size_t)size);
        if (count >= 0)
            return count ? (int)count : AVERROR_EOF;
        if (errno != EINTR && errno != EAGAIN)
            return AVERROR(errno);
    }
    return AVERROR_EXIT;
}

int input_pipe_open(InputPipe *pipe, const char *path, AVIOInterruptCB interrupt)
{
    // Without O_NONBLOCK, opening a named pipe waits for its writer.
    const int descriptor = strcmp(path, "-") ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                                             : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0)
        return AVERROR(errno);
    uint8_t *buffer = av_malloc(BUFFER_BYTES);
    *pipe = (InputPipe){
        buffer ? avio_alloc_context(buffer, BUFFER_BYTES, 0, pipe, read_some, NULL, NULL) : NULL,
        descriptor, interrupt};
    if (pipe->io)
        return 0;
    av_free(buffer);
    close(descriptor);
    return AVERROR(ENOMEM);
}

void input_pipe_close(InputPipe *pipe)
{
    if (!pipe->io)
        return;
    av_freep(&pipe->io->buffer);
    avio_context_free(&pipe->io);
    close(pipe->descriptor);
}
