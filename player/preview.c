// `convert --preview`. The job runs on a thread, and never waits for the window.
#include "player.h"

#include "bell.h"
#include "tell.h"
#include "viewing.h"

#include <inttypes.h>
#include <libavutil/avstring.h>
#include <libavutil/cpu.h>
#include <libavutil/mem.h>
#include <libavutil/time.h>
#include <stdatomic.h>

enum {
    FOOT_HEIGHT = 32,
    // After showing a frame it rests so long that it takes one part in this many of the machine.
    FILE_PARTS = 50,
    LIVE_PARTS = 4, // a camera sets its own pace
    SHORTEST_REST_US = 20000,
    LONGEST_REST_US = 1000000,
};

typedef struct Preview {
    const BurnishConvertParams *params;
    BurnishObserver gentle; // makes the window's errors warnings
    int status;
    atomic_bool is_done, stops_job;
    Bell bell;

    pthread_mutex_t lock;
    bool wants_frame;
    AVFrame *frame;
    BurnishProgress progress;

    BurnishDevice *own_device;
    BurnishEngine *engine;
    Canvas canvas;
    Viewport viewport;
    Shot shot;
    Spot held;
    int64_t resting_until_us;
} Preview;

static void see_frame(void *opaque, const AVFrame *frame)
{
    Preview *preview = opaque;
    pthread_mutex_lock(&preview->lock);
    if (preview->wants_frame) {
        preview->frame = av_frame_clone(frame);
        preview->wants_frame = false;
        bell_ring(&preview->bell);
    }
    pthread_mutex_unlock(&preview->lock);
}

static void see_progress(void *opaque, const BurnishProgress *progress)
{
    Preview *preview = opaque;
    pthread_mutex_lock(&preview->lock);
    preview->progress = *progress;
    pthread_mutex_unlock(&preview->lock);
    if (preview->params->progress)
        preview->params->progress(preview->params->opaque, progress);
}

static bool is_cancelled(void *opaque)
{
    Preview *preview = opaque;
    const BurnishInputParams *input = &preview->params->input;
    return preview->stops_job || (input->cancelled && input->cancelled(input->opaque));
}

static void warn(void *opaque, BurnishLevel level, const char *text)
{
    if (level == BURNISH_ERROR)
        tell(&((Preview *)opaque)->params->engine.observer, BURNISH_WARNING,
             "%s; encoding goes on without a preview", text);
}

static void *convert(void *opaque)
{
    Preview *preview = opaque;
    BurnishConvertParams params = *preview->params;
    params.preview = see_frame;
    params.progress = see_progress;
    params.input.cancelled = is_cancelled;
    params.preview_opaque = params.opaque = params.input.opaque = preview;
    preview->status = burnish_convert(&params);
    preview->is_done = true;
    bell_ring(&preview->bell);
    return NULL;
}

static void draw(Preview *preview, const BurnishProgress *progress)
{
    Canvas *canvas = &preview->canvas;
    canvas_begin(canvas);
    const SDL_Rect foot = {0, canvas->height - FOOT_HEIGHT, canvas->width, FOOT_HEIGHT};
    const int y = foot.y + foot.h / 2 + 1;
    viewport_draw(&preview->viewport, canvas, (SDL_Rect){0, 0, foot.w, foot.y}, &preview->shot,
                  VIEW_RESULT, false);
    canvas_fill(canvas, foot, INK_SURFACE);
    canvas_fill(canvas, (SDL_Rect){0, foot.y, (int)(foot.w * progress->fraction), 3}, INK_ACCENT);
    char text[128];
    snprintf(text, sizeof text, "%s    %" PRId64 " frames",
             progress->is_live ? "Recording" : "Encoding", progress->frames);
    if (progress->fraction >= 0)
        av_strlcatf(text, sizeof text, "    %.0f%%", 100 * progress->fraction);
    if (progress->dropped)
        av_strlcatf(text, sizeof text, "    %" PRId64 " dropped", progress->dropped);
    const int left = 14 + canvas_text(canvas, 14, y, (Style){.ink = INK_TEXT}, "%s", text).x;
    canvas_text(canvas, foot.w - 14, y,
                (Style){INK_DIM, .align = ALIGN_RIGHT, .width = FFMAX(foot.w - left - 28, 1)},
                progress->is_live ? "Q ends the recording" : "Q closes this; encoding goes on");
    SDL_RenderPresent(canvas->renderer);
}

