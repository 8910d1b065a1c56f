#include "camera.h"

#include "device_format.h"
#include "files/file_list.h"
#include "files/no_observer.h"
#include "video_device.h"

#include <glob.h>
#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <math.h>

static const AVRational USUAL_RATE = {30, 1};
static const double RATE_TOLERANCE = 0.01; // 29.97 will do for 30

static bool is_near(AVRational rate, AVRational wanted)
{
    return fabs(av_q2d(rate) / av_q2d(wanted) - 1) <= RATE_TOLERANCE;
}

static bool fits(const BurnishCameraMode *mode, const BurnishCameraMode *wish)
{
    return (!wish->format || !strcmp(mode->format, wish->format)) &&
           (!wish->width || (mode->width == wish->width && mode->height == wish->height)) &&
           (!wish->rate.num || !mode->rate.num || is_near(mode->rate, wish->rate));
}

// How far it is too slow. A rate that the camera does not tell is taken to be enough.
static double shortfall(const BurnishCameraMode *mode, AVRational wanted)
{
    return !mode->rate.num || is_near(mode->rate, wanted)
               ? 0
               : fmax(av_q2d(wanted) - av_q2d(mode->rate), 0);
}

static bool is_better(const BurnishCameraMode *mode, const BurnishCameraMode *best,
                      AVRational wanted)
{
    const int64_t gain = (int64_t)mode->width * mode->height - (int64_t)best->width * best->height;
    if (shortfall(mode, wanted) != shortfall(best, wanted))
        return shortfall(mode, wanted) < shortfall(best, wanted);
    if (gain)
        return gain > 0;
    return av_nearer_q(wanted, mode->rate, best->rate) > 0;
}

// NULL if none fits.
static const BurnishCameraMode *choose(const BurnishCameraMode *modes, int count,
                                       const BurnishCameraMode *wish)
{
    const BurnishCameraMode *best = NULL;
    for (int i = 0; i < count; i++)
        if (fits(&modes[i], wish) &&
            (!best || is_better(&modes[i], best, wish->rate.num ? wish->rate : USUAL_RATE)))
            best = &modes[i];
    return best;
}

static int refuse_wish(const char *path, const BurnishCameraMode *wish,
                       const BurnishObserver *observer)
{
    char text[128] = "";
    if (wish->width)
        av_strlcatf(text, sizeof text, " of %dx%d", wish->width, wish->height);
    if (wish->format)
        av_strlcatf(text, sizeof text, " in %s", wish->format);
    if (wish->rate.num)
        av_strlcatf(text, sizeof text, " at %.4g fps", av_q2d(wish->rate));
    return report_error(observer, AVERROR(EINVAL),
                        "%s has no mode%s; `burnish devices` lists the cameras' modes", path,
                        *text ? text : " that FFmpeg can read");
}

static int refuse_idle(const VideoDevice *device, const char *path, const BurnishObserver *observer)
{
    return report_error(observer, AVERROR(ENODEV), "%s gives no pictures%s", path,
                        device->takes_frames ? " until a program writes to it"
                                             : "; `burnish devices` lists the cameras");
}

static int choose_mode(const VideoDevice *device, const BurnishInputParams *params,
                       BurnishCameraMode *mode, const BurnishObserver *observer)
{
    // FFmpeg's users name the demuxer.
    const bool names_format = params->format && !av_match_name(params->format, "v4l2,video4linux2");
    const BurnishCameraMode wish = {names_format ? params->format : NULL, params->width,
                                    params->height, params->frame_rate};
    *mode = wish;
    mode->rate = wish.rate.num ? wish.rate : USUAL_RATE;
    BurnishCameraMode *modes = NULL;
    const int count = video_device_modes(device, mode, &modes);
    if (count < 0)
        return report_no_memory(observer);
    const BurnishCameraMode *best = choose(modes, count, &wish);
    const int status = best ? 0
                       : !count && device->takes_frames
                           ? refuse_idle(device, params->path, observer)
                           : refuse_wish(params->path, &wish, observer);
    if (best)
        *mode = (BurnishCameraMode){best->format, best->width, best->height,
                                    best->rate.num ? best->rate : wish.rate};
    av_free(modes);
    return status;
}

