#include "speaker.h"

#include "tell.h"

enum {
    BUFFER_SAMPLES = 512,
    // SDL does not tell when a buffer is heard. Its drivers keep up to two ahead of the new one.
    DELAY_SAMPLES = BUFFER_SAMPLES,
    STRAY_US = 100000,   // beyond this the sound jumps to the clock; within, the clock follows it
    BACKLOG_US = 200000, // of live sound, behind its picture
    STEERING = 8,        // buffers over which the clock follows, as they are asked for unevenly
};

static int64_t microseconds_of(int64_t samples)
{
    return av_rescale(samples, AV_TIME_BASE, BURNISH_SOUND_RATE);
}

static bool has_samples(Speaker *speaker)
{
    while (speaker->played == speaker->piece.count) {
        speaker->played = 0;
        if (burnish_reader_read_sound(speaker->reader, &speaker->piece) < 0) {
            speaker->piece.count = 0;
            return false;
        }
    }
    return true;
}

// The samples of silence that would put the next one on time; negative if it is late.
static int64_t samples_early(Speaker *speaker, int64_t due_us)
{
    const int64_t early_us = speaker->piece.time_us + microseconds_of(speaker->played) - due_us;
    if (burnish_reader_info(speaker->reader)->is_live)
        return early_us < -BACKLOG_US ? -BURNISH_SOUND_PIECE : 0;
    if (speaker->is_in_step && llabs(early_us) < STRAY_US)
        return 0;
    return av_rescale(early_us, BURNISH_SOUND_RATE, AV_TIME_BASE);
}

static void forget_if_jumped(Speaker *speaker)
{
    if (atomic_exchange(&speaker->has_jumped, false)) {
        speaker->played = speaker->piece.count;
        speaker->is_in_step = false;
    }
}

static void fill(void *opaque, Uint8 *bytes, int size)
{
    Speaker *speaker = opaque;
    const size_t sample_size = sizeof *speaker->piece.samples;
    const int count = size / (int)sample_size;
    const ClockReading now = clock_read(speaker->clock);
    memset(bytes, 0, (size_t)size);
    speaker->is_in_step &= now.is_running;
    if (!now.is_running)
        return;
    forget_if_jumped(speaker);
    int done = 0;
    while (done < count && has_samples(speaker)) {
        const int left = speaker->piece.count - speaker->played;
        const int64_t early =
            samples_early(speaker, now.time_us + microseconds_of(DELAY_SAMPLES + done));
        speaker->is_in_step = early >= -left && early <= count - done;
        if (early < 0) {
            speaker->played += (int)FFMIN(-early, left);
        } else if (early > 0) {
            done += (int)FFMIN(early, count - done);
        } else {
            const int run = FFMIN(left, count - done);
            if (!speaker->is_muted)
                memcpy(bytes + (size_t)done * sample_size, speaker->piece.samples[speaker->played],
                       (size_t)run * sample_size);
            speaker->played += run;
            done += run;
        }
    }
    speaker->is_in_step &= done == count;
    speaker->has_more = done == count;
    const int64_t next_us = speaker->piece.time_us + microseconds_of(speaker->played);
    if (speaker->is_in_step && !burnish_reader_info(speaker->reader)->is_live)
        clock_nudge(speaker->clock,
                    (next_us - now.time_us - microseconds_of(DELAY_SAMPLES + count)) / STEERING);
}

void speaker_open(Speaker *speaker)
{
    if (!speaker->reader || speaker->device)
        return;
    const SDL_AudioSpec wanted = {.freq = BURNISH_SOUND_RATE,
                                  .format = AUDIO_F32SYS,
                                  .channels = 2,
                                  .samples = BUFFER_SAMPLES,
                                  .callback = fill,
                                  .userdata = speaker};
    if (SDL_WasInit(SDL_INIT_AUDIO) || SDL_InitSubSystem(SDL_INIT_AUDIO) == 0)
        speaker->device = SDL_OpenAudioDevice(NULL, false, &wanted, NULL, 0);
    if (speaker->device) {
        speaker->has_more = true;
        SDL_PauseAudioDevice(speaker->device, false);
        return;
    }
    tell(speaker->observer, BURNISH_WARNING,
         "there is no sound device, so it plays without sound (%s)", SDL_GetError());
    speaker->reader = NULL;
}

void speaker_skip(Speaker *speaker)
{
    const ClockReading now = clock_read(speaker->clock);
    if (!speaker->reader || !now.is_running)
        return;
    forget_if_jumped(speaker);
    speaker->is_in_step = false;
    while (has_samples(speaker) && speaker->piece.time_us < now.time_us)
        speaker->played = speaker->piece.count;
}

void speaker_close(Speaker *speaker)
{
    if (speaker->device)
        SDL_CloseAudioDevice(speaker->device);
    speaker->device = 0;
    speaker->has_more = false;
}
