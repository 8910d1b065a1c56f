// A V4L2 driver in place of the kernel's, for machines without a camera. Preloaded or linked in, it
// makes /dev/zero a camera, and /dev/full a virtual one that writes to the file `shown.yuv`.
//
// CAMERA_MODES   as in "YUYV 640x480@30,MJPG 1920x1080@30"
// CAMERA_JPEG    the file that MJPG modes send
// CAMERA_STILL   if it is set, all frames are the same
// CAMERA_FAULTS  a letter for each frame: l is lost, e has the error flag, c is cut short, and from
//                u on the camera is unplugged, which makes the file `unplugged`
//
// Frames are ready at whole periods of the monotonic clock. A YUYV frame shows that time, in
// microseconds, as 32 black or white squares along its top.
#include <errno.h>
#include <fcntl.h>
#include <libavutil/time.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <linux/videodev2.h>

enum {
    BUFFERS = 8,
    SQUARE = 8,
    SECOND = 1000000,
};

typedef struct Mode {
    uint32_t format, width, height, rate;
} Mode;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    Mode mode;
    int descriptor; // while it has buffers
    uint8_t *memory;
    uint32_t buffer_size, frame_size, last_buffer;
    bool is_queued[BUFFERS];
    int64_t first, next; // frame numbers
} camera = {.descriptor = -1};

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

// The `index`th mode that has those fields of `like` that are set.
static bool find_mode(Mode like, uint32_t index, Mode *mode)
{
    for (char *text = (char *)setting("CAMERA_MODES"); *text; text += *text == ',') {
        mode->format = v4l2_fourcc(text[0], text[1], text[2], text[3]);
        mode->width = (uint32_t)strtoul(text + 4, &text, 10);
        mode->height = (uint32_t)strtoul(text + 1, &text, 10);
        mode->rate = (uint32_t)strtoul(text + 1, &text, 10);
        if ((!like.format || like.format == mode->format) &&
            (!like.width || (like.width == mode->width && like.height == mode->height)) && !index--)
            return true;
    }
    return false;
}

static int make_buffers(int descriptor)
{
    const uint32_t raw_size = camera.mode.width * camera.mode.height * 2;
    camera.buffer_size = (raw_size | 0xffff) + 1;
    camera.frame_size = raw_size;
    const size_t size = (size_t)camera.buffer_size * BUFFERS;
    const int memory = memfd_create("camera", 0);
    if (memory < 0 || ftruncate(memory, (off_t)size) != 0 || dup2(memory, descriptor) < 0)
        return ENOMEM;
    camera.memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    close(memory);
    camera.descriptor = descriptor;
    for (uint32_t i = 0; i < raw_size; i++)
        camera.memory[i] = (uint8_t)(i % 2 ? 128 : 112 + (i * i * 2654435761U >> 27));
    FILE *jpeg =
        camera.mode.format == V4L2_PIX_FMT_MJPEG ? fopen(setting("CAMERA_JPEG"), "r") : NULL;
    if (jpeg) {
        camera.frame_size = (uint32_t)fread(camera.memory, 1, raw_size, jpeg);
        fclose(jpeg);
    }
    for (size_t i = 1; i < BUFFERS; i++)
        memcpy(camera.memory + i * camera.buffer_size, camera.memory, camera.frame_size);
    return 0;
}

static void draw_time(uint8_t *frame, uint32_t time_us)
{
    for (size_t y = 0; y < SQUARE; y++)
        for (size_t x = 0; x < 32UL * SQUARE && x < camera.mode.width; x++)
            frame[2 * (y * camera.mode.width + x)] = time_us >> (x / SQUARE) & 1 ? 235 : 16;
}

static int dequeue(struct v4l2_buffer *buffer)
{
    const int64_t time_us = camera.next * SECOND / camera.mode.rate;
    uint32_t index = camera.last_buffer;
    for (int i = 0; i < BUFFERS && !camera.is_queued[index = (index + 1) % BUFFERS];)
        i++;
    if (av_gettime_relative() < time_us || !camera.is_queued[index])
        return EAGAIN;
    const char *faults = setting("CAMERA_FAULTS");
    const char fault = faults[strnlen(faults, (size_t)(camera.next - camera.first))];
    if (fault == 'u') {
        close(creat("unplugged", S_IRUSR | S_IWUSR));
        return ENODEV;
    }
    camera.next++;
    if (fault == 'l')
        return EAGAIN;
    if (camera.mode.format == V4L2_PIX_FMT_YUYV && !*setting("CAMERA_STILL"))
        draw_time(camera.memory + (size_t)index * camera.buffer_size, (uint32_t)time_us);
    camera.is_queued[index] = false;
    buffer->index = camera.last_buffer = index;
    buffer->bytesused = fault == 'c' ? camera.frame_size / 2 : camera.frame_size;
    buffer->flags = fault == 'e' ? V4L2_BUF_FLAG_ERROR : 0;
    buffer->timestamp = (struct timeval){time_us / SECOND, time_us % SECOND};
    return 0;
}