static int open_in_mode(AVFormatContext **format, const char *path, const BurnishCameraMode *mode,
                        AVDictionary **options)
{
    char text[128];
    snprintf(text, sizeof text, "input_format=%s,video_size=%dx%d", mode->format, mode->width,
             mode->height);
    if (mode->rate.num)
        av_strlcatf(text, sizeof text, ",framerate=%d/%d", mode->rate.num, mode->rate.den);
    const int status = av_dict_parse_string(options, text, "=", ",", AV_DICT_DONT_OVERWRITE);
    (*format)->flags |= AVFMT_FLAG_NONBLOCK;
    return status < 0 ? status : avformat_open_input(format, path, camera_format(), options);
}

static void check_grant(const AVStream *video, const BurnishInputParams *params,
                        const BurnishObserver *observer)
{
    const AVCodecParameters *granted = video->codecpar;
    if ((params->width && (granted->width != params->width || granted->height != params->height)) ||
        (params->frame_rate.num && !is_near(video->avg_frame_rate, params->frame_rate)))
        report_warning(observer, "%s gives %dx%d at %.4g fps, and not what was asked for",
                       params->path, granted->width, granted->height,
                       av_q2d(video->avg_frame_rate));
}

static int start(const VideoDevice *device, AVFormatContext **format,
                 const BurnishInputParams *params, AVDictionary **options,
                 const BurnishObserver *observer)
{
    if (!device->captures)
        return refuse_idle(device, params->path, observer);
    BurnishCameraMode mode;
    int status = choose_mode(device, params, &mode, observer);
    if (status < 0)
        return status;
    status = open_in_mode(format, params->path, &mode, options);
    if (status < 0)
        return video_device_refused(params->path, status, observer);
    video_device_describe(device, (*format)->streams[0]->codecpar);
    check_grant((*format)->streams[0], params, observer);
    return 0;
}

int camera_open(AVFormatContext **format, const BurnishInputParams *params, AVDictionary **options,
                const BurnishObserver *observer)
{
    VideoDevice device;
    int status = video_device_open(&device, params->path);
    if (status < 0)
        return video_device_refused(params->path, status, observer);
    status = start(&device, format, params, options, observer);
    video_device_close(&device);
    return status;
}

static int list_camera(const char *path, BurnishCameraVisitor *visit, void *opaque,
                       const BurnishObserver *observer)
{
    VideoDevice device;
    const int status = video_device_open(&device, path);
    if (status < 0) {
        report_warning(observer, "cannot open %s: %s", path, av_err2str(status));
        return 0;
    }
    BurnishCameraMode *modes = NULL;
    const BurnishCameraMode usual = {.rate = USUAL_RATE};
    const int count = device.captures ? video_device_modes(&device, &usual, &modes) : 0;
    if (count > 0 || (!count && device.takes_frames))
        visit(opaque, &(BurnishCameraInfo){path, device.name, device.takes_frames, modes, count,
                                           choose(modes, count, &(BurnishCameraMode){0})});
    av_free(modes);
    video_device_close(&device);
    return count < 0 ? report_no_memory(observer) : 0;
}

int burnish_camera_list(BurnishCameraVisitor *visit, void *opaque, const BurnishObserver *observer)
{
    observer = observer_or_none(observer);
    glob_t found = {0};
    FileList paths = {0};
    int status = 0;
    glob("/dev/video[0-9]*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && status >= 0; i++)
        status = file_list_add(&paths, av_strdup(found.gl_pathv[i]), observer);
    globfree(&found);
    file_list_sort(&paths);
    for (int i = 0; i < paths.count && status >= 0; i++)
        status = list_camera(paths.paths[i], visit, opaque, observer);
    file_list_free(&paths);
    return status;
}