static int open_engine(Preview *preview)
{
    BurnishEngineParams params = {.device = preview->params->engine.device,
                                  .queues = 1,
                                  .for_display = true,
                                  .observer = preview->gentle};
    const int status =
        params.device ? 0 : burnish_device_open(&preview->own_device, NULL, &preview->gentle);
    params.device = params.device ? params.device : preview->own_device;
    return status < 0 ? status : burnish_engine_open(&preview->engine, &params);
}

static int show(Preview *preview, const AVFrame *frame, const BurnishProgress *progress)
{
    Shot *shot = &preview->shot;
    const int64_t start_us = av_gettime_relative();
    int status = preview->engine ? 0 : open_engine(preview);
    if (status >= 0)
        status = develop(preview->engine, frame, shot->result);
    const bool is_first = !shot->serial++;
    if (status >= 0 && is_first)
        status = canvas_open(&preview->canvas, (SDL_Point){shown_width(frame), frame->height},
                             (SDL_Point){0, FOOT_HEIGHT}, &preview->gentle);
    if (status < 0)
        return status;
    if (is_first) {
        SDL_SetWindowTitle(preview->canvas.window, "Preview - Burnish");
        SDL_RenderSetVSync(preview->canvas.renderer, false); // that wait would count as work
    }
    draw(preview, progress);
    const int64_t now_us = av_gettime_relative();
    const int64_t parts = progress->is_live ? LIVE_PARTS : FILE_PARTS;
    const int64_t work_us = is_first ? 0 : now_us - start_us;
    preview->resting_until_us =
        start_us + av_clip64(work_us * parts / av_cpu_count(), SHORTEST_REST_US, LONGEST_REST_US);
    return 0;
}

// Returns false when the user closes it.
static bool handle_events(Preview *preview, const BurnishProgress *progress)
{
    bool needs_drawing = false;
    for (SDL_Event event; SDL_PollEvent(&event);) {
        Order order = order_of(&event);
        if (is_double_click(&event, &preview->canvas))
            order.action = ACTION_FULL_SCREEN;
        if (order.action == ACTION_QUIT)
            return false;
        needs_drawing |=
            handle_viewing(&event, order, &preview->canvas, &preview->viewport, &preview->held) &&
            (event.type != SDL_MOUSEMOTION || preview->held.kind);
    }
    if (needs_drawing && preview->canvas.window)
        draw(preview, progress);
    return true;
}

static void watch(Preview *preview)
{
    int status = 0;
    while (status >= 0 && !preview->is_done) {
        const int64_t rest_us = preview->resting_until_us - av_gettime_relative();
        pthread_mutex_lock(&preview->lock);
        AVFrame *frame = preview->frame;
        const BurnishProgress progress = preview->progress;
        preview->frame = NULL;
        preview->wants_frame = !frame && rest_us <= 0;
        pthread_mutex_unlock(&preview->lock);
        if (frame)
            status = show(preview, frame, &progress);
        else
            bell_wait(&preview->bell, rest_us > 0 ? rest_us : INT64_MAX);
        av_frame_free(&frame);
        if (!handle_events(preview, &progress)) {
            pthread_mutex_lock(&preview->lock);
            preview->stops_job = preview->progress.is_live;
            pthread_mutex_unlock(&preview->lock);
            return;
        }
    }
}

static void close_window(Preview *preview)
{
    pthread_mutex_lock(&preview->lock);
    preview->wants_frame = false;
    pthread_mutex_unlock(&preview->lock);
    canvas_close(&preview->canvas);
    av_frame_free(&preview->frame);
    shot_free(&preview->shot);
    burnish_engine_close(&preview->engine);
    burnish_device_close(&preview->own_device);
}

int preview_convert(const BurnishConvertParams *params)
{
    Preview preview = {.params = params,
                       .gentle = {warn, NULL, &preview},
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .wants_frame = true,
                       .shot.result = av_frame_alloc()};
    bell_init(&preview.bell);
    const bool has_display = canvas_start(&preview.gentle) >= 0;
    pthread_t thread;
    const bool has_thread =
        preview.shot.result && pthread_create(&thread, NULL, convert, &preview) == 0;
    if (has_thread && has_display)
        watch(&preview);
    close_window(&preview);
    if (!has_thread)
        return tell_no_memory(&params->engine.observer);
    pthread_join(thread, NULL);
    return preview.status;
}
