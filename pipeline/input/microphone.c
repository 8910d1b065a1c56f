#include "microphone.h"

#include "device_format.h"
#include "report.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <libavutil/threadmessage.h>
#include <libavutil/time.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    PACKET_US = 10000, // ALSA's own may be a few samples long
    MOST_WAITING = 2000,
    CLOSING_LOOKS = 100,
    LOOK_US = 3000,
};

// A sound server holds the hardware, so it is asked first.
static const struct {
    const char *demuxer, *options;
} systems[] = {
    {"pulse", "name=Burnish,fragment_size=3840"},
    {"alsa", ""},
    {"alsa", "channels=1"},
};

struct Microphone {
    AVFormatContext *format;
    AVStream stream;
    AVThreadMessageQueue *packets;
    pthread_t thread;
    bool is_running;
    // A read from a silent server cannot be interrupted, so the thread may be the last owner.
    atomic_int owners;
    atomic_bool is_closing;
};

static void release(Microphone *microphone)
{
    if (atomic_fetch_sub(&microphone->owners, 1) > 1)
        return;
    av_thread_message_queue_free(&microphone->packets);
    avformat_close_input(&microphone->format);
    av_free(microphone);
}

static int append(AVPacket *packet, const AVPacket *piece)
{
    // The devices tell the time of day, which may be set while they record.
    if (!packet->size)
        packet->pts = packet->dts = piece->pts + av_gettime_relative() - av_gettime();
    const int status = av_grow_packet(packet, piece->size);
    if (status >= 0 && piece->size)
        memcpy(packet->data + packet->size - piece->size, piece->data, (size_t)piece->size);
    return status;
}

static int bytes_a_sample(const AVCodecParameters *sound)
{
    return sound->ch_layout.nb_channels * av_get_bits_per_sample(sound->codec_id) / 8;
}

static void describe(const Microphone *microphone, AVPacket *packet)
{
    const AVCodecParameters *sound = microphone->stream.codecpar;
    packet->stream_index = microphone->stream.index;
    packet->time_base = AV_TIME_BASE_Q;
    packet->flags = AV_PKT_FLAG_KEY;
    packet->duration =
        av_rescale(packet->size / bytes_a_sample(sound), AV_TIME_BASE, sound->sample_rate);
}

static int gather(Microphone *microphone, AVPacket *packet, AVPacket *piece)
{
    int status = 0;
    while (status >= 0 && packet->duration < PACKET_US) {
        status = microphone->is_closing ? AVERROR_EXIT : av_read_frame(microphone->format, piece);
        if (status >= 0)
            status = append(packet, piece);
        av_packet_unref(piece);
        describe(microphone, packet);
    }
    return status;
}

static void *capture(void *opaque)
{
    Microphone *microphone = opaque;
    AVPacket *piece = av_packet_alloc();
    int status = 0;
    while (status >= 0 || status == AVERROR(EAGAIN)) {
        AVPacket *packet = av_packet_alloc();
        status = packet && piece ? gather(microphone, packet, piece) : AVERROR(ENOMEM);
        if (status >= 0)
            status = av_thread_message_queue_send(microphone->packets, &packet,
                                                  AV_THREAD_MESSAGE_NONBLOCK);
        if (status < 0)
            av_packet_free(&packet);
    }
    av_packet_free(&piece);
    av_thread_message_queue_set_err_recv(microphone->packets, status);
    release(microphone);
    return NULL;
}

static void free_packet(void *message)
{
    av_packet_free(message);
}

static int open_device(AVFormatContext **format, const char *name)
{
    int status = AVERROR_DEMUXER_NOT_FOUND;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(systems) && status < 0; i++) {
        const AVInputFormat *system = microphone_format(systems[i].demuxer);
        AVDictionary *options = NULL;
        if (system && av_dict_parse_string(&options, systems[i].options, "=", ",", 0) >= 0)
            status = avformat_open_input(format, name, system, &options);
        av_dict_free(&options);
    }
    return status;
}

int microphone_open(Microphone **microphone, const char *name, int index,
                    const BurnishObserver *observer)
{
    Microphone *self = *microphone = av_mallocz(sizeof *self);
    if (!self)
        return report_no_memory(observer);
    self->owners = 1;
    if (open_device(&self->format, name) < 0)
        return report_error(observer, AVERROR(ENODEV),
                            "cannot open the microphone '%s': it is missing or in use; `burnish "
                            "devices` lists the microphones",
                            name);
    self->stream = (AVStream){.index = index,
                              .codecpar = self->format->streams[0]->codecpar,
                              .time_base = AV_TIME_BASE_Q,
                              .start_time = AV_NOPTS_VALUE,
                              .disposition = AV_DISPOSITION_DEFAULT};
    if (av_thread_message_queue_alloc(&self->packets, MOST_WAITING, sizeof(AVPacket *)) < 0)
        return report_no_memory(observer);
    av_thread_message_queue_set_free_func(self->packets, free_packet);
    self->owners++;
    self->is_running = pthread_create(&self->thread, NULL, capture, self) == 0;
    self->owners -= !self->is_running;
    return self->is_running ? 0 : report_no_memory(observer);
}

AVStream *microphone_stream(Microphone *microphone)
{
    return &microphone->stream;
}

int microphone_read(Microphone *microphone, AVPacket **packet)
{
    return av_thread_message_queue_recv(microphone->packets, packet, AV_THREAD_MESSAGE_NONBLOCK);
}

int microphone_make_silence(const Microphone *microphone, AVPacket *packet, int64_t duration_us)
{
    const AVCodecParameters *sound = microphone->stream.codecpar;
    const int samples = (int)av_rescale(duration_us, sound->sample_rate, AV_TIME_BASE);
    const int status = av_new_packet(packet, samples * bytes_a_sample(sound));
    if (status >= 0) {
        memset(packet->data, 0, (size_t)packet->size);
        describe(microphone, packet);
    }
    return status;
}

void microphone_close(Microphone **microphone)
{
    Microphone *self = *microphone;
    if (!self)
        return;
    self->is_closing = true;
    for (int i = 0; i < CLOSING_LOOKS && self->owners > 1; i++)
        av_usleep(LOOK_US);
    if (self->is_running)
        pthread_detach(self->thread);
    release(self);
    *microphone = NULL;
}

void burnish_microphone_list(BurnishMicrophoneVisitor *visit, void *opaque)
{
    AVDeviceInfoList *list = NULL;
    const bool has_server =
        avdevice_list_input_sources(microphone_format("pulse"), "pulse", NULL, &list) >= 0;
    if (!has_server)
        avdevice_list_input_sources(microphone_format("alsa"), "alsa", NULL, &list);
    for (int i = 0; list && i < list->nb_devices; i++)
        // ALSA lists each card in many guises, and its plug-ins too.
        if (has_server || av_strstart(list->devices[i]->device_name, "plughw:", NULL))
            visit(opaque, list->devices[i]->device_name, list->devices[i]->device_description,
                  i == list->default_device);
    avdevice_free_list_devices(&list);
}
