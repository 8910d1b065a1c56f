#include "copier.h"

#include "layout.h"

#include <libavutil/cpu.h>
#include <libavutil/imgutils.h>

enum {
    STRIPES = 16 // more than threads, so that one that wakes late holds nothing up
};

static void copy_stripe(AVFrame *target, const AVFrame *source, int stripe)
{
    for (int plane = 0; plane < av_pix_fmt_count_planes(source->format); plane++) {
        const int first = plane_height(source, plane) * stripe / STRIPES;
        const int end = plane_height(source, plane) * (stripe + 1) / STRIPES;
        av_image_copy_plane(target->data[plane] + (ptrdiff_t)first * target->linesize[plane],
                            target->linesize[plane],
                            source->data[plane] + (ptrdiff_t)first * source->linesize[plane],
                            source->linesize[plane],
                            av_image_get_linesize(source->format, source->width, plane),
                            end - first);
    }
}

// The lock is held before and after.
static void take_stripes(Copier *copier)
{
    while (copier->unclaimed) {
        const int stripe = --copier->unclaimed;
        pthread_mutex_unlock(&copier->lock);
        copy_stripe(copier->target, copier->source, stripe);
        pthread_mutex_lock(&copier->lock);
        if (!--copier->unfinished)
            pthread_cond_signal(&copier->is_done);
    }
}

static void *help(void *opaque)
{
    Copier *copier = opaque;
    pthread_mutex_lock(&copier->lock);
    for (take_stripes(copier); !copier->is_closing; take_stripes(copier))
        pthread_cond_wait(&copier->has_work, &copier->lock);
    pthread_mutex_unlock(&copier->lock);
    return NULL;
}

// Helpers that cannot be started are not missed.
static void start(Copier *copier)
{
    copier->has_started = true;
    pthread_mutex_init(&copier->lock, NULL);
    pthread_cond_init(&copier->has_work, NULL);
    pthread_cond_init(&copier->is_done, NULL);
    const int wanted = av_clip(av_cpu_count() - 1, 0, COPIER_MOST_HELPERS);
    while (copier->helper_count < wanted &&
           !pthread_create(&copier->helpers[copier->helper_count], NULL, help, copier))
        copier->helper_count++;
}

void copier_run(Copier *copier, AVFrame *target, const AVFrame *source)
{
    if (!copier->has_started)
        start(copier);
    pthread_mutex_lock(&copier->lock);
    copier->target = target;
    copier->source = source;
    copier->unclaimed = copier->unfinished = STRIPES;
    pthread_mutex_unlock(&copier->lock);
    pthread_cond_broadcast(&copier->has_work);
    pthread_mutex_lock(&copier->lock);
    take_stripes(copier);
    while (copier->unfinished)
        pthread_cond_wait(&copier->is_done, &copier->lock);
    pthread_mutex_unlock(&copier->lock);
}

void copier_uninit(Copier *copier)
{
    if (!copier->has_started)
        return;
    pthread_mutex_lock(&copier->lock);
    copier->is_closing = true;
    pthread_cond_broadcast(&copier->has_work);
    pthread_mutex_unlock(&copier->lock);
    while (copier->helper_count)
        pthread_join(copier->helpers[--copier->helper_count], NULL);
    pthread_cond_destroy(&copier->is_done);
    pthread_cond_destroy(&copier->has_work);
    pthread_mutex_destroy(&copier->lock);
}
