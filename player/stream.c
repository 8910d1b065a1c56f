#include "stream.h"

#include <libavutil/mem.h>
#include <libavutil/time.h>
#include <string.h>

enum {
    PATIENCE_US = 400000 // before it says that it is at work
};

int stream_open(Stream *stream, ProjectorParams params)
{
    const BurnishObserver *observer = &params.engine.observer;
    const char *name = stream->unopened.name = burnish_hide_credentials(params.input.path);
    Transport *transport = &stream->transport;
    stream->has_caption = params.streams > 1;
    journal_init(&stream->journal, observer, stream->has_caption ? name : NULL);
    transport_init(transport, &stream->unopened, &stream->journal);
    stream->condition = STREAM_OPENING;
    params.clock = &transport->clock;
    params.journal = &stream->journal;
    return name ? projector_open(&transport->projector, &params) : tell_no_memory(observer);
}

char *stream_close(Stream *stream)
{
    Transport *transport = &stream->transport;
    speaker_close(&transport->speaker);
    char *chain = projector_close(&transport->projector);
    if (!transport->shown)
        av_freep(&chain);
    shot_free(&transport->shot);
    av_freep(&stream->unopened.name);
    return chain;
}

bool stream_is_running(const Stream *stream)
{
    return stream->transport.state.reader && !stream->failure;
}

bool stream_is_seekable_video(const Stream *stream)
{
    return stream_is_running(stream) && transport_can_play(&stream->transport) &&
           stream->transport.info->is_seekable;
}

const char *stream_picture_name(const Stream *stream)
{
    const Shot *shot = &stream->transport.shot;
    const char *picture = shot->result ? shot_take(shot)->picture : NULL;
    return picture ? picture : stream->transport.info->name;
}

static void check_failure(Stream *stream)
{
    Transport *transport = &stream->transport;
    stream->failure = transport->state.failure;
    if (!stream->failure && transport->state.has_ended && !transport->shot.result) {
        tell(&stream->journal.observer, BURNISH_ERROR, "%s gives no frame to show",
             transport->info->name);
        stream->failure = AVERROR(EINVAL);
    }
    if (stream->failure)
        speaker_close(&transport->speaker);
}

static Condition condition_of(const Stream *stream)
{
    const ProjectorState *state = &stream->transport.state;
    const bool is_working =
        state->busy_since_us && av_gettime_relative() > state->busy_since_us + PATIENCE_US;
    if (stream->failure)
        return STREAM_FAILED;
    if (!state->width)
        return STREAM_OPENING;
    if (state->is_waiting)
        return STREAM_LOST;
    // A seek may well decode for as long.
    if (state->is_starved && !(state->busy_since_us && stream->transport.info->is_seekable))
        return STREAM_STALLED;
    if (is_working)
        return STREAM_WORKING;
    if (meter_is_slow(&stream->meter))
        return STREAM_SLOW;
    return stream->transport.is_at_end ? STREAM_ENDED : STREAM_FINE;
}

static Notice notice_of(Stream *stream)
{
    const Condition condition = stream->condition;
    if (condition == STREAM_FAILED)
        return journal_last_error(&stream->journal);
    Notice notice = journal_notice(&stream->journal);
    const bool has_room = !*notice.text && !stream->has_caption;
    if (has_room && condition == STREAM_WORKING)
        return (Notice){.text = "Working…"};
    if (has_room && condition == STREAM_SLOW)
        return (Notice){.text = "Too slow for real time: dropping frames", .tone = TONE_WARNING};
    if (condition == STREAM_LOST || condition == STREAM_STALLED) {
        notice.tone = TONE_WARNING;
        snprintf(notice.text, sizeof notice.text, "Waiting for %s to %s…",
                 stream->transport.info->name, condition == STREAM_LOST ? "return" : "go on");
    }
    return notice;
}

bool stream_update(Stream *stream, const Wishes *wishes)
{
    if (stream->failure)
        return false;
    bool is_new = transport_update(&stream->transport, wishes);
    check_failure(stream);
    const Condition before = stream->condition;
    stream->condition = condition_of(stream);
    const Notice notice = notice_of(stream);
    is_new |= stream->condition != before || strcmp(notice.text, stream->notice.text) != 0;
    stream->notice = notice;
    return is_new;
}