static int stream(int descriptor, unsigned request, void *argument)
{
    struct v4l2_buffer *buffer = argument;
    switch (request) {
    case VIDIOC_REQBUFS:
        ((struct v4l2_requestbuffers *)argument)->count = BUFFERS;
        return make_buffers(descriptor);
    case VIDIOC_QUERYBUF:
        buffer->length = camera.buffer_size;
        buffer->m.offset = buffer->index * camera.buffer_size;
        return 0;
    case VIDIOC_QBUF:
        camera.is_queued[buffer->index] = true;
        return 0;
    case VIDIOC_STREAMON:
        camera.first = camera.next = av_gettime_relative() * camera.mode.rate / SECOND + 1;
        return 0;
    case VIDIOC_DQBUF:
        return dequeue(buffer);
    case VIDIOC_STREAMOFF:
        munmap(camera.memory, (size_t)camera.buffer_size * BUFFERS);
        camera.descriptor = -1;
        return 0;
    default:
        return ENOTTY;
    }
}

static int list_modes(unsigned request, void *argument)
{
    struct v4l2_fmtdesc *format = argument;
    struct v4l2_frmsizeenum *size = argument;
    struct v4l2_frmivalenum *rate = argument;
    Mode like = {request == VIDIOC_ENUM_FMT ? 0 : size->pixel_format, 0, 0, 0};
    if (request == VIDIOC_ENUM_FRAMEINTERVALS)
        like = (Mode){rate->pixel_format, rate->width, rate->height, 0};
    Mode mode;
    if (!find_mode(like, format->index, &mode))
        return EINVAL;
    if (request == VIDIOC_ENUM_FMT) {
        format->pixelformat = mode.format;
    } else if (request == VIDIOC_ENUM_FRAMESIZES) {
        size->type = V4L2_FRMSIZE_TYPE_DISCRETE;
        size->discrete = (struct v4l2_frmsize_discrete){mode.width, mode.height};
    } else {
        rate->type = V4L2_FRMIVAL_TYPE_DISCRETE;
        rate->discrete = (struct v4l2_fract){1, mode.rate};
    }
    return 0;
}

static int capture(int descriptor, unsigned request, void *argument)
{
    // By its offset, as other requests' arguments are less aligned than a v4l2_format.
    struct v4l2_pix_format *picture =
        (void *)((char *)argument + offsetof(struct v4l2_format, fmt.pix));
    struct v4l2_captureparm *timing = &((struct v4l2_streamparm *)argument)->parm.capture;
    switch (request) {
    case VIDIOC_QUERYCAP:
        ((struct v4l2_capability *)argument)->capabilities =
            V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
        return 0;
    case VIDIOC_G_INPUT:
    case VIDIOC_ENUMINPUT:
        return 0;
    case VIDIOC_ENUM_FMT:
    case VIDIOC_ENUM_FRAMESIZES:
    case VIDIOC_ENUM_FRAMEINTERVALS:
        return list_modes(request, argument);
    case VIDIOC_S_FMT:
        return find_mode((Mode){picture->pixelformat, picture->width, picture->height, 0}, 0,
                         &camera.mode)
                   ? 0
                   : EINVAL;
    case VIDIOC_G_FMT:
        *picture = (struct v4l2_pix_format){.colorspace = V4L2_COLORSPACE_SRGB};
        return 0;
    case VIDIOC_G_PARM:
        timing->capability = V4L2_CAP_TIMEPERFRAME;
        timing->timeperframe = (struct v4l2_fract){1, camera.mode.rate};
        return 0;
    case VIDIOC_S_PARM:
        camera.mode.rate = timing->timeperframe.denominator / timing->timeperframe.numerator;
        return 0;
    default:
        return stream(descriptor, request, argument);
    }
}

static int take_frames(int descriptor, unsigned request, void *argument)
{
    if (request == VIDIOC_QUERYCAP) {
        ((struct v4l2_capability *)argument)->capabilities = V4L2_CAP_VIDEO_OUTPUT;
    } else if (request == VIDIOC_S_FMT) {
        const int file = open("shown.yuv", O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
        dup2(file, descriptor);
        close(file);
    } else if (request == VIDIOC_STREAMON) { // without it, v4l2loopback takes no later writer
        close(creat("streamed", S_IRUSR));
    } else if (request != VIDIOC_G_FMT ||
               ((struct v4l2_format *)argument)->type != V4L2_BUF_TYPE_VIDEO_OUTPUT) {
        return EINVAL;
    }
    return 0;
}

int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    struct stat about;
    if (_IOC_TYPE(request) != 'V' || fstat(fd, &about) != 0)
        return (int)syscall(SYS_ioctl, fd, request, argument);
    pthread_mutex_lock(&lock);
    int error = ENOTTY;
    if (fd == camera.descriptor || about.st_rdev == makedev(1, 5))
        error = capture(fd, (unsigned)request, argument);
    else if (about.st_rdev == makedev(1, 7))
        error = take_frames(fd, (unsigned)request, argument);
    pthread_mutex_unlock(&lock);
    errno = error;
    return error ? -1 : 0;
}
