#include "feed.h"

#include "cut.h"

enum {
    MAX_BYTES = 256 << 20,
    MAX_LIVE_BYTES = 640 << 20, // five seconds of raw 1080p
    MAX_SOUND_BYTES = 64 << 20,
    PACKET_OVERHEAD_BYTES = 512,
    MOST_LIVE_FRAMES = 900,
    PACKETS_AHEAD = 2,
    SOUND_AHEAD_US = 2 * AV_TIME_BASE,
    // How long live packets may wait: a recording's, and those that a key frame could overtake.
    LONGEST_BACKLOG_US = 5 * AV_TIME_BASE,
    WATCHED_BACKLOG_US = AV_TIME_BASE / 4,
};

void feed_init(Feed *feed, bool is_watched)
{
    *feed = (Feed){.is_watched = is_watched, .most_frames = MOST_LIVE_FRAMES};
    pthread_mutex_init(&feed->lock, NULL);
    pthread_cond_init(&feed->changed, NULL);
}

void feed_uninit(Feed *feed)
{
    pthread_cond_destroy(&feed->changed);
    pthread_mutex_destroy(&feed->lock);
}

static void unlock_changed(Feed *feed)
{
    pthread_cond_broadcast(&feed->changed);
    pthread_mutex_unlock(&feed->lock);
}

static int64_t memory_of(const PacketQueue *queue)
{
    return queue->bytes + (int64_t)queue->count * PACKET_OVERHEAD_BYTES;
}

static bool has_sound_ahead(const Feed *feed)
{
    const AVPacket *first = packet_queue_first(&feed->sound);
    return first && (feed->sound_end_us - SOUND_AHEAD_US > packet_start_us(first) ||
                     memory_of(&feed->sound) > MAX_SOUND_BYTES);
}

static int add_sound(Feed *feed, const AVPacket *packet)
{
    if (packet_start_us(packet) != INT64_MIN && packet_end_us(packet) < feed->sound_start_us)
        return 0;
    feed->sound_end_us = packet_end_us(packet);
    while (feed->demuxer->is_live ? has_sound_ahead(feed)
                                  : memory_of(&feed->sound) > MAX_SOUND_BYTES) {
        const int64_t oldest = packet_start_us(packet_queue_first(&feed->sound));
        if (!feed->demuxer->is_live && oldest >= feed->position_us)
            return 0;
        packet_queue_drop(&feed->sound, 1);
    }
    return packet_queue_add(&feed->sound, packet, feed->demuxer->observer);
}

static bool is_frame(const Feed *feed, const AVPacket *packet)
{
    return packet->stream_index == feed->demuxer->video->index;
}

static int64_t frames_in(const Feed *feed, int64_t time_us)
{
    return av_rescale_q(time_us, AV_TIME_BASE_Q, av_inv_q(feed->demuxer->frame_rate));
}

static bool is_full(const Feed *feed)
{
    return memory_of(&feed->packets) > MAX_LIVE_BYTES || feed->frames > feed->most_frames;
}

// Makes room for a live packet, or else refuses it. Sound is small, and a gap in it is worse.
static bool admit(Feed *feed, const AVPacket *packet)
{
    if (!is_frame(feed, packet))
        return memory_of(&feed->packets) < MAX_LIVE_BYTES + MAX_SOUND_BYTES;
    const bool stands_alone = demuxer_is_intra_only(feed->demuxer);
    const bool is_key = stands_alone || (packet->flags & AV_PKT_FLAG_KEY);
    if (feed->is_watched && is_key &&
        (stands_alone || feed->frames > frames_in(feed, WATCHED_BACKLOG_US))) {
        feed->dropped += feed->frames;
        feed->frames = 0;
        packet_queue_drop(&feed->packets, feed->packets.count);
    }
    feed->awaits_key = (feed->awaits_key && !is_key) || is_full(feed);
    feed->demuxer->live.dropped += feed->awaits_key;
    return !feed->awaits_key;
}

static bool may_drop(const Feed *feed)
{
    return feed->demuxer->is_live && (feed->is_watched || !feed->demuxer->live.can_wait);
}

