#include "video_device.h"

#include "report.h"

#include <fcntl.h>
#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <libavutil/pixdesc.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/time.h>
#include <unistd.h>

#include <linux/videodev2.h>

enum {
    VIDEO_MAJOR = 81
};

// Best first: colour before gray, and what needs no decoder before what does.
static const struct {
    uint32_t code;
    const char *name;
} formats[] = {
    {V4L2_PIX_FMT_YUYV, "yuyv422"},       {V4L2_PIX_FMT_UYVY, "uyvy422"},
    {V4L2_PIX_FMT_YUV422P, "yuv422p"},    {V4L2_PIX_FMT_NV12, "nv12"},
    {V4L2_PIX_FMT_YUV420, "yuv420p"},     {V4L2_PIX_FMT_RGB24, "rgb24"},
    {V4L2_PIX_FMT_BGR24, "bgr24"},        {V4L2_PIX_FMT_BGR32, "bgr0"},
    {V4L2_PIX_FMT_MJPEG, "mjpeg"},        {V4L2_PIX_FMT_JPEG, "mjpeg"},
    {V4L2_PIX_FMT_H264, "h264"},          {V4L2_PIX_FMT_RGB565, "rgb565le"},
    {V4L2_PIX_FMT_SBGGR8, "bayer_bggr8"}, {V4L2_PIX_FMT_SGBRG8, "bayer_gbrg8"},
    {V4L2_PIX_FMT_SGRBG8, "bayer_grbg8"}, {V4L2_PIX_FMT_SRGGB8, "bayer_rggb8"},
    {V4L2_PIX_FMT_Y16, "gray16le"},       {V4L2_PIX_FMT_GREY, "gray"},
};

int video_device_open(VideoDevice *device, const char *path)
{
    *device = (VideoDevice){.descriptor = open(path, O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)};
    if (device->descriptor < 0)
        return AVERROR(errno);
    struct v4l2_capability about = {0};
    if (ioctl(device->descriptor, VIDIOC_QUERYCAP, &about) != 0) {
        const int status = AVERROR(errno);
        video_device_close(device);
        return status;
    }
    const uint32_t abilities =
        about.capabilities & V4L2_CAP_DEVICE_CAPS ? about.device_caps : about.capabilities;
    device->captures = abilities & V4L2_CAP_VIDEO_CAPTURE;
    device->takes_frames = abilities & V4L2_CAP_VIDEO_OUTPUT;
    av_strlcpy(device->name, (const char *)about.card, sizeof device->name);
    return 0;
}

void video_device_close(VideoDevice *device)
{
    close(device->descriptor);
}

bool is_video_device(const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return av_strstart(path, "/dev/video", NULL) || av_strstart(path, "/dev/v4l/", NULL);
    if (!S_ISCHR(about.st_mode))
        return false;
    VideoDevice device;
    const bool answers = video_device_open(&device, path) >= 0;
    if (answers)
        video_device_close(&device);
    return answers || major(about.st_rdev) == VIDEO_MAJOR;
}

int video_device_refused(const char *path, int status, const BurnishObserver *observer)
{
    const char *advice = "`burnish devices` lists the cameras";
    if (status == AVERROR(EBUSY))
        advice = "close the program that is using it";
    else if (status == AVERROR(EACCES))
        advice = "cameras need a user in the group 'video'";
    return report_error(observer, status, "cannot open %s: %s; %s", path, av_err2str(status),
                        advice);
}

typedef struct Search {
    int descriptor;
    const BurnishCameraMode *wish;
    uint32_t code;
    BurnishCameraMode mode, *modes;
    int count;
    bool lacks_memory;
} Search;

static void add_mode(Search *search, AVRational rate)
{
    search->mode.rate = rate;
    search->lacks_memory |= !av_dynarray2_add((void **)&search->modes, &search->count,
                                              sizeof search->mode, (const uint8_t *)&search->mode);
}

static AVRational rate_of(struct v4l2_fract interval)
{
    AVRational rate = {0, 1};
    if (interval.numerator)
        av_reduce(&rate.num, &rate.den, interval.denominator, interval.numerator, INT_MAX);
    return rate;
}

static void add_rates(Search *search, uint32_t width, uint32_t height)
{
    search->mode.width = (int)width;
    search->mode.height = (int)height;
    struct v4l2_frmivalenum entry = {
        .pixel_format = search->code, .width = width, .height = height};
    for (; ioctl(search->descriptor, VIDIOC_ENUM_FRAMEINTERVALS, &entry) == 0; entry.index++) {
        if (entry.type == V4L2_FRMIVAL_TYPE_DISCRETE) {
            add_mode(search, rate_of(entry.discrete));
            continue;
        }
        const AVRational wish = search->wish->rate;
        if (av_cmp_q(wish, rate_of(entry.stepwise.max)) >= 0 &&
            av_cmp_q(wish, rate_of(entry.stepwise.min)) < 0)
            add_mode(search, wish);
        add_mode(search, rate_of(entry.stepwise.min));
        return;
    }
    if (!entry.index)
        add_mode(search, (AVRational){0, 1});
}