static int add(Feed *feed, const AVPacket *packet)
{
    const Demuxer *demuxer = feed->demuxer;
    if (feed->is_watched && !is_frame(feed, packet))
        return demuxer->streams[packet->stream_index] == demuxer->sound ? add_sound(feed, packet)
                                                                        : 0;
    if (may_drop(feed) && !admit(feed, packet))
        return 0;
    feed->frames += is_frame(feed, packet);
    return packet_queue_add(&feed->packets, packet, demuxer->observer);
}

static bool wants_more(const Feed *feed)
{
    if (feed->demuxer->is_live)
        return may_drop(feed) || !is_full(feed);
    return feed->packets.count < PACKETS_AHEAD || (feed->demuxer->sound && !has_sound_ahead(feed) &&
                                                   memory_of(&feed->packets) < MAX_BYTES);
}

static void *pump(void *opaque)
{
    Feed *feed = opaque;
    AVPacket *packet = av_packet_alloc();
    int status = packet ? 0 : report_no_memory(feed->demuxer->observer);
    pthread_mutex_lock(&feed->lock);
    while (status >= 0 && !feed->stopping && !feed->end) {
        if (!wants_more(feed)) {
            pthread_cond_wait(&feed->changed, &feed->lock);
            continue;
        }
        pthread_mutex_unlock(&feed->lock);
        status = demuxer_read(feed->demuxer, packet);
        pthread_mutex_lock(&feed->lock);
        if (status >= 0)
            status = add(feed, packet);
        av_packet_unref(packet);
        pthread_cond_broadcast(&feed->changed);
    }
    if (!feed->end)
        feed->end = status;
    unlock_changed(feed);
    av_packet_free(&packet);
    return NULL;
}

int feed_start(Feed *feed, Demuxer *demuxer, PacketQueue *first, int64_t sound_start_us)
{
    pthread_mutex_lock(&feed->lock);
    feed->demuxer = demuxer;
    feed->sound_start_us = sound_start_us;
    feed->awaits_key = false;
    feed->end = 0;
    int status = 0;
    for (; first->count && status >= 0; packet_queue_drop(first, 1))
        status = add(feed, packet_queue_first(first));
    pthread_mutex_unlock(&feed->lock);
    packet_queue_free(first);
    if (status < 0)
        return status;
    feed->is_running = pthread_create(&feed->thread, NULL, pump, feed) == 0;
    return feed->is_running ? 0 : report_no_memory(demuxer->observer);
}

void feed_limit_backlog(Feed *feed)
{
    pthread_mutex_lock(&feed->lock);
    feed->most_frames =
        (int)FFMIN(feed->frames + frames_in(feed, LONGEST_BACKLOG_US), MOST_LIVE_FRAMES);
    pthread_mutex_unlock(&feed->lock);
}

void feed_interrupt(Feed *feed)
{
    pthread_mutex_lock(&feed->lock);
    feed->stopping = true;
    unlock_changed(feed);
}

void feed_stop(Feed *feed)
{
    pthread_mutex_lock(&feed->lock);
    feed->end = AVERROR_EXIT;
    unlock_changed(feed);
    if (feed->is_running)
        pthread_join(feed->thread, NULL);
    feed->is_running = false;
    pthread_mutex_lock(&feed->lock);
    feed->frames = 0;
    packet_queue_free(&feed->packets);
    packet_queue_free(&feed->sound);
    pthread_mutex_unlock(&feed->lock);
}

int feed_read(Feed *feed, AVPacket *packet)
{
    pthread_mutex_lock(&feed->lock);
    while (!feed->packets.count && !feed->end && !feed->stopping)
        pthread_cond_wait(&feed->changed, &feed->lock);
    const bool found = packet_queue_take_into(&feed->packets, packet);
    const int status = found ? 0 : feed->end;
    feed->frames -= found && is_frame(feed, packet);
    unlock_changed(feed);
    return feed->stopping ? AVERROR_EXIT : status;
}

int feed_take_sound(Feed *feed, AVPacket **packet)
{
    pthread_mutex_lock(&feed->lock);
    *packet = packet_queue_take(&feed->sound);
    const int status = feed->end == AVERROR_EOF ? AVERROR_EOF : AVERROR(EAGAIN);
    unlock_changed(feed);
    return *packet ? 0 : status;
}