static void add_range_of_sizes(Search *search, const struct v4l2_frmsize_stepwise *range)
{
    const uint32_t sizes[][2] = {{(uint32_t)search->wish->width, (uint32_t)search->wish->height},
                                 {640, 480},
                                 {1280, 720},
                                 {1920, 1080},
                                 {range->max_width, range->max_height}};
    for (size_t i = !search->wish->width; i < FF_ARRAY_ELEMS(sizes); i++)
        if (sizes[i][0] >= range->min_width && sizes[i][0] <= range->max_width &&
            sizes[i][1] >= range->min_height && sizes[i][1] <= range->max_height)
            add_rates(search, sizes[i][0], sizes[i][1]);
}

static bool get_format(int descriptor, enum v4l2_buf_type type, struct v4l2_pix_format *picture)
{
    struct v4l2_format format = {.type = type};
    const bool is_known = ioctl(descriptor, VIDIOC_G_FMT, &format) == 0;
    *picture = format.fmt.pix;
    return is_known;
}

static void add_sizes(Search *search)
{
    struct v4l2_frmsizeenum entry = {.pixel_format = search->code};
    for (; ioctl(search->descriptor, VIDIOC_ENUM_FRAMESIZES, &entry) == 0; entry.index++) {
        if (entry.type != V4L2_FRMSIZE_TYPE_DISCRETE) {
            add_range_of_sizes(search, &entry.stepwise);
            return;
        }
        add_rates(search, entry.discrete.width, entry.discrete.height);
    }
    // Capture cards list no sizes: theirs follows the signal, and some can scale it.
    struct v4l2_pix_format now;
    if (!entry.index && search->wish->width)
        add_rates(search, (uint32_t)search->wish->width, (uint32_t)search->wish->height);
    else if (!entry.index && get_format(search->descriptor, V4L2_BUF_TYPE_VIDEO_CAPTURE, &now))
        add_rates(search, now.width, now.height);
}

static bool offers(int descriptor, uint32_t code)
{
    struct v4l2_fmtdesc entry = {.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
    for (; ioctl(descriptor, VIDIOC_ENUM_FMT, &entry) == 0; entry.index++)
        if (entry.pixelformat == code)
            return true;
    return false;
}

int video_device_modes(const VideoDevice *device, const BurnishCameraMode *wish,
                       BurnishCameraMode **modes)
{
    Search search = {.descriptor = device->descriptor, .wish = wish};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(formats); i++) {
        search.code = formats[i].code;
        search.mode.format = formats[i].name;
        if (offers(device->descriptor, search.code))
            add_sizes(&search);
    }
    if (search.lacks_memory)
        av_freep(&search.modes);
    *modes = search.modes;
    return search.lacks_memory ? AVERROR(ENOMEM) : search.count;
}

static enum AVColorSpace matrix_of(const struct v4l2_pix_format *picture)
{
    switch (picture->ycbcr_enc ? picture->ycbcr_enc
                               : (uint32_t)V4L2_MAP_YCBCR_ENC_DEFAULT(picture->colorspace)) {
    case V4L2_YCBCR_ENC_709:
    case V4L2_YCBCR_ENC_XV709:
        return AVCOL_SPC_BT709;
    case V4L2_YCBCR_ENC_BT2020:
        return AVCOL_SPC_BT2020_NCL;
    case V4L2_YCBCR_ENC_SMPTE240M:
        return AVCOL_SPC_SMPTE240M;
    default:
        return AVCOL_SPC_SMPTE170M;
    }
}

void video_device_describe(const VideoDevice *device, AVCodecParameters *video)
{
    struct v4l2_pix_format now;
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(video->format);
    if (video->codec_id != AV_CODEC_ID_RAWVIDEO || !layout ||
        !get_format(device->descriptor, V4L2_BUF_TYPE_VIDEO_CAPTURE, &now))
        return;
    // Without a stated order, 525-line television has its bottom field first.
    const bool is_woven = now.field == V4L2_FIELD_INTERLACED;
    if (now.field == V4L2_FIELD_INTERLACED_BT || (is_woven && now.height == 480))
        video->field_order = AV_FIELD_BB;
    else
        video->field_order =
            is_woven || now.field == V4L2_FIELD_INTERLACED_TB ? AV_FIELD_TT : AV_FIELD_PROGRESSIVE;
    if (layout->nb_components < 3 || (layout->flags & AV_PIX_FMT_FLAG_RGB))
        return;
    const bool is_full = now.quantization ? now.quantization == V4L2_QUANTIZATION_FULL_RANGE
                                          : now.colorspace == V4L2_COLORSPACE_JPEG;
    video->color_range = is_full ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    video->color_space = matrix_of(&now);
}

bool video_device_announce(const VideoDevice *device, int width, int height, AVRational rate)
{
    struct v4l2_streamparm timing = {
        .type = V4L2_BUF_TYPE_VIDEO_OUTPUT,
        .parm.output.timeperframe = {(uint32_t)rate.den, (uint32_t)rate.num}};
    ioctl(device->descriptor, VIDIOC_S_PARM, &timing);
    // v4l2loopback 0.12 takes another writer only after one that has streamed is closed.
    ioctl(device->descriptor, VIDIOC_STREAMON, &timing.type);
    struct v4l2_pix_format now;
    return !get_format(device->descriptor, V4L2_BUF_TYPE_VIDEO_CAPTURE, &now) ||
           (now.width == (uint32_t)width && now.height == (uint32_t)height);
}
